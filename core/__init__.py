"""warplens: how do these trajectories differ, where, and can I trust the number?"""

from warplens.data import Collection, LatentSpace, Trajectory
from warplens.errors import InputError

__all__ = ["Collection", "InputError", "LatentSpace", "Trajectory"]
