"""`warplens matrix`: all distances."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import (
    File,
    Flags,
    Force,
    Scheduler,
    SecondFile,
    Threads,
    measure_flags,
    reading_flags,
    with_flags,
)
from warplens.app.inputs import collection_measure, load_pair
from warplens.app.overrides import OPTIONS
from warplens.data import Collection
from warplens.data.trajectory import described
from warplens.io import open_shards, writing
from warplens.io.matrices import SUFFIXES, write_csv, write_matrix
from warplens.names import as_flag
from warplens.runtime import core_count
from warplens.scheduling import connected, cores_of
from warplens.search import MatrixJob

_OUTPUT_HELP = "A .csv or .npy file, or a .zarr folder, which resumes. Default: print CSV."
_SHARDS_HELP = "Read a folder one file at a time, or a 3-D .npy in slices. It needs a .zarr output."


@with_flags(settings=measure_flags(), reading=reading_flags())
def matrix(
    file: File,
    file_b: SecondFile = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=_OUTPUT_HELP)] = None,
    force: Force = False,
    threads: Threads = None,
    scheduler: Scheduler = None,
    shards: Annotated[bool, typer.Option("--shards", help=_SHARDS_HELP)] = False,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only check and estimate.")] = False,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compute all distances. Without --measure: the recommended recipe, with no window."""
    in_blocks = output is not None and output.suffix.lower() == ".zarr"
    if output is not None and not in_blocks:
        writing.check_target(output, (*SUFFIXES, ".zarr"), replace=force)
    if shards and not (in_blocks or estimate):
        raise wl.InputError("--shards writes block by block. Add -o NAME.zarr.")

    with connected(scheduler) as client:
        read = _in_shards if shards else _whole
        measure, runs, others = read(file, file_b, settings, reading)
        if in_blocks or estimate:
            job = MatrixJob(measure, runs, others)
            cores = cores_of(client) if client else threads or core_count()
            terminal.note(job.estimate.sentence(cores or 1))
            if output is not None and not estimate:
                with terminal.progress():
                    job.run(output, client=client, threads=threads, restart=force)
            return
        with terminal.progress():
            distances = measure.pairwise(runs, others, threads=threads, client=client)
    if output is None:
        write_csv(sys.stdout, distances, runs.ids, (others or runs).ids)
    else:
        write_matrix(output, distances, runs.ids, (others or runs).ids)


def _whole(
    file: str, file_b: str | None, settings: Flags, reading: Flags
) -> tuple[wl.Measure, Any, Any]:
    runs, others = load_pair(file, file_b, reading)
    return collection_measure(settings, runs, others), runs, others


def _in_shards(
    file: str, file_b: str | None, settings: Flags, reading: Flags
) -> tuple[wl.Measure, Any, Any]:
    for name in reading.keys() - OPTIONS:
        raise wl.InputError(f"{as_flag(name)} needs whole files. Leave out --shards.")
    sides = [open_shards(each, **reading) for each in (file, file_b) if each is not None]
    sample = [run for side in sides for run in side.sample()]
    terminal.note(f"Loaded {len(sample):,} trajectories from all shards, to fit the measure on.")
    numbered = Collection(described(run, id=f"{run.id} ({k})") for k, run in enumerate(sample))
    return collection_measure(settings, numbered), sides[0], sides[1] if file_b else None
