"""A lesson: an example, one control, and claims that carry their own checks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from warplens.analysis.lessons.pictures import Line, Picture, Plot, Reading
from warplens.arrays import Floats

DECIMALS = 9  # Beyond them lies rounding, and a zero should read as one.


class Sweep(NamedTuple):
    """Each of a lesson's readings at every setting of its control."""

    settings: Floats
    readings: Mapping[str, Floats]

    def of(self, name: str, first: float = -np.inf, last: float = np.inf) -> Floats:
        """A reading from one setting to another, inclusive."""
        return self.readings[name][(first <= self.settings) & (self.settings <= last)]

    def at(self, name: str, setting: float) -> float:
        return self.of(name, setting, setting).item()


class Claim(NamedTuple):
    """A sentence, and what must be so for it to be true. A lesson has no other prose."""

    text: str
    holds: Callable[[Sweep], object]


class Control(NamedTuple):
    prompt: str
    label: str
    first: float
    last: float
    step: float
    default: float

    @property
    def settings(self) -> Floats:
        return np.arange(self.first, self.last + self.step / 2, self.step, dtype=float).round(6)


class Example(NamedTuple):
    """The pictures are put off, because a sweep needs only the readings."""

    readings: Mapping[str, Reading]
    pictures: Callable[[], list[Picture]]


@dataclass(frozen=True, eq=False)
class Lesson:
    """The example is a function of the control's setting.

    Attributes:
        formula: In the notation of assets/formula.js.
        charted: What the readings with a style have in common, for the chart's axis.
    """

    key: str
    title: str
    headline: Claim
    claims: Sequence[Claim]
    formula: str
    control: Control
    example: Callable[[float], Example]
    charted: str = "Distance"

    @cached_property
    def sweep(self) -> Sweep:
        settings = self.control.settings
        rows = [self.example(setting).readings for setting in settings.tolist()]
        columns = {name: [row[name].value for row in rows] for name in rows[0]}
        return Sweep(settings, {name: np.round(each, DECIMALS) for name, each in columns.items()})

    def show(self, setting: float) -> tuple[dict[str, Reading], list[Picture]]:
        """The readings and pictures at one of the control's settings. The last is the chart."""
        example, sweep, control = self.example(setting), self.sweep, self.control
        readings = {
            name: reading._replace(value=sweep.at(name, setting))
            for name, reading in example.readings.items()
        }
        lines = [
            Line("", reading.style, np.column_stack([sweep.settings, sweep.of(name)]))
            for name, reading in readings.items()
            if reading.style
        ]
        heights = np.concatenate([[0], *(line.points[:, 1] for line in lines)])
        margin = 0.06 * np.ptp(heights)
        limits = control.first, control.last, heights.min() - margin, heights.max() + margin
        chart = Plot("At every setting", (control.label, self.charted), limits, lines)
        return readings, [*example.pictures(), chart]


def same(values: ArrayLike, expected: ArrayLike) -> bool:
    return np.size(values) > 0 and np.allclose(values, expected, rtol=0, atol=1e-8)


def rises(values: Floats) -> bool:
    return len(values) > 1 and bool((np.diff(values) > 0).all())


def below(lesser: ArrayLike, greater: ArrayLike) -> bool:
    return np.size(lesser) > 0 and bool(np.less(lesser, greater).all())
