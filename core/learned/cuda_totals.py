"""The loss's kernels on a tensor's own GPU, in PyTorch's memory and on its current stream."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.kernels.cuda_scalars import cuda
from warplens.kernels.rules import Rule
from warplens.kernels.values import Stack
from warplens.kernels.windows import WindowRule
from warplens.learned.backend import Tensor, torch
from warplens.measures.cuda_tables import Memory, Tables
from warplens.measures.curve import NO_SIDES, NO_TIMES
from warplens.measures.problem import Problem
from warplens.metrics import SquaredEuclideanMetric


def totals_and_gradients(
    x: Tensor, y: Tensor, lengths: Ints, rule: Rule, window: WindowRule, is_wanted: bool
) -> tuple[Tensor, list[Tensor]]:
    """Of float64 states laid end to end. Gradients that are not wanted have no rows."""
    starts = np.cumsum(lengths, axis=0) - lengths + [0, len(x)]
    pairs = np.stack([starts, lengths], axis=2).reshape(-1, 4)
    points = torch.cat([x, y]).detach()
    ends = points.new_empty((2, len(pairs), 1))
    gradient = points.new_empty((len(points) * is_wanted, points.shape[1]))
    with _memory_on(points.device) as memory:
        states = Stack(_view(points), NO_TIMES, NO_SIDES, starts)
        tables = Tables(Problem(SquaredEuclideanMetric(), window, "float64"), rule, states, memory)
        if is_wanted:
            tables.fill_gradients(pairs, _view(ends), _view(gradient))
        else:
            tables.fill_ends(pairs, _view(ends))
    return ends[0, :, 0].clone(), [gradient[: len(x)], gradient[len(x) :]]


class _TorchMemory(Memory):
    """What is freed goes only to later work on the same stream, so nothing has to wait."""

    def __init__(self, device: Any, stream: Any) -> None:
        self._device, self.stream = device, stream

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return _view(torch.empty(shape, dtype=getattr(torch, dtype), device=self._device))

    def send(self, array: NDArray[Any]) -> Any:
        return _view(torch.from_numpy(array).to(self._device, non_blocking=True))

    def fetch(self, array: Any) -> Floats:
        self.stream.synchronize()
        return super().fetch(array)


@contextmanager
def _memory_on(device: Any) -> Iterator[Memory]:
    with torch.cuda.device(device), cuda.gpus[device.index]:
        handle = torch.cuda.current_stream().cuda_stream
        yield _TorchMemory(device, cuda.external_stream(handle))


def _view(tensor: Tensor) -> Any:
    """The same memory, through `__cuda_array_interface__`. It keeps the tensor alive."""
    return cuda.as_cuda_array(tensor, sync=False)
