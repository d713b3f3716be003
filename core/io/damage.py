"""Turning whatever a format's library raises on broken bytes into one kind of message."""

from collections.abc import Iterator
from contextlib import contextmanager

from warplens.errors import InputError


@contextmanager
def damage_reported(kind: str, remedy: str = "Copy or save it again") -> Iterator[None]:
    """Parsers raise nearly every type of error on damaged input, so all of them count."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:160] or type(error).__name__
        raise InputError(f"it is truncated, damaged or not {kind} ({cause}). {remedy}.") from None
