"""Checks on whole dimensions: those that say nothing, those that tell the time, and loud ones."""

import hashlib
from dataclasses import replace
from functools import cached_property

import numpy as np

from warplens.analysis.health.check import Check
from warplens.arrays import Bools, Floats, Ints
from warplens.data import LatentSpace, Trajectory
from warplens.data.selection import take_dimensions
from warplens.names import followed_by, letters, listed

POSITION_WORDS = {"x", "y", "z", "lon", "lng", "long", "longitude", "lat", "latitude"}
FEWEST_STEPS = 5
LOUD_RATIO, LOUD_SHARE = 10, 0.9
UNIX_SECONDS = 1e9


class DimensionCheck(Check):
    """The remedy drops the flagged dimensions, unless a subclass has another."""

    @cached_property
    def flagged(self) -> Bools:
        raise NotImplementedError

    @property
    def named(self) -> str:
        names = self.survey.names(np.flatnonzero(self.flagged))
        return f"dimension{'s' * (len(names) > 1)} {listed(names)}"

    @property
    def is_position(self) -> Bools:
        """Coordinates in space share a unit, however far a route goes along one of them."""
        run = self.survey.runs[0]
        names = run.columns or [""] * run.dim
        return np.array([letters(name) in {(word,) for word in POSITION_WORDS} for name in names])

    def affected(self) -> Ints:
        is_telling = self.survey.continues.sum() >= FEWEST_STEPS - 1 and not self.flagged.all()
        return np.arange(len(self.survey.runs) if is_telling and self.flagged.any() else 0)

    def outcome(self) -> str:
        return f"dropped {self.named}."

    def remedied(self, position: int) -> list[Trajectory]:
        return [take_dimensions(self.survey.runs[position], ~self.flagged)]


class ConstantDimensions(DimensionCheck):
    remedy = "drop_constant"
    action = "Drop what is constant."

    @cached_property
    def flagged(self) -> Bools:
        return np.asarray(np.ptp(self.survey.states, axis=0) == 0)

    def sentence(self) -> str:
        return f"Nothing ever changes in {self.named}, which cannot tell trajectories apart."


class Clocks(DimensionCheck):
    remedy = "drop_clock"
    action = "Drop the clock from the states."

    @cached_property
    def flagged(self) -> Bools:
        survey, flagged = self.survey, np.zeros(self.survey.states.shape[1], dtype=np.bool_)
        later = np.flatnonzero(survey.continues)
        early = later[:100]  # These rule out nearly every dimension.
        rises = (survey.states[early] > survey.states[early - 1]).all(axis=0)
        for k in np.flatnonzero(rises & ~self.is_position & bool(len(later))):
            ticks = survey.changes(survey.states[:, k])[later]
            rates = (ticks / np.diff(survey.steps)[later - 1], ticks / survey.intervals[later])
            is_steady = any(np.ptp(rate) < 0.02 * rate.min() for rate in rates)
            flagged[k] = is_steady or (ticks.min() > 0 and survey.states[:, k].min() > UNIX_SECONDS)
        return flagged

    def sentence(self) -> str:
        return (
            f"The values of {self.named} rise as a clock does. Time among the states makes "
            "every measure pair equal times."
        )


class DominatingDimensions(DimensionCheck):
    remedy = "standardize"
    action = "Give every dimension mean 0 and standard deviation 1."

    @cached_property
    def scales(self) -> Floats:
        states = self.survey.states
        return np.where(np.ptp(states, axis=0) > 0, states.std(axis=0), 0)

    @cached_property
    def flagged(self) -> Bools:
        varying = self.scales[self.scales > 0]
        usual = np.quantile(varying, 0.5, method="lower") if len(varying) else np.inf
        return np.asarray(self.scales > LOUD_RATIO * usual)

    @property
    def share(self) -> float:
        return float(np.sum(self.scales[self.flagged] ** 2) / np.sum(self.scales**2))

    @property
    def applies(self) -> bool:
        return bool(self.scales.any())

    @property
    def is_found(self) -> bool:
        return bool(self.ids) and self.share > LOUD_SHARE and not self.is_position.all()

    def sentence(self) -> str:
        return (
            f"{self.share:.0%} of the variance lies in {self.named}, so an unscaled distance "
            "hardly sees the others."
        )

    def outcome(self) -> str:
        return f"scaled by {len(self.survey.steps):,} steps."

    def remedied(self, position: int) -> list[Trajectory]:
        run, (mean, scale, name) = self.survey.runs[position], self._scaling
        space = (run.space or LatentSpace()).off_the_sphere()
        scaled = replace(
            run,
            states=(run.states - mean) / scale,
            std=None if run.std is None else run.std / scale,
            space=replace(space, normalization=followed_by(space.normalization, name)),
        )
        return [scaled]

    @cached_property
    def _scaling(self) -> tuple[Floats, Floats, str]:
        """The name differs with the numbers, so that data scaled apart is refused as unlike."""
        mean, scale = self.survey.states.mean(axis=0), np.where(self.scales > 0, self.scales, 1)
        digest = hashlib.sha256(mean.tobytes() + scale.tobytes()).hexdigest()
        return mean, scale, f"standardised {digest[:8]}"
