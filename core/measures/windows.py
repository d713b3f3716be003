"""Windows: which pairs of states an alignment may use."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import param

from warplens.data import Trajectory
from warplens.declared import Declared, look_up, registry
from warplens.errors import InputError
from warplens.kernels.windows import (
    ITAKURA,
    OWN_CLOCKS,
    SHARED_CLOCK,
    SLANTED,
    WIDENED,
    WindowRule,
    worst_shortfall,
)
from warplens.runtime import check_cancelled


class Window(Declared):
    """Admits one range of B's states for each state of A."""

    needs_times: ClassVar[bool] = False
    width: ClassVar[str]  # The parameter that widens it.

    @property
    def rule(self) -> WindowRule:
        raise NotImplementedError

    def check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        """Refuse to start unless a closed path with plain steps joins every x to every y."""


class BandWindow(Window):
    """A band around the line from corner to corner. It always leaves a path.

    With valid states counted from 0, |i(m−1) − j(n−1)| ≤ (radius + ½) · max(n−1, m−1), which is
    |i − j| ≤ radius for equal lengths.
    """

    key, title = "band", "Slanted band"
    width = "radius"

    radius = param.Integer(
        10, bounds=(0, None), doc="Steps that a path may stray from the diagonal."
    )

    @property
    def rule(self) -> WindowRule:
        return WindowRule(SLANTED, float(min(self.radius, 2**53)))


class WidenedBandWindow(BandWindow):
    """A straight band, widened by the difference in length, as in tslearn and dtaidistance.

    For m ≥ n, −radius ≤ j − i ≤ radius + m − n.
    """

    key, title = "widened", "Widened band"

    @property
    def rule(self) -> WindowRule:
        return super().rule._replace(kind=WIDENED)


class ItakuraWindow(Window):
    """A parallelogram that is narrow at both corners and widest in the middle (Itakura, 1975).

    Measured in phase, neither side gets more than `slope` times as far from the start, or from the
    end, as the other. The band of radius 0 is always included, so it always leaves a path.
    """

    key, title = "itakura", "Itakura parallelogram"
    width = "slope"

    slope = param.Number(2.0, bounds=(1, 1e6), doc="The greatest ratio of speeds from either end.")

    @property
    def rule(self) -> WindowRule:
        return WindowRule(ITAKURA, float(self.slope))


class TimestampWindow(Window):
    """Only states at most `max_delta` seconds apart may be paired."""

    key, title = "timestamp", "Timestamp window"
    needs_times = True
    width = "max_delta"

    max_delta = param.Number(
        1.0,
        bounds=(0, math.inf),
        inclusive_bounds=(True, False),
        label="Largest lag (s)",
        doc="Seconds that paired states may lie apart.",
    )
    clock: Any = param.Selector(
        objects={"Shared": "shared", "From each start": "start"},
        doc="Compare timestamps as they are, or from each trajectory's first valid state.",
    )

    @property
    def rule(self) -> WindowRule:
        kind = SHARED_CLOCK if self.clock == "shared" else OWN_CLOCKS
        return WindowRule(kind, float(self.max_delta))

    def check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        if shortfall := self.shortfall(xs, ys):
            needed, a, b = shortfall
            other_clock = ", or clock='start'" if self.clock == "shared" else ""
            raise InputError(
                f"A timestamp window of {self.max_delta:g} s leaves no path between {a.name} and "
                f"{b.name}. Use max_delta={round_up(needed, 6):g} or more{other_clock}."
            )

    def shortfall(
        self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]
    ) -> tuple[float, Trajectory, Trajectory] | None:
        """If some pair has no path: the least `max_delta` that serves all, and who needs it."""
        xs, ys = _one_per_clock(xs), _one_per_clock(ys)
        clocks = [b.clock for b in ys]
        stacked, offsets = np.concatenate(clocks), np.cumsum([0, *map(len, clocks)])
        worst = None
        for a in xs:
            check_cancelled()
            needed, culprit = worst_shortfall(self.rule, a.clock, stacked, offsets)
            if culprit >= 0 and (worst is None or needed > worst[0]):
                worst = needed, a, ys[culprit]
        return worst


WINDOWS: dict[str, type[Window]] = registry(
    BandWindow, WidenedBandWindow, ItakuraWindow, TimestampWindow
)


def as_window(value: Any) -> Window | None:
    """A window from itself, from a band's radius, or from its key."""
    if value is None or isinstance(value, Window):
        return value
    if isinstance(value, str):
        return None if value == "none" else look_up(WINDOWS, value, "window")()
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"window must be a Window or a whole number of steps, not {value!r}.")
    return BandWindow(radius=value)


def round_up(value: float, digits: int) -> float:
    """The least number of so many significant digits that a window treats as at least `value`."""
    if value == 0:
        return 0.0
    exponent = math.floor(math.log10(value)) - digits + 1
    return float(f"{math.ceil(value * (1 - 1e-10) / 10.0**exponent)}e{exponent}")


def require_times(trajectories: Sequence[Trajectory]) -> None:
    for trajectory in trajectories:
        if trajectory.times is None:
            raise InputError(
                f"{trajectory.name} has no timestamps, which a window in seconds needs. "
                "Give it times, or count in steps."
            )


def _one_per_clock(trajectories: Sequence[Trajectory]) -> list[Trajectory]:
    require_times(trajectories)
    return list({each.clock.tobytes(): each for each in reversed(trajectories)}.values())
