"""A network with its optimiser, on one device."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features

from warplens.analysis.audit.twins import ranks_of_twins
from warplens.arrays import Floats
from warplens.errors import InputError
from warplens.learned.backend import nn, torch
from warplens.learned.files import prefixed, under
from warplens.learned.model import Arrays
from warplens.learned.network import Network
from warplens.learned.pairs import Batch, Pairs
from warplens.metrics import EuclideanMetric

_LONGEST_GRADIENT = 5.0
_MOST_RANKED = 1000
_DROPPED_FROM_TWINS = 0.6


class Trainer:
    """Its randomness comes from the seed and the step, so `state` is all that it holds."""

    def __init__(
        self,
        network: Network,
        training: Sequence[Floats],
        validation: Sequence[Floats],
        seed: int,
        device: Any,
    ) -> None:
        self._network, self._options = network.to(device), network.options
        self._optimizer = torch.optim.Adam(network.parameters(), fused=True)
        self._pairs, self._checks = (Pairs(part, network, seed) for part in (training, validation))
        rng, ranked = np.random.default_rng(seed), validation[:_MOST_RANKED]
        halves = (each[min(k, len(each) - 1) :: 2] for k in (0, 1) for each in ranked)
        self._twins = [self._checks.corrupted(h, _DROPPED_FROM_TWINS, 0, rng) for h in halves]
        # Where a processor has no instructions for bfloat16, emulating it is slower than float32.
        self._is_halved = device.type == "cpu" and bool(get_host_cpu_features().get("avx512bf16"))

    def step(self, number: int) -> None:
        share = (1 + math.cos(math.pi * number / self._options.steps)) / 2
        rate = self._options.learning_rate * (share if self._options.anneal else 1)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.zero_grad()
        with torch.enable_grad():
            self._loss(self._pairs[number]).backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), _LONGEST_GRADIENT)
        self._optimizer.step()

    def validate(self) -> dict[str, float]:
        """The loss on the same pairs each time, and the mean rank of each trajectory's twin."""
        with torch.no_grad():
            losses = [float(self._loss(self._checks[k])) for k in range(self._checks.per_epoch)]
            odd, even = np.split(self._network.embed(self._twins), 2)
        if not np.isfinite(losses).all():
            raise InputError("The training diverged. Start again with a lower learning_rate.")
        every = np.arange(len(odd))
        distances = EuclideanMetric().tiles(odd, even).matrix(every, every)
        ranks = ranks_of_twins(distances, every, [len(even)])
        return {"loss": float(np.mean(losses)), "mean_rank": float(ranks.mean())}

    def weights(self) -> Arrays:
        return _as_arrays(self._network.state_dict())

    def state(self) -> Arrays:
        arrays = prefixed("network", self.weights())
        for number, moments in self._optimizer.state_dict()["state"].items():
            arrays |= prefixed(f"adam.{number}", _as_arrays(moments))
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self._network.load_state_dict(_as_tensors(under("network", arrays)))
        saved = self._optimizer.state_dict()
        for number, parameter in enumerate(self._network.parameters()):
            if moments := under(f"adam.{number}", arrays):
                # The fused optimiser checks neither shapes nor types.
                shapes = {"step": (), "exp_avg": parameter.shape, "exp_avg_sq": parameter.shape}
                tensors = _as_tensors(moments).items()
                saved["state"][number] = {k: v.float().reshape(shapes[k]) for k, v in tensors}
        self._optimizer.load_state_dict(saved)

    def _loss(self, batch: Batch) -> Any:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._is_halved):
            return self._network.loss(*batch)


def training_device(name: str | None) -> Any:
    """By default the GPU, if there is one."""
    found = torch.accelerator.current_accelerator(check_available=True)
    count = torch.accelerator.device_count() if found else 0
    names = ["cpu", *[str(found)] * bool(found), *(f"{found}:{k}" for k in range(count))]
    if name is not None and str(name) not in names:
        raise InputError(f"There is no device {name!r} here. Choose from: {', '.join(names)}.")
    return torch.device(name or found or "cpu")


def _as_arrays(tensors: dict[str, Any]) -> Arrays:
    return {name: tensor.numpy(force=True).copy() for name, tensor in tensors.items()}


def _as_tensors(arrays: Arrays) -> dict[str, Any]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
