"""Optional dependencies, which are imported on use."""

from importlib import import_module
from typing import Any

from warplens.errors import InputError


def how_to_install(extra: str) -> str:
    return f"In a clone of warplens, run: pip install '.[{extra}]'"


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise InputError(f"{purpose} needs {module}. {how_to_install(extra)}") from None
