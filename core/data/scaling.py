"""Taking a trajectory's own offset and scale away."""

import numpy as np

from warplens.data.trajectory import Trajectory, described


def z_normalized(trajectory: Trajectory) -> Trajectory:
    """Each dimension with mean 0 and standard deviation 1 over the valid steps; constants get 0."""
    # Measured from the first state, a constant dimension is exactly zero.
    valid = trajectory.valid_states
    states = valid - valid[0]
    states -= np.einsum("ij->j", states) / len(states)
    spread = np.sqrt(np.einsum("ij,ij->j", states, states) / len(states))
    spread[spread == 0] = 1.0
    states /= spread
    if trajectory.mask is not None:
        states, valid = np.full_like(trajectory.states, np.nan), states
        states[trajectory.mask] = valid
    std = None if trajectory.std is None else trajectory.std / spread
    return described(trajectory, states=states, std=std)
