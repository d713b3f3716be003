"""The directions in which states vary most."""

import numpy as np

from warplens.arrays import Floats


def leading_axes(centred: Floats, count: int, rounds: int) -> tuple[Floats, Floats]:
    """Up to `count` falling variances, and their orthonormal axes as columns.

    By subspace iteration, which is linear in the states and in the dimensions.
    """
    basis = np.random.default_rng(0).normal(size=(centred.shape[1], count))
    for _ in range(rounds):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    reduced = centred @ basis
    squares, turn = np.linalg.eigh(reduced.T @ reduced)
    return squares[::-1].clip(0) / len(centred), basis @ turn[:, ::-1]
