"""Metrics on beliefs: each state is the mean of a Gaussian, and `std` its spread."""

from typing import Any

import numpy as np
import param

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.resampling import interpolate
from warplens.data.trajectory import LARGEST_VALUE
from warplens.errors import InputError
from warplens.kernels.beliefs import fill_divergences, fill_paired_divergences
from warplens.metrics.base import LatentMetric, weight
from warplens.metrics.blocks import KernelTiles
from warplens.metrics.tiles import Tiles


class GaussianBeliefMetric(LatentMetric):
    """The distance between two Gaussian beliefs, N(state, std²), with independent dimensions.

    2-Wasserstein: √(‖x − y‖² + ‖s − t‖²) for stds s and t. It has nothing to do with the Fréchet
    distance of curves. Symmetric KL: KL(p‖q) + KL(q‖p), which is
    ½ Σ ((x − y)² (1/s² + 1/t²) + (s/t − t/s)²) and no metric.
    """

    key, title = "belief", "Gaussian belief"
    is_euclidean = True
    fields = ("states", "std")

    divergence: Any = param.Selector(
        objects={"2-Wasserstein": "wasserstein", "Symmetric KL": "symmetric_kl"},
        doc="How far apart two Gaussians are.",
    )
    min_std: Any = weight(
        0.0, "Any smaller std counts as this. KL needs it where dimensions are deterministic."
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if self.divergence == "symmetric_kl":
            self.norm, self.unit = None, "nats"
            self.is_metric = self.is_euclidean = False

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        return self._rows(trajectory.valid_states, self._std(trajectory))

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        means, std = trajectory.valid_states, self._std(trajectory)
        return self._rows(interpolate(means, positions), interpolate(std, positions))

    def between(self, x: Floats, y: Floats) -> Floats:
        if self.norm is not None:
            return super().between(x, y)
        fill_paired_divergences(x, y, costs := np.empty(len(x)))
        return costs

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        if self.norm is not None:
            return super().tiles(x, y, precision)
        return KernelTiles(fill_divergences, x, y)

    def _rows(self, means: Floats, std: Floats) -> Floats:
        return np.hstack([means, std] if self.norm is not None else [means, std, 1 / std])

    def _std(self, trajectory: Trajectory) -> Floats:
        if trajectory.std is None:
            raise InputError(
                f"{trajectory.name} has no std, which the belief metric compares. "
                "Give Trajectory(states, std=...), or choose another local metric."
            )
        std: Floats = np.maximum(trajectory.std[trajectory.steps], self.min_std)
        least = 0 if self.norm is not None else 1 / LARGEST_VALUE
        if std.min() < least or std.max() > LARGEST_VALUE:
            row, column = np.argwhere((std < least) | (std > LARGEST_VALUE))[0]
            raise InputError(
                f"{trajectory.name}: step {trajectory.steps[row]}, dimension {column} has std "
                f"{std[row, column]:g}"
                + (
                    ", where KL is infinite. Set min_std, or use divergence='wasserstein'."
                    if std[row, column] < least
                    else ". Rescale the states and their std."
                )
            )
        return std
