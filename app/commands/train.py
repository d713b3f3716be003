"""`warplens train`: a learned measure from unlabelled trajectories."""

import inspect
import json
from pathlib import Path
from typing import Annotated, Any

import param
import typer

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import AsJson, File, Flags, Force, flag, reading_flags, with_flags
from warplens.app.inputs import load_one
from warplens.io.writing import check_target
from warplens.learned.options import KINDS
from warplens.learned.presets import PRESETS, options_for
from warplens.measures.settings import parse_value

_DECLARED = {name: own for kind in KINDS.values() for name, own in kind.parameters().items()}


def _option_flags() -> list[inspect.Parameter]:
    flags = []
    for name, own in _DECLARED.items():
        owners = [kind.title for kind in KINDS.values() if name in kind.parameters()]
        choices = f" One of: {', '.join(own.objects)}." if isinstance(own, param.Selector) else ""
        kind = bool if isinstance(own, param.Boolean) else str
        flags.append(flag(name, kind, own.doc + choices, f"Options of {' and '.join(owners)}"))
    return flags


@with_flags(options=_option_flags(), reading=reading_flags(pair=False))
def train(
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .safetensors file.")],
    measure: Annotated[str, typer.Option(help=f"One of: {', '.join(KINDS)}.")] = "t2vec",
    preset: Annotated[str, typer.Option(help=f"One of: {', '.join(PRESETS)}.")] = "cpu",
    seed: int = 0,
    hold_out: Annotated[int, typer.Option(help="Trajectories to leave unseen, for a test.")] = 0,
    device: Annotated[str | None, typer.Option(help="Default: the GPU, if there is one.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on after a break.")] = False,
    force: Force = False,
    as_json: AsJson = False,
    *,
    options: Flags,
    reading: Flags,
) -> None:
    """Train t2vec or TrjSR, for use as --model. It needs PyTorch, and no labels."""
    check_target(output, [".safetensors"], replace=force)
    checkpoint = output.with_suffix(".checkpoint.safetensors")
    if checkpoint.exists() and not resume:
        raise wl.InputError(f"{checkpoint} exists. Pass --resume, or delete it to start again.")
    if resume and not checkpoint.exists():
        raise wl.InputError(f"There is no {checkpoint} to go on from. Leave out --resume.")
    options = {name: parse_value(_DECLARED[name], value) for name, value in options.items()}
    steps = options_for(measure, preset, **options).steps
    start = wl.train  # Without PyTorch this refuses, before a large file is read.

    def report(entry: dict[str, Any]) -> None:
        terminal.note(f"Step {entry['step']:,} of {steps:,}: {_scores(entry)}.")

    runs = load_one(file, reading)
    terminal.note(f"{file}: {' '.join(runs.reading)}")
    options |= {"preset": preset, "seed": seed, "hold_out": hold_out, "device": device}
    with terminal.progress():
        trained = start(runs, measure, checkpoint=checkpoint, report=report, **options)
    trained.save(output, force=force)
    checkpoint.unlink()

    record = trained.training
    if as_json:
        print(json.dumps({"model": str(output), "measure": measure, **record}, indent=2))
        return
    kept = next(entry for entry in record["history"] if entry["step"] == record["kept_step"])
    terminal.say(
        f"Trained {trained.title} on {record['training']:,} trajectories, and kept step "
        f"{kept['step']:,}: {_scores(kept)}."
    )
    terminal.say(f"Use it as --model {output}")


def _scores(entry: dict[str, Any]) -> str:
    return f"validation loss {entry['loss']:.4g}, twin's mean rank {entry['mean_rank']:.2f}"
