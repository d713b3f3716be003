"""What a model is built and trained with. Flags and saved files derive from these declarations.

The defaults are the papers'. The bounds also limit what a model file can ask for.
"""

from typing import Any

import param

from warplens.declared import Declared, Numbers, price, registry
from warplens.errors import InputError

_MOST_STEPS = 10**9


def _count(default: int, least: int, most: int, doc: str) -> Any:
    return param.Integer(default, bounds=(least, most), doc=doc)


class Options(Declared):
    """What both models share."""

    steps = _count(1_000_000, 0, _MOST_STEPS, "The most batches to train on.")
    batch_size = _count(128, 1, 4096, "Pairs in a batch.")
    learning_rate = price(0.001, "Adam's step size.", 1)
    anneal = param.Boolean(False, doc="Lower the step size to 0 by the last step, along a cosine.")
    validate_every = _count(1000, 1, _MOST_STEPS, "Steps between validations and checkpoints.")
    patience = _count(20, 1, _MOST_STEPS, "Stop after this many validations without a gain.")
    validation_size = _count(10_000, 1, 10_000, "Trajectories to validate on; at most a tenth.")
    drop_rates = Numbers((0.0, 0.2, 0.4, 0.6), doc="Each pair drops states at one of these rates.")
    noise_rates = Numbers((0.0, 0.2, 0.4, 0.6), doc="Each pair moves states at one of these rates.")
    noise = price(0.3, "The deviation of a moved state, in cell widths.", 100)

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        for name in ("drop_rates", "noise_rates"):
            if not (rates := getattr(self, name)) or not all(0 <= rate <= 1 for rate in rates):
                raise InputError(f"{name} must be one or more rates from 0 to 1, not {rates}.")


class T2VecOptions(Options):
    key = title = "t2vec"

    size = _count(256, 2, 1024, "Of the embedding, the cell vectors and the hidden states.")
    layers = _count(3, 1, 8, "Of the encoder and the decoder.")
    bidirectional = param.Boolean(False, doc="Half of the encoder reads the trajectory backwards.")
    merge_repeats = param.Boolean(False, doc="Count a stay in one cell as one step.")
    cells = _count(50_000, 2, 200_000, "The most cells in the vocabulary.")
    least_hits = _count(50, 1, 10**6, "The states that a cell needs.")
    cell_size = price(
        None,
        "The side of a grid's cells: metres for GPS tracks, else in the states' units. By default "
        "GPS tracks get the finest grid from 100 m that covers them, and other data k-means cells.",
        allow_None=True,
        inclusive_bounds=(False, True),
    )
    loss: Any = param.Selector(
        default="sampled",
        objects=["sampled", "spatial", "likelihood"],
        doc="The paper's L3 (spatial weights, sampled), L2 (spatial weights) or L1.",
    )
    neighbors = _count(20, 1, 100, "The nearest cells that share a target's weight.")
    noise_cells = _count(500, 1, 10_000, "The random cells of the sampled loss.")
    pretraining = _count(40, 0, 10_000, "Rounds of skip-gram training for the cell vectors.")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if self.bidirectional and self.size % 2:
            raise InputError(f"A bidirectional encoder needs an even size, not {self.size}.")


class TrjSROptions(Options):
    key, title = "trjsr", "TrjSR"

    batch_size = param.Integer(32)
    learning_rate = param.Number(0.0001)
    noise = param.Number(0.5)

    width = _count(162, 8, 512, "Of the image, in pixels. A cell takes 2 × 2.")
    height = _count(128, 8, 512, "Of the image, in pixels.")
    span = _count(256, 2, 256, "The image shrinks until a typical trajectory spans so many cells.")
    channels = _count(16, 1, 64, "Of the super-resolution network.")
    blocks = _count(3, 1, 16, "Residual blocks.")


KINDS: dict[str, type[Options]] = registry(T2VecOptions, TrjSROptions)
