"""The soft-DTW loss against tslearn's, forward and backward."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from tslearn.metrics import SoftDTWLossPyTorch

import warplens as wl
from benchmarks.timing import Row, race

SHAPE = 32, 128, 16


def run(data: Path | None) -> Iterator[Row]:
    torch.set_num_threads(1)
    noise = np.random.default_rng(0).standard_normal((2, *SHAPE))
    # Between smooth curves many alignments have weight, which is the dearer case for a gradient.
    smooth = noise.cumsum(axis=2) / 30
    inputs = {"noise": noise, "smooth curves": smooth, "the same in float32": smooth.astype("f4")}
    for name, states in inputs.items():
        for divergence in (False, True):
            x, y = torch.tensor(states)
            ours = wl.SoftDTWLoss(1.0, divergence=divergence)
            theirs = SoftDTWLossPyTorch(1.0, normalize=divergence)
            yield race(
                f"Soft-DTW {'divergence' if divergence else 'loss'}, forward and backward, "
                f"32 × 128 × 16, {name}",
                10,
                SHAPE[0] * SHAPE[1] ** 2,
                partial(_both_ways, ours, x, y),
                {"tslearn": partial(_both_ways, theirs, x, y)},
                tolerance=1e-9 if x.dtype == torch.float64 else 1e-2,
                rounds=3,
            )


def _both_ways(loss: torch.nn.Module, x: torch.Tensor, y: torch.Tensor) -> np.ndarray:
    """The values, then the length of each trajectory's gradient."""
    values = loss(x := x.detach().requires_grad_(), y)
    values.sum().backward()
    return torch.cat([values.detach(), x.grad.norm(dim=(1, 2))]).numpy()
