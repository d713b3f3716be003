"""What the app takes on. The API and the command line go much further."""

import math

from warplens.data import Trajectory
from warplens.errors import InputError

UPLOAD_BYTES = 200 * 10**6  # For each file; twice that for all files of one upload.
UPLOAD_FILES = 20_000
KEPT_UPLOADS = 4
LONGEST_WAIT = 10.0  # Seconds.

# Generous: they allow for no window, all views, and a Fréchet distance that is slow to find.
_SECONDS_PER_CELL = 2e-8
_SECONDS_PER_CELL_AND_DIMENSION = 1e-10
_SECONDS_PER_DRAWN_STEP = 5e-5


def check_interactive(a: Trajectory, b: Trajectory) -> None:
    cells = len(a) * len(b)
    seconds = cells * (_SECONDS_PER_CELL + a.dim * _SECONDS_PER_CELL_AND_DIMENSION)
    seconds += (len(a) + len(b)) * _SECONDS_PER_DRAWN_STEP
    if seconds > LONGEST_WAIT:
        raise InputError(
            f"A pair of {len(a):,} × {len(b):,} steps would take about "
            f"{math.ceil(seconds):,} s after each change, and the app stops at "
            f"{LONGEST_WAIT:g} s. Use fewer steps, or copy the command and run it in a terminal."
        )
