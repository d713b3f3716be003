"""What training and the measures need of either network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from warplens.arrays import Floats
from warplens.learned.backend import Tensor, nn, torch
from warplens.learned.cells import Cells


class Network(nn.Module):  # type: ignore[misc]
    """It takes trajectories as a `Region`'s points. Its only tensors are its parameters."""

    precision: str  # Of embeddings. They are computed on the CPU, wherever it was trained.
    embedding_size: int

    def __init__(self, options: Any, cells: Cells) -> None:
        super().__init__()
        self.options, self.cells = options, cells

    def pretrain(self, rng: np.random.Generator) -> None:
        """Whatever comes before the first batch."""

    def pieces(self, points: Floats) -> list[Floats]:
        """The targets that a trajectory gives for training."""
        return [points]

    def bulks(self, trajectories: Sequence[Floats]) -> list[int]:
        """Batches are made of trajectories of about the same bulk, to save on padding."""
        raise NotImplementedError

    def loss(
        self, sources: Sequence[Floats], targets: Sequence[Floats], rng: np.random.Generator
    ) -> Tensor:
        """The mean over pairs of a corrupted trajectory and its original."""
        raise NotImplementedError

    def embed(self, trajectories: Sequence[Floats]) -> Floats:
        """A row depends on its own trajectory alone."""
        raise NotImplementedError

    def tensor(self, values: ArrayLike) -> Tensor:
        """Beside the parameters and, if it holds fractions, of their type."""
        like, tensor = next(self.parameters()), torch.as_tensor(values)
        return tensor.to(like.device, like.dtype if tensor.is_floating_point() else None)
