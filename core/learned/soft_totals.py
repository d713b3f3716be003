"""The one place where tensors meet the kernels, which run in float64."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Ints
from warplens.kernels.algebras import SoftSum
from warplens.kernels.rules import Rule, Warp
from warplens.kernels.soft_batches import soft_totals as kernel
from warplens.kernels.windows import WindowRule
from warplens.learned.backend import Tensor, torch
from warplens.measures.devices import has_cuda_extra
from warplens.runtime import run_all

_WORK_PER_TASK = 2**21  # Cells × dimensions.


class Ragged(NamedTuple):
    """Trajectories end to end: (Σ lengths, dim)."""

    states: Tensor
    lengths: Ints


def for_kernels(states: Tensor) -> Tensor:
    """Gradients pass back through this, so differences of totals keep their digits."""
    return (states if _stays_on_gpu(states) else states.cpu()).double().contiguous()


def _stays_on_gpu(states: Tensor) -> bool:
    return bool(states.is_cuda) and has_cuda_extra()


def soft_totals(
    batches: Sequence[tuple[Ragged, Ragged]], gamma: float, window: WindowRule
) -> Sequence[Tensor]:
    """Soft-DTW of each pair of some equal batches, differentiable once in both sides' states."""
    if len(batches) == 1 or not _stays_on_gpu(batches[0][0].states):
        return [_totals(x, y, gamma, window) for x, y in batches]
    x, y = map(_joined, zip(*batches, strict=True))  # A GPU spends most of its time on starting.
    return [*_totals(x, y, gamma, window).chunk(len(batches))]


def _joined(parts: Sequence[Ragged]) -> Ragged:
    states, lengths = zip(*parts, strict=True)
    return Ragged(torch.cat(states), np.concatenate(lengths))


def _totals(x: Ragged, y: Ragged, gamma: float, window: WindowRule) -> Tensor:
    is_wanted = torch.is_grad_enabled() and (x.states.requires_grad or y.states.requires_grad)
    lengths = np.stack([x.lengths, y.lengths], axis=1)
    return _SoftTotals.apply(x.states, y.states, lengths, gamma, window, is_wanted)


class _SoftTotals(torch.autograd.Function):  # type: ignore[misc]
    """The gradients are found with the totals, so that no table is kept until `backward`."""

    @staticmethod
    def forward(
        context: Any,
        x: Tensor,
        y: Tensor,
        lengths: Ints,
        gamma: float,
        window: WindowRule,
        is_wanted: bool,
    ) -> Tensor:
        rule = Warp(SoftSum(gamma, 1 / gamma))
        if _stays_on_gpu(x):
            from warplens.learned.cuda_totals import totals_and_gradients  # It imports numba.cuda.

            totals, gradients = totals_and_gradients(x, y, lengths, rule, window, is_wanted)
        else:
            totals, gradients = _on_cpu(x, y, lengths, rule, gamma, window, is_wanted)
        context.save_for_backward(torch.from_numpy(lengths).to(x.device), *gradients)
        return totals

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, of_totals: Tensor) -> tuple[Any, ...]:
        lengths, *gradients = context.saved_tensors
        of_x, of_y = (
            gradient * of_totals.repeat_interleave(counts, output_size=len(gradient))[:, None]
            if is_needed
            else None
            for gradient, counts, is_needed in zip(
                gradients, lengths.T, context.needs_input_grad, strict=False
            )
        )
        return of_x, of_y, None, None, None, None


def _on_cpu(
    x: Tensor,
    y: Tensor,
    lengths: Ints,
    rule: Rule,
    gamma: float,
    window: WindowRule,
    is_wanted: bool,
) -> tuple[Tensor, list[Tensor]]:
    states, totals = [side.detach().numpy() for side in (x, y)], np.empty(len(lengths))
    gradients = [np.zeros((len(side) * is_wanted, side.shape[1])) for side in states]
    offsets = np.vstack([[0, 0], lengths]).cumsum(axis=0)
    job = partial(kernel, rule, gamma, window, *states)
    size = max(1, _WORK_PER_TASK // int(lengths.prod(axis=1).max() * (x.shape[1] + 16)))
    tasks = (
        partial(job, offsets[k : k + size + 1], totals[k : k + size], *gradients)
        for k in range(0, len(totals), size)
    )
    run_all(tasks, torch.get_num_threads())
    return torch.from_numpy(totals), [*map(torch.from_numpy, gradients)]
