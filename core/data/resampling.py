"""Reading a sequence between its samples."""

import numpy as np

from warplens.arrays import Floats


def interpolate(samples: Floats, positions: Floats) -> Floats:
    """The rows of `samples` at fractional indices, along straight lines; exact at whole ones."""
    before = positions.astype(np.int64)
    after = np.minimum(before + 1, len(samples) - 1)
    share = (positions - before).reshape(-1, *[1] * (samples.ndim - 1))
    start = samples.take(before, axis=0)
    return np.asarray(start + share * (samples.take(after, axis=0) - start))


def positions_of(times: Floats, clock: Floats) -> Floats:
    """The fractional indices at which a rising clock shows these times."""
    return np.asarray(np.interp(times, clock, np.arange(len(clock))))
