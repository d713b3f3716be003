"""Edits with a known right answer, on real trajectories."""

from typing import NamedTuple

import numpy as np

import warplens as wl
from warplens.arrays import Floats
from warplens.data.resampling import interpolate
from warplens.edit import Transitions, splice, transfer

_NOISE = 0.02  # In standard deviations of each dimension.
_EVENTS = 20


def transfer_errors(runs: wl.Collection, seeds: range) -> Floats:
    """In steps, for events moved to a noisy copy whose speed wanders between ½ and 2."""
    measure = wl.DTWMeasure(local_metric="standardized").fit(runs)
    errors = []
    for seed in seeds:
        rng, run = np.random.default_rng(seed), runs[seed % len(runs)]
        speeds = 2 ** np.interp(np.linspace(0, 7, len(run) - 1), range(8), rng.uniform(-1, 1, 8))
        positions = np.r_[0, speeds.cumsum()] / speeds.sum() * (len(run) - 1)
        states = interpolate(run.states, positions.clip(0, len(run) - 1))
        states += rng.normal(size=states.shape) * _NOISE * run.states.std(axis=0)
        events = {str(step): int(step) for step in rng.choice(len(run), _EVENTS, replace=False)}
        found = transfer(run, states, measure, events=events).events
        true = np.interp([*events.values()], positions, np.arange(len(run)))
        errors += [*np.abs([found[name] for name in events] - true)]
    return np.array(errors)


class Flags(NamedTuple):
    """The shares of trials in which any step was flagged."""

    good: float
    bad: float
    bad_with_fade: float


def splice_flags(runs: wl.Collection, seeds: range) -> Flags:
    """A good splice is at the suggested cut; a bad one joins it to B's farthest state instead."""
    measure = wl.DTWMeasure(local_metric="standardized").fit(runs)
    transitions, flags = Transitions(runs), []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        # Each trial takes other stretches, so that the few pairs give many cuts.
        share = rng.uniform(0.5, 1)
        a, b = (_first_part(runs[int(k)], share) for k in rng.choice(len(runs), 2, replace=False))
        good = splice(a, b, measure)
        at = good.metadata["edit"]["cut"][0]
        farthest = 5 + int(measure.cost_matrix(a, b, [at])[0, 5:-5].argmax())
        bad = (splice(a, b, measure, (at, farthest), fade=fade) for fade in (0, 10))
        flags.append([len(transitions.score(each).implausible) > 0 for each in (good, *bad)])
    return Flags(*np.mean(flags, axis=0).tolist())


def _first_part(run: wl.Trajectory, share: float) -> wl.Trajectory:
    part = slice(round(share * len(run)))
    times = None if run.times is None else run.times[part]
    return wl.Trajectory(run.states[part], times, id=run.id, space=run.space)
