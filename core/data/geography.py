"""Trajectories whose states are longitudes and latitudes."""

import numpy as np

from warplens.arrays import Floats
from warplens.data.trajectory import Trajectory
from warplens.errors import InputError


def is_geographic(trajectory: Trajectory) -> bool:
    return trajectory.space is not None and trajectory.space.geometry == "geographic"


def degree_columns(track: Trajectory) -> list[int]:
    """Of the longitude and the latitude. The space may mask others, such as an altitude."""
    mask = track.space and track.space.dimension_mask
    columns = [k for k in range(track.dim) if not mask or mask[k : k + 1] == (True,)]
    if len(columns) != 2:
        raise InputError(
            f"{track.name} is declared geographic, but has {len(columns)} dimensions. Keep the "
            "longitude and the latitude, or name them in the space's dimension_mask."
        )
    return columns


def short_way_round(degrees: Floats) -> Floats:
    """Differences of longitude, from −180 up to 180."""
    return np.asarray((degrees + 180) % 360 - 180)
