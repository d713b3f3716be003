"""`warplens matrix`: all distances."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from warplens.app import terminal
from warplens.app.flags import (
    File,
    Flags,
    Force,
    SecondFile,
    Threads,
    measure_flags,
    reading_flags,
    with_flags,
)
from warplens.app.inputs import collection_measure, load_pair
from warplens.io.matrices import check_target, write_csv, write_matrix


@with_flags(settings=measure_flags(), reading=reading_flags())
def matrix(
    file: File,
    file_b: SecondFile = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .npy file. Default: print CSV.")
    ] = None,
    force: Force = False,
    threads: Threads = None,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compute all distances. Without --measure: the recommended recipe, with no window."""
    if output is not None:
        check_target(output, replace=force)
    runs, others = load_pair(file, file_b, reading)
    measure = collection_measure(settings, runs, others)
    with terminal.progress():
        distances = measure.pairwise(runs, others, threads=threads)
    if output is None:
        write_csv(sys.stdout, distances, runs.ids, (others or runs).ids)
    else:
        write_matrix(output, distances, runs.ids, (others or runs).ids)
