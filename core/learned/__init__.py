"""Learned measures and losses. They need PyTorch, which is imported on use."""

from pkgutil import resolve_name
from typing import Any

_HOMES = {
    "SoftDTWLoss": "loss",
    "T2VecMeasure": "measures",
    "TrjSRMeasure": "measures",
    "open_model": "measures",
    "train": "training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_HOMES[name]}:{name}")
