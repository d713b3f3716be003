"""Training pairs: a sparser, noisier copy of a trajectory, and the trajectory itself."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from warplens.analysis.audit.corruption import displacements, surviving
from warplens.arrays import Floats, Ints
from warplens.learned.network import Network

Batch = tuple[list[Floats], list[Floats], np.random.Generator]
_JITTER = 0.1  # Of a bulk, so that batches differ from one epoch to the next.


class Pairs:
    """An endless sequence of batches. Each follows from the seed and its own number alone."""

    def __init__(self, trajectories: Sequence[Floats], network: Network, seed: int) -> None:
        self._targets = [piece for each in trajectories for piece in network.pieces(each)]
        self._bulks = np.array(network.bulks(self._targets))
        self._options, self._seed = network.options, seed
        self.per_epoch = math.ceil(len(self._targets) / self._options.batch_size)
        # A move is as long in any number of dimensions as it is in the plane.
        dimensions = self._targets[0].shape[1]
        self._noise = self._options.noise * network.cells.width * math.sqrt(2 / dimensions)
        self._epoch = lru_cache(1)(self._shuffled)

    def __getitem__(self, step: int) -> Batch:
        epoch, position = divmod(step, self.per_epoch)
        rng = np.random.default_rng([self._seed, epoch, position + 1])
        targets = [self._targets[k] for k in self._epoch(epoch)[position]]
        drops = rng.choice(self._options.drop_rates, len(targets))
        moves = rng.choice(self._options.noise_rates, len(targets))
        sources = [self.corrupted(*each, rng) for each in zip(targets, drops, moves, strict=True)]
        return sources, targets, rng

    def corrupted(
        self, points: Floats, dropped: float, moved: float, rng: np.random.Generator
    ) -> Floats:
        kept = points[surviving(len(points), dropped, rng)]
        return np.asarray(kept + displacements(kept.shape, moved, self._noise, rng))

    def _shuffled(self, epoch: int) -> list[Ints]:
        rng = np.random.default_rng([self._seed, epoch])
        order = np.argsort(self._bulks * rng.lognormal(0, _JITTER, len(self._bulks)))
        batches = np.array_split(order, self.per_epoch)
        return [batches[k] for k in rng.permutation(len(batches))]
