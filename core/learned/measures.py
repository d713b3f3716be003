"""t2vec and TrjSR as ordinary measures."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import param

from warplens.arrays import Bools, Floats
from warplens.data import CollectionLike, Trajectory, as_trajectories
from warplens.declared import registry
from warplens.errors import InputError
from warplens.io.writing import check_target
from warplens.learned.files import SUFFIX, digest, read_model, write_model
from warplens.learned.model import Model, fingerprints
from warplens.measures.curve import Curve
from warplens.measures.embedding import EmbeddingMeasure

ModelLike: TypeAlias = "str | os.PathLike[str] | Model | LearnedMeasure"


class LearnedMeasure(EmbeddingMeasure):
    """Embeddings from a trained model, which refuses data from another space or region."""

    model: Any = param.Parameter(doc="A file from `warplens train`.")

    def __init__(self, **values: Any) -> None:
        if values.get("model") is None:
            raise InputError(
                f"{self.title} needs a model. Make one with `warplens train`, and give its file "
                "as model=… or --model."
            )
        values["model"] = model = _as_model(values["model"])
        if model.options.key != self.key:
            raise InputError(
                f"{model.path or 'This'} is a {model.options.title} model, not {self.title}. "
                f"Choose the measure {model.options.key}."
            )
        super().__init__(**values)

    @property
    def label(self) -> str:
        return f"{self.title} ({Path(self.model.path).stem})" if self.model.path else self.title

    @property
    def training(self) -> Mapping[str, Any]:
        """How it was trained: the seed, the numbers of trajectories, and each validation."""
        return dict(self.model.record)

    def has_seen(self, collection: CollectionLike) -> Bools:
        return np.isin(fingerprints(as_trajectories(collection)), self.model.seen)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the model as a .safetensors file, whole or not at all."""
        check_target(Path(path), [SUFFIX], replace=force)
        write_model(Path(path), self.model)

    def describe(self) -> dict[str, Any]:
        """The model is named by its content, which does not change when its file moves."""
        return super().describe() | {"model": {"sha256": self._digest}}

    @cached_property
    def _digest(self) -> str:
        return digest(self.model)

    def _check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        for each in (*xs, *ys):
            self.model.region.points(each)

    def _embed(self, members: Sequence[Trajectory]) -> Floats:
        return np.asarray(self.model.embed(members))

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        return super()._notes(x, y) | {"precision": self.model.network.precision}


class T2VecMeasure(LearnedMeasure):
    """A recurrent network's summary of the route. It ignores how that was sampled.

    Li, Zhao, Cong, Jensen and Wei (2018). For GPS tracks and latent spaces.
    """

    key = title = "t2vec"


class TrjSRMeasure(LearnedMeasure):
    """A convolutional network's summary of a drawing of the route. It ignores direction.

    Cao et al. (2021). For trajectories in two dimensions.
    """

    key, title = "trjsr", "TrjSR"


def open_model(model: ModelLike) -> LearnedMeasure:
    """The measure of a model file, whichever kind it is."""
    found = _as_model(model)
    return registry(T2VecMeasure, TrjSRMeasure)[found.options.key](model=found)


def _as_model(given: object) -> Model:
    if isinstance(given, str | os.PathLike):
        return read_model(Path(given))[0]
    model = given.model if isinstance(given, LearnedMeasure) else given
    if not isinstance(model, Model):
        raise InputError(f"A model is a file or the result of `train`, not {type(given).__name__}.")
    return model
