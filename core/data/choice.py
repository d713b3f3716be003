"""One decision about how a file is read, in a form that a widget can show."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Choice:
    """An option of `load` that applies to a file.

    Args:
        value: What was used, as `load` takes it; None if nothing had to be decided.
        candidates: The values that the file suggests; empty if any text or number may do.
    """

    value: Any = None
    candidates: tuple[Any, ...] = ()
