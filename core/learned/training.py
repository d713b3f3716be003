"""From a collection to a learned measure, with validation, early stopping and checkpoints."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.checks import as_count
from warplens.data import CollectionLike, Trajectory, as_trajectories
from warplens.data.geography import is_geographic
from warplens.errors import InputError
from warplens.io.damage import damage_reported
from warplens.io.writing import check_target
from warplens.learned.backend import torch
from warplens.learned.cells import Cells, frame, vocabulary
from warplens.learned.files import SUFFIX, read_model, write_model
from warplens.learned.measures import LearnedMeasure, open_model
from warplens.learned.model import NETWORKS, Arrays, Model, fingerprints
from warplens.learned.options import Options, T2VecOptions, TrjSROptions
from warplens.learned.presets import options_for
from warplens.learned.region import Region
from warplens.learned.trainer import Trainer, training_device
from warplens.progress import stage

Report = Callable[[dict[str, Any]], None]
_LEAST_TRAJECTORIES = 4
_SEEDS = 2**32


def train(
    runs: CollectionLike,
    measure: str = "t2vec",
    *,
    preset: str = "cpu",
    seed: int = 0,
    hold_out: int = 0,
    checkpoint: str | os.PathLike[str] | None = None,
    device: str | None = None,
    report: Report | None = None,
    **options: Any,
) -> LearnedMeasure:
    """Train t2vec or TrjSR, which need no labels. The weights that validated best are kept.

    Args:
        preset: "quick", "cpu" or "paper". `options` change its values.
        hold_out: So many trajectories, drawn at random, stay unseen for a later test.
        checkpoint: A .safetensors file, written at each validation. If it exists, training goes
            on from it, and ends exactly as it would have without the break.
        device: Such as "cpu" or "cuda:1". By default the GPU, if there is one.
        report: Takes each validation's `step`, `loss` and `mean_rank`.
    """
    chosen, where = options_for(measure, preset, **options), training_device(device)
    path = None if checkpoint is None else Path(checkpoint)
    if path:
        check_target(path, [SUFFIX], replace=True)
    members = as_trajectories(runs)
    parts = _split(members, chosen, hold_out, seed)
    region = _region(members, chosen)
    training, validation = ([region.points(each) for each in part] for part in parts)
    record = {"seed": int(seed), "data": _identity(members, region), "hold_out": int(hold_out)}
    record |= {"training": len(training), "validation": len(validation)}

    model, state = _resumed(path, chosen, record) if path and path.exists() else (None, {})
    cells = model.cells if model else _cells(training, chosen, region, seed)
    with torch.random.fork_rng(devices=[]), torch.device("cpu"):
        torch.default_generator.manual_seed(seed)
        network = NETWORKS[chosen.key](chosen, cells)
        if model is None:
            network.pretrain(np.random.default_rng(seed))
    trainer = Trainer(network, training, validation, seed, where)
    if model:
        with damage_reported("a checkpoint", f"Delete {path} to start again"):
            trainer.restore(state)
    else:
        seen = np.unique(fingerprints([*parts[0], *parts[1]]))
        model = Model(chosen, region, cells, {}, seen, record | {"history": []})
    return open_model(_trained(model, trainer, path, report))


def _trained(model: Model, trainer: Trainer, path: Path | None, report: Report | None) -> Model:
    options, history = model.options, list(model.record["history"])
    step = history[-1]["step"] if history else 0
    with stage(f"Training {options.title}", options.steps - step) as advance:
        while not history or (step < options.steps and _stale(history) < options.patience):
            stop = min(step + options.validate_every, options.steps) if history else 0
            for number in range(step, stop):
                trainer.step(number)
                advance(1)
            step, history = stop, [*history, {"step": stop} | trainer.validate()]
            if _stale(history) == 0:
                kept = {"kept_step": step}
                model = replace(model, weights=trainer.weights(), record={**model.record, **kept})
            model = replace(model, record={**model.record, "history": history})
            if path:
                write_model(path, model, trainer.state())
            if report:
                report(dict(history[-1]))
    return model


def _stale(history: list[dict[str, Any]]) -> int:
    """The number of validations since the best one."""
    return len(history) - 1 - int(np.argmin([entry["loss"] for entry in history]))


def _split(
    members: Sequence[Trajectory], options: Options, hold_out: int, seed: int
) -> tuple[list[Trajectory], list[Trajectory]]:
    """For training, and for validation."""
    as_count("hold_out", hold_out, 0)
    as_count("seed", seed, 0)
    if seed >= _SEEDS:
        raise InputError(f"seed must be below {_SEEDS:,}.")
    if (count := len(members) - hold_out) < _LEAST_TRAJECTORIES:
        raise InputError(
            f"Training needs at least {_LEAST_TRAJECTORIES} trajectories, and does well from a few "
            f"thousand. There are {len(members):,}, of which {hold_out:,} are to be held out."
        )
    drawn = [members[k] for k in np.random.default_rng(seed).permutation(len(members))[hold_out:]]
    checked = min(options.validation_size, max(2, count // 10))
    return drawn[checked:], drawn[:checked]


def _region(members: Sequence[Trajectory], options: Options) -> Region:
    if isinstance(options, TrjSROptions) and members[0].dim != 2:
        raise InputError(
            f"TrjSR draws trajectories of 2 dimensions, and these have {members[0].dim}. Use t2vec."
        )
    return Region.of(members, isinstance(options, T2VecOptions) and options.cell_size is None)


def _cells(training: list[Floats], options: Options, region: Region, seed: int) -> Cells:
    if isinstance(options, T2VecOptions):
        return vocabulary(np.concatenate(training), options, is_geographic(region.origin), seed)
    assert isinstance(options, TrjSROptions)
    return frame(training, options)


def _identity(members: Sequence[Trajectory], region: Region) -> str:
    declared = repr((region.origin.space, region.origin.columns)).encode()
    return hashlib.sha256(declared + fingerprints(members).tobytes()).hexdigest()


def _resumed(path: Path, options: Options, record: dict[str, Any]) -> tuple[Model, Arrays]:
    model, state = read_model(path)
    if not state:
        raise InputError(f"{path} is a finished model, not a checkpoint. Name another file.")
    then = {"measure": model.options.key, **model.options.values(), **model.record}
    for name, now in {"measure": options.key, **options.values(), **record}.items():
        if then.get(name) != now:
            was = "other data" if name == "data" else f"{name}={then.get(name)!r}, not {now!r}"
            raise InputError(
                f"{path} was trained with {was}. Go on as it began, or delete it to start again."
            )
    return replace(model, path=None), state
