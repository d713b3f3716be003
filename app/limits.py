"""What the app takes on. The API and the command line go much further."""

import math

from warplens.analysis.sampled_costs import seconds_per_cost
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure

UPLOAD_BYTES = 200 * 10**6  # For each file; twice that for all files of one upload.
UPLOAD_FILES = 20_000
KEPT_UPLOADS = 4
LONGEST_WAIT = 10.0  # Seconds.

# Generous: they allow for no window, all views, and a Fréchet distance that is slow to find.
_SECONDS_PER_CELL = 2e-8
_SECONDS_PER_CELL_AND_DIMENSION = 1e-10
_SECONDS_PER_DRAWN_STEP = 5e-5

# The time of a whole page under each measure that is slower than plain DTW, over that of DTW.
_SLOWNESS = {
    "dtw_least_mean": 2,
    "edwp": 3,
    "soft_dtw": 4,
    "soft_dtw_divergence": 5,
    "transport": 60,
}
_PASSES = 6  # Over all local costs: for the measure, the Fréchet distance and their plots.


def slowness(measure: Measure, a: Trajectory, b: Trajectory) -> float:
    """The time that a cell takes under this fitted measure, over that under plain DTW."""
    factor: float = _SLOWNESS.get(measure.quantity, _SLOWNESS.get(measure.key, 1))
    if measure.local_metric.norm is None:
        seconds = seconds_per_cost(measure.local_metric, measure.prepare(a), measure.prepare(b))
        factor += _PASSES * seconds / _plain_seconds(a)
    return factor


def check_interactive(measure: Measure, a: Trajectory, b: Trajectory) -> None:
    seconds = len(a) * len(b) * _plain_seconds(a) * slowness(measure, a, b)
    seconds += (len(a) + len(b)) * _SECONDS_PER_DRAWN_STEP
    if seconds > LONGEST_WAIT:
        raise InputError(
            f"{measure.title} on {len(a):,} × {len(b):,} steps would take about "
            f"{math.ceil(seconds):,} s after each change, and the app stops at {LONGEST_WAIT:g} s. "
            "Use fewer steps, a quicker measure or local metric, or run the copied code."
        )


def _plain_seconds(a: Trajectory) -> float:
    return _SECONDS_PER_CELL + a.dim * _SECONDS_PER_CELL_AND_DIMENSION
