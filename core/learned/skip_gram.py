"""Vectors for cells, alike for cells that lie near each other (Mikolov et al., 2013)."""

import math

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.learned.backend import functional, torch
from warplens.progress import stage

_CONTEXTS = 10
_NEGATIVES = 5  # For each context. They are shared, so that they are one matrix product.
_CELLS_PER_CALL = 512
_LEARNING_RATE = 0.03


def cell_vectors(
    nearest: Ints, weights: Floats, size: int, rounds: int, rng: np.random.Generator
) -> Floats:
    """Skip-gram with negative sampling, on contexts drawn by weight. Entries have variance 1."""
    count = len(nearest)
    start = rng.standard_normal((2, count, size), np.float32) / size
    vectors, contexts = (torch.from_numpy(each).requires_grad_() for each in start)
    optimizer = torch.optim.Adam([vectors, contexts], _LEARNING_RATE, fused=True)
    with stage("Pre-training cells", rounds) as advance:
        for _ in range(rounds):
            draws = torch.from_numpy(rng.multinomial(_CONTEXTS, weights))
            near = functional.embedding(torch.from_numpy(nearest), contexts)
            gain = (
                draws * functional.logsigmoid(torch.linalg.vecdot(near, vectors[:, None]))
            ).sum()
            groups = math.ceil(count / _CELLS_PER_CALL)
            drawn = rng.integers(count, size=(groups, _CONTEXTS * _NEGATIVES))
            others = functional.embedding(torch.from_numpy(drawn), contexts)
            for own, far in zip(vectors.split(_CELLS_PER_CALL), others, strict=True):
                gain = gain + functional.logsigmoid(-own @ far.T).sum()
            optimizer.zero_grad()
            (-gain).backward()
            optimizer.step()
            advance(1)
    centred = vectors.detach().double().numpy()
    centred -= centred.mean(axis=0)
    return np.asarray(centred / centred.std())
