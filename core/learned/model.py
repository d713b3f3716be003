"""A trained model: all that a measure needs, as plain arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.trajectory import LARGEST_VALUE
from warplens.errors import InputError
from warplens.learned.backend import torch
from warplens.learned.cells import Cells
from warplens.learned.network import Network
from warplens.learned.options import Options
from warplens.learned.region import Region
from warplens.learned.t2vec import T2Vec
from warplens.learned.trjsr import TrjSR

Arrays = dict[str, NDArray[Any]]
NETWORKS: dict[str, type[Network]] = {"t2vec": T2Vec, "trjsr": TrjSR}


@dataclass(frozen=True, eq=False)
class Model:
    """Its `weights` are the network's parameters, by name.

    Attributes:
        seen: The `fingerprints` of the trajectories that it was trained or validated on.
        record: How the training went, ready for JSON.
        path: The file that it was read from, if any.
    """

    options: Options
    region: Region
    cells: Cells
    weights: Arrays
    seen: NDArray[np.uint64]
    record: Mapping[str, Any]
    path: str | None = None

    def embed(self, members: Sequence[Trajectory]) -> Floats:
        if not members:
            return np.empty((0, self.network.embedding_size))
        points = [self.region.points(each) for each in members]
        with torch.inference_mode(), torch.autocast("cpu", enabled=False):
            embeddings = self.network.embed(points)
        if not np.abs(embeddings).max() <= LARGEST_VALUE:
            raise InputError("The model's weights are so large that it overflows. Train it again.")
        return embeddings

    @cached_property
    def network(self) -> Network:
        network = blank_network(self.options, self.cells)
        kind = getattr(torch, network.precision)
        tensors = {k: torch.tensor(v, dtype=kind, device="cpu") for k, v in self.weights.items()}
        network.load_state_dict(tensors, assign=True)
        return network

    def __str__(self) -> str:
        return self.path or "model.safetensors"

    def __repr__(self) -> str:
        """Copied code names the file."""
        return repr(self.path) if self.path else f"<unsaved {self.options.title} model>"


def blank_network(options: Options, cells: Cells) -> Network:
    """Its parameters have shapes, but take no memory."""
    with torch.device("meta"):
        return NETWORKS[options.key](options, cells)


def fingerprints(members: Sequence[Trajectory]) -> NDArray[np.uint64]:
    """Of the valid states alone, so that they survive new ids and another order."""
    states = (np.asarray(each.valid_states + 0.0, "<f8").tobytes() for each in members)
    return np.frombuffer(b"".join(hashlib.sha256(each).digest()[:8] for each in states), "<u8")
