"""An ambiguous file, as a question that the visitor can answer in the page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from warplens.app.choices import Choices, Side
from warplens.app.overrides import label_of, parse_override, spelled, takes_several, title_of

_MOST_ANSWERS = 40
_HEADINGS = {
    "axes": "What does each axis count?",
    "date_format": "How are the times spelled?",
    "decimal": "Which is the decimal mark?",
    "encoding": "Which encoding is the text in?",
    "files": "Which files hold the states?",
    "header": "Does the first row name the columns?",
    "id_column": "Which column tells trajectories apart?",
    "key": "Which array holds the states?",
    "layout": "Is each row a whole trajectory?",
    "repeated_times": "Which row stays where a time repeats?",
    "time_unit": "What do the times count?",
}
_CODES = {
    "N": "trajectories",
    "P": "particles",
    "T": "steps",
    "D": "dimensions",
    "%d": "day",
    "%m": "month",
    "%Y": "year",
    "%y": "year",
    "%H": "hour",
    "%I": "hour",
    "%M": "minute",
    "%S": "second",
    "%f": "fraction",
    "%p": "AM",
    "%z": " zone",
}
_TYPED = ("axes", "date_format", "encoding", "files", "id_column", "key")


@dataclass(frozen=True, eq=False)
class Question:
    """`choices` are those that failed, and `answers` each option's values that would settle it."""

    choices: Choices
    side: Side
    cause: str
    answers: Mapping[str, Sequence[Any]]

    def answered(self, option: str, text: str) -> Choices:
        if option not in self.answers:
            return self.choices
        return self.choices.overriding(self.side, **{option: parse_override(option, text)})

    def spec(self) -> dict[str, Any]:
        """What notices.js draws."""
        options = [
            {
                "option": option,
                "label": label_of(option),
                "takes_text": option in _TYPED,
                "answers": [
                    [spelled([value] if takes_several(option) else value), _in_words(option, value)]
                    for value in values[:_MOST_ANSWERS]
                ],
            }
            for option, values in self.answers.items()
        ]
        # The buttons stand in for the message's advice on what to pass.
        cause = re.split(r"(?<=\.) (?:Pass|Choose with|Name the axes)\b", self.cause)[0]
        heading = _HEADINGS.get(next(iter(self.answers)), "How is this file meant?")
        return {"heading": heading, "cause": cause, "options": options}


def _in_words(option: str, value: Any) -> str:
    if option == "axes":
        return " × ".join(dict.fromkeys(_CODES[letter] for letter in value))
    if option == "date_format":
        return re.sub("%.", lambda code: _CODES.get(code[0], code[0]), value)
    return title_of(value)
