"""What the user may say about a file, where guessing would be wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

from warplens.data.choice import Choice
from warplens.errors import InputError
from warplens.names import listed

Names: TypeAlias = str | Sequence[str]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The overrides that `load` documents. None leaves the choice to the reader.

    Readers `offer` each option that they heed, before they decide on it and again after. That is
    how `load` knows which options apply, and what to choose from if reading fails.
    """

    key: Names | None = None
    axes: str | None = None
    max_steps: int | None = None
    files: Names | None = None
    layout: str | None = None
    id_column: Names | None = None
    time_column: Names | None = None
    label_column: str | None = None
    state_columns: Names | None = None
    dimensions: int | None = None
    time_unit: str | None = None
    repeated_times: str | None = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    choices: dict[str, Choice] = field(default_factory=dict)

    def given(self) -> dict[str, Any]:
        return {k: value for k, value in vars(self).items() if k != "choices" and value is not None}

    def with_defaults(self, **usual: Any) -> Self:
        """What a format implies, wherever the user said nothing."""
        return replace(self, **(usual | self.given()))

    def offer(self, name: str, candidates: Iterable[Any] = (), *, closed: bool = False) -> None:
        """Say that an option applies. If it is `closed`, nothing but a candidate will do."""
        self.choices[name] = choice = Choice(getattr(self, name), tuple(candidates))
        if closed and choice.value not in (None, *choice.candidates):
            raise InputError(
                f"{name}={choice.value!r} is not known. Choose from {listed(choice.candidates)}."
            )

    def settle(self, **values: Any) -> None:
        """Record what was decided on options that were offered."""
        for name, value in values.items():
            self.choices[name] = replace(self.choices[name], value=value)


def as_names(names: Names | None) -> list[str]:
    """One name or several, as a list; the empty string stands for none."""
    several = [names] if isinstance(names, str | int) else names or []
    return [str(name) for name in several if name != ""]
