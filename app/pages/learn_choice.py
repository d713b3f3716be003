"""What the visitor has chosen in one chapter. The URL and the browser send the same fields."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from warplens.analysis.lessons.boards import PLANE, SERIES
from warplens.analysis.lessons.course import LESSONS
from warplens.analysis.lessons.drawing import WALKS
from warplens.errors import InputError

DRAW, TABLE = "draw", "table"
BOARDS = {DRAW: PLANE, TABLE: SERIES}
CHAPTERS = {DRAW: "Draw two curves", TABLE: "Fill in the table"} | {
    key: lesson.title for key, lesson in LESSONS.items()
}
LONGEST_LEASH = PLANE.width + PLANE.height


@dataclass(frozen=True)
class Choice:
    """None stands for the default.

    Attributes:
        setting: Of a lesson's control, or the ε of a drawing's free space.
    """

    lesson: str = DRAW
    setting: float | None = None
    drawing: str | None = None
    walk: str | None = None

    def changed(self, fields: Mapping[str, Any], refuse: Callable[[str], None]) -> "Choice":
        """With the valid ones of these fields. An empty one goes back to its default."""
        parsers: dict[str, Callable[[str], Any]] = {"setting": self._setting}
        if self.lesson in BOARDS:
            parsers["drawing"] = BOARDS[self.lesson].tidy
        if self.lesson == DRAW:
            parsers["walk"] = _walk
        changes: dict[str, Any] = {}
        for name in sorted(parsers.keys() & fields.keys()):
            try:
                changes[name] = parsers[name](text) if (text := str(fields[name])) else None
            except InputError as error:
                refuse(f"Ignored the {name}. {error}")
        return replace(self, **changes)

    def to_query(self) -> dict[str, Any]:
        return vars(self) | {"lesson": None if self.lesson == DRAW else self.lesson}

    def _setting(self, text: str) -> float | None:
        if self.lesson == TABLE:
            return None
        if self.lesson == DRAW:
            return _number(text, 0, LONGEST_LEASH)
        control = LESSONS[self.lesson].control
        wanted = _number(text, control.first, control.last)
        return float(control.settings[abs(control.settings - wanted).argmin()])


def _number(text: str, first: float, last: float) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not first <= value <= last:
        raise InputError(f"It must be a number from {first} to {last}.")
    return value


def _walk(text: str) -> str:
    if text not in WALKS:
        raise InputError(f"It must be one of {', '.join(WALKS)}.")
    return text
