"""Taking a trajectory's own offset and scale away."""

from dataclasses import replace

import numpy as np

from warplens.data.trajectory import Trajectory


def z_normalized(trajectory: Trajectory) -> Trajectory:
    """Each dimension with mean 0 and standard deviation 1 over the valid steps; constants get 0."""
    # Measured from the first state, a constant dimension is exactly zero.
    first = trajectory.valid_states[0]
    valid = trajectory.valid_states - first
    spread = valid.std(axis=0)
    spread[spread == 0] = 1.0
    states = np.full_like(trajectory.states, np.nan)
    states[trajectory.steps] = (valid - valid.mean(axis=0)) / spread
    std = None if trajectory.std is None else trajectory.std / spread
    return replace(trajectory, states=states, std=std)
