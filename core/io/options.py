"""What the user may say about a file, where guessing would be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

Names: TypeAlias = str | Sequence[str]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The overrides that `load` documents. None leaves the choice to the reader."""

    key: Names | None = None
    axes: str | None = None
    id_column: Names | None = None
    time_column: str | None = None
    state_columns: Names | None = None
    header: bool | None = None
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None


def as_names(names: Names | None) -> list[str]:
    """One name or several, as a list; the empty string stands for none."""
    return [
        str(name) for name in ([names] if isinstance(names, str) else names or []) if name != ""
    ]
