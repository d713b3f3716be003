"""t2vec (Li et al., 2018): a recurrent network rebuilds a route from a sparse, noisy copy."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.learned.backend import Tensor, functional, nn, torch
from warplens.learned.cells import Cells
from warplens.learned.network import Network
from warplens.learned.options import T2VecOptions
from warplens.learned.skip_gram import cell_vectors
from warplens.progress import stage

PADDING, START, END, OUTSIDE, FIRST_CELL = range(5)
LONGEST_PIECE = 512
_TOKENS_PER_CALL = 4096


class T2Vec(Network):
    precision = "float64"

    def __init__(self, options: T2VecOptions, cells: Cells) -> None:
        super().__init__(options, cells)
        size, tokens = options.size, FIRST_CELL + len(cells.centres)
        self.embedding_size = size
        self.vectors = nn.Embedding(tokens, size)
        nn.init.zeros_(self.vectors.weight[OUTSIDE])  # Training never meets this token.
        readers = 1 + options.bidirectional
        self.encoders = nn.ModuleList(
            nn.ModuleList(
                nn.GRU(size // readers if layer else size, size // readers)
                for layer in range(options.layers)
            )
            for _ in range(readers)
        )
        self.decoder = nn.GRU(size, size, options.layers)
        self.output = nn.Linear(size, tokens, bias=False)

    def pretrain(self, rng: np.random.Generator) -> None:
        if rounds := self.options.pretraining:
            nearest, weights = self.cells.neighborhoods(self.options.neighbors)
            vectors = cell_vectors(nearest, weights, self.options.size, rounds, rng)
            with torch.no_grad():
                self.vectors.weight[FIRST_CELL:] = self.tensor(vectors)
                self.output.weight[FIRST_CELL:] = self.tensor(vectors) / math.sqrt(vectors.shape[1])

    def pieces(self, points: Floats) -> list[Floats]:
        return np.array_split(points, math.ceil(len(points) / LONGEST_PIECE))

    def bulks(self, trajectories: Sequence[Floats]) -> list[int]:
        return [len(row) for row in self.tokens(trajectories)]

    def tokens(self, trajectories: Sequence[Floats]) -> list[Ints]:
        points = np.concatenate(trajectories)
        inside, tokens = ~np.isnan(points[:, 0]), np.full(len(points), OUTSIDE)
        tokens[inside] = FIRST_CELL + self.cells.nearest(points[inside])[:, 0]
        rows = np.split(tokens, np.cumsum([len(each) for each in trajectories[:-1]], dtype=int))
        if self.options.merge_repeats:
            return [row[np.append(True, row[1:] != row[:-1])] for row in rows]
        return rows

    def embed(self, trajectories: Sequence[Floats]) -> Floats:
        rows = self.tokens(trajectories)
        embeddings = np.empty((len(rows), self.embedding_size))
        with stage("Embedding", len(rows)) as advance:
            for batch in _by_length(rows):
                embeddings[batch] = self._encode([rows[k] for k in batch])[-1].numpy(force=True)
                advance(len(batch))
        return embeddings

    def loss(
        self, sources: Sequence[Floats], targets: Sequence[Floats], rng: np.random.Generator
    ) -> Tensor:
        wanted = _padded([np.append(row, END) for row in self.tokens(targets)])
        given = np.vstack([np.full(len(targets), START), wanted[:-1]])
        start = self._encode(self.tokens(sources))
        states = self.decoder(self.vectors(self.tensor(given)), start)[0].flatten(0, 1)
        real = np.flatnonzero(wanted != PADDING)
        states = states.index_select(0, self.tensor(real))
        return self.step_losses(states, wanted.ravel()[real], rng).sum() / len(targets)

    def step_losses(self, states: Tensor, wanted: Ints, rng: np.random.Generator) -> Tensor:
        """For each of the decoder's states, the loss against the token that is due."""
        if self.options.loss == "sampled":
            return self._sampled_losses(states, wanted, rng)
        shares = self.tensor(wanted) if self.options.loss == "likelihood" else self._spread(wanted)
        return functional.cross_entropy(self.output(states).float(), shares, reduction="none")

    def _spread(self, wanted: Ints) -> Tensor:
        """Weights over the whole vocabulary. The end of a route is near no cell."""
        from sklearn.metrics import euclidean_distances

        kinds, rows = np.unique(wanted, return_inverse=True)
        centres, weights = self.cells.centres, np.zeros((len(kinds), self.output.out_features))
        is_cell = kinds >= FIRST_CELL
        gaps = euclidean_distances(centres[kinds[is_cell] - FIRST_CELL], centres)
        weights[is_cell, FIRST_CELL:] = np.exp(-gaps / self.cells.width)
        weights[~is_cell, kinds[~is_cell]] = 1
        return self.tensor(weights / weights.sum(axis=1, keepdims=True))[self.tensor(rows)]

    def _sampled_losses(self, states: Tensor, wanted: Ints, rng: np.random.Generator) -> Tensor:
        """The batch shares one draw of noise, less what is among each step's own nearest."""
        nearest, weights = self._neighborhoods[0][wanted], self._neighborhoods[1][wanted]
        count = min(self.options.noise_cells, len(self.cells.centres))
        drawn = FIRST_CELL + rng.choice(len(self.cells.centres), count, replace=False)
        noise = np.append(drawn, END)  # Without it, nothing would speak against ending early.
        slots = np.full(self.output.out_features, -1)
        slots[noise] = np.arange(len(noise))
        steps, ranks = np.nonzero(slots[nearest] >= 0)
        repeated = self.tensor(steps), self.tensor(slots[nearest[steps, ranks]])

        far = functional.linear(states, self.output.weight.index_select(0, self.tensor(noise)))
        rows = functional.embedding(self.tensor(nearest), self.output.weight.to(far.dtype))
        near = torch.linalg.vecdot(rows, states[:, None].to(far.dtype))
        far = far.index_put(repeated, far.new_full((), -math.inf))
        logits = torch.cat([near, far], dim=1).log_softmax(1, dtype=self.output.weight.dtype)
        return -(logits[:, : nearest.shape[1]] * self.tensor(weights)).sum(1)

    @cached_property
    def _neighborhoods(self) -> tuple[Ints, Floats]:
        """By token. One that is no cell has all the weight itself."""
        nearest, weights = self.cells.neighborhoods(self.options.neighbors)
        own = np.tile(FIRST_CELL + nearest[0], (FIRST_CELL, 1))
        own[:, 0] = np.arange(FIRST_CELL)
        whole = np.tile(np.arange(own.shape[1]) == 0, (FIRST_CELL, 1))
        return np.vstack([own, FIRST_CELL + nearest]), np.vstack([whole, weights])

    def _encode(self, rows: Sequence[Ints]) -> Tensor:
        """The final state of each layer: (layers, batch, size)."""
        last = self.tensor([len(row) - 1 for row in rows]), self.tensor(np.arange(len(rows)))
        halves = []
        for layers, direction in zip(self.encoders, (1, -1), strict=False):
            states, finals = self.vectors(self.tensor(_padded([r[::direction] for r in rows]))), []
            for layer in layers:
                states = layer(states)[0]
                finals.append(states[last])
            halves.append(torch.stack(finals))
        return torch.cat(halves, dim=2)


def _padded(rows: Sequence[Ints]) -> Ints:
    """(time, batch)"""
    lengths = np.array([len(row) for row in rows])
    table = np.full((lengths.max(), len(rows)), PADDING)
    table.T[np.arange(len(table)) < lengths[:, np.newaxis]] = np.concatenate(rows)
    return table


def _by_length(rows: Sequence[Ints]) -> Iterator[Ints]:
    order = np.argsort([-len(row) for row in rows], kind="stable")
    while len(order):
        count = max(1, _TOKENS_PER_CALL // len(rows[order[0]]))
        yield order[:count]
        order = order[count:]
