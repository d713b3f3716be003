"""Soft-DTW as a loss for PyTorch."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from warplens.arrays import Ints
from warplens.checks import as_number
from warplens.data.tensors import as_array
from warplens.data.trajectory import LARGEST_VALUE
from warplens.errors import InputError
from warplens.kernels.windows import WindowRule, pair_ranges
from warplens.learned.backend import Tensor, nn, torch
from warplens.learned.soft_totals import Ragged, for_kernels, soft_totals
from warplens.measures import SoftDTWMeasure
from warplens.measures.curve import NO_TIMES
from warplens.measures.soft_dtw import MOST_EXPECTED_CELLS, check_expected_cells

Batch: TypeAlias = Any  # A tensor, or a list of them.
_PROBE = 1e-3  # The price on timing whose effect is measured, as a share of gamma.
_LEAST_GAMMA = 1e-100


class Terms(NamedTuple):
    """Each has one number for each pair."""

    shape: Tensor
    timing: Tensor


class SoftDTWLoss(nn.Module):  # type: ignore[misc]
    """Soft-DTW with squared Euclidean costs, for each pair of a batch.

    Args:
        gamma: The temperature, in units of cost.
        window: A band's radius, or any `Window` on steps.
        divergence: Take away half of each side's value against itself. Without that the loss can
            be negative, and is not least where the two are equal.
        timing_weight: Add so much of the timing term; see `terms`.
    """

    def __init__(
        self,
        gamma: float = 1.0,
        *,
        window: Any = None,
        divergence: bool = True,
        timing_weight: float = 0.0,
    ) -> None:
        super().__init__()
        checked = SoftDTWMeasure(gamma=gamma, window=window)
        if checked.gamma < _LEAST_GAMMA:
            raise InputError("A loss needs gamma above 0. A small one comes close to hard DTW.")
        if checked.window is not None and checked.window.needs_times:
            raise InputError("Tensors have no timestamps. Use a window that counts steps.")
        timing_weight = as_number("timing_weight", timing_weight, 0)
        self.gamma, self.window = checked.gamma, checked.window
        self.divergence, self.timing_weight = divergence, timing_weight

    def forward(
        self,
        x: Batch,
        y: Batch,
        x_lengths: ArrayLike | None = None,
        y_lengths: ArrayLike | None = None,
    ) -> Tensor:
        """(batch,), on x's device, and in float32 unless a side is float64.

        Args:
            x, y: (batch, time, dim) tensors, or lists of (time, dim) tensors.
            x_lengths, y_lengths: The steps that count in a padded tensor. The rest may be NaN.
        """
        if self.timing_weight:
            shape, timing = self.terms(x, y, x_lengths, y_lengths)
            return shape + self.timing_weight * timing
        a, b, kind = self._sides(x, y, x_lengths, y_lengths)
        return self._shape(a, b).to(kind).to(x[0].device)

    def terms(
        self,
        x: Batch,
        y: Batch,
        x_lengths: ArrayLike | None = None,
        y_lengths: ArrayLike | None = None,
    ) -> Terms:
        """Shape and timing apart, both differentiable.

        Timing is the squared difference of phase, summed along the expected alignment, over the
        mean of the two lengths (after Le Guen and Thome, 2019). That sum is the rate at which the
        shape term rises with a price on phase, so it is taken from one more sweep at a small price.
        """
        a, b, kind = self._sides(x, y, x_lengths, y_lengths)
        shape, price = self._shape(a, b), _PROBE * self.gamma
        rise = self._shape(_with_phase(a, price), _with_phase(b, price)) - shape
        timing = rise / rise.new_tensor(price * (a.lengths + b.lengths) / 2)
        return Terms(*(term.to(kind).to(x[0].device) for term in (shape, timing)))

    def _shape(self, x: Ragged, y: Ragged) -> Tensor:
        if not self.divergence:
            return self._totals((x, y))[0]
        across, of_x, of_y = self._totals((x, y), (x, x), (y, y))
        return across - (of_x + of_y) / 2

    def _totals(self, *batches: tuple[Ragged, Ragged]) -> Sequence[Tensor]:
        rule = WindowRule() if self.window is None else self.window.rule
        for x, y in batches:
            for k in np.flatnonzero(x.lengths * y.lengths > MOST_EXPECTED_CELLS):
                ranges = pair_ranges(rule, x.lengths[k], y.lengths[k], NO_TIMES, NO_TIMES)
                check_expected_cells(int(np.diff(ranges[:, : x.lengths[k]], axis=0).sum()))
        return soft_totals(batches, float(self.gamma), rule)

    def _sides(self, x: Batch, y: Batch, *lengths: ArrayLike | None) -> tuple[Ragged, Ragged, Any]:
        """With the number type of the result."""
        a, b = _ragged("x", x, lengths[0]), _ragged("y", y, lengths[1])
        sizes = [(len(side.lengths), side.states.shape[1]) for side in (a, b)]
        if sizes[0] != sizes[1]:
            raise InputError(
                f"x and y must agree in (batch, dim), but have {sizes[0]} and {sizes[1]}."
            )
        is_double = torch.float64 in (a.states.dtype, b.states.dtype)
        b = b._replace(states=b.states.to(a.states.device))
        return _checked("x", a), _checked("y", b), torch.float64 if is_double else torch.float32


def _ragged(name: str, batch: Batch, lengths: ArrayLike | None) -> Ragged:
    if isinstance(batch, torch.Tensor) and batch.ndim == 3 and batch.numel():
        size, steps = batch.shape[:2]
        if lengths is None:
            return Ragged(batch.flatten(0, 1), np.full(size, steps))
        counts = _counts(name, lengths, size, steps)
        counting = torch.from_numpy(np.arange(steps) < counts[:, np.newaxis])
        return Ragged(batch[counting.to(batch.device)], counts)
    members = batch if isinstance(batch, list | tuple) and lengths is None else ()
    are_usable = all(torch.is_tensor(each) and each.ndim == 2 and each.numel() for each in members)
    if not are_usable or len({each.shape[1] for each in members}) != 1:
        raise InputError(
            f"{name} must be a (batch, time, dim) tensor, perhaps with lengths, or a list of "
            "(time, dim) tensors of one dim. None of them may be empty."
        )
    return Ragged(torch.cat(members), np.array([len(each) for each in members]))


def _counts(name: str, lengths: ArrayLike, size: int, steps: int) -> Ints:
    counts = as_array(lengths)
    is_whole = counts.dtype.kind in "iu" and counts.shape == (size,)
    if not (is_whole and counts.min() >= 1 and counts.max() <= steps):
        raise InputError(f"{name}_lengths must be {size} whole numbers from 1 to {steps}.")
    return counts.astype(np.int64)


def _checked(name: str, side: Ragged) -> Ragged:
    if side.states.is_complex():
        raise InputError(f"{name} must hold real numbers. Use torch.view_as_real.")
    states = for_kernels(side.states)
    if not states.detach().abs().max() <= LARGEST_VALUE:
        row = int((states.abs() <= LARGEST_VALUE).all(dim=1).int().argmin())
        starts = np.cumsum(side.lengths) - side.lengths
        member = starts.searchsorted(row, side="right") - 1
        raise InputError(
            f"{name}[{member}] is NaN, infinite or too large at step {row - starts[member]}. "
            f"If that is padding, give {name}_lengths."
        )
    return Ragged(states, side.lengths)


def _with_phase(side: Ragged, price: float) -> Ragged:
    """One more dimension, which adds price · (difference of phase)² to every cost."""
    lengths = side.lengths
    steps = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    phases = math.sqrt(price) * steps / np.repeat(np.maximum(lengths - 1, 1), lengths)
    return Ragged(torch.column_stack([side.states, side.states.new_tensor(phases)]), lengths)
