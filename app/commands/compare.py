"""`warplens compare`: how, where and when do these two differ?"""

import json
from typing import Annotated

import typer

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import (
    AsJson,
    File,
    Flags,
    SecondFile,
    measure_flags,
    reading_flags,
    with_flags,
)
from warplens.app.inputs import fitted_measure, load_pair, obvious_pair, pick


@with_flags(settings=measure_flags(), reading=reading_flags())
def compare(
    file: File,
    file_b: SecondFile = None,
    a: Annotated[str | None, typer.Option(help="The id, or else position, of A.")] = None,
    b: Annotated[str | None, typer.Option(help="The id, or else position, of B.")] = None,
    as_json: AsJson = False,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compare two trajectories. Without --measure, flags adjust the recommended recipe."""
    runs, others = load_pair(file, file_b, reading)
    usual_a, usual_b = obvious_pair(file, runs, others or (runs if file_b else None))
    first = pick(runs, usual_a if a is None else a, "--a")
    second = pick(others or runs, usual_b if b is None else b, "--b")
    measure = fitted_measure(settings, wl.recommended(first, second), runs, others)
    result = measure.compare(first, second)
    if as_json:
        print(json.dumps(terminal.as_record(result), indent=2))
    else:
        terminal.print_comparison(result, measure)
