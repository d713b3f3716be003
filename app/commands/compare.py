"""`warplens compare`: how, where and when do these two differ?"""

import json
import math
from typing import Annotated

import typer

from warplens.analysis.mismatch.explanation import explain
from warplens.analysis.mismatch.standing import sample_background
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
from warplens.app.inputs import load_pair
from warplens.app.named_pair import IdOfA, IdOfB, named_pair
from warplens.errors import InputError

GATE_FAILED = 3  # 1 is an error in the input, and 2 one in the command line.


@with_flags(settings=measure_flags(), reading=reading_flags())
def compare(
    file: File,
    file_b: SecondFile = None,
    a: IdOfA = None,
    b: IdOfB = None,
    as_json: AsJson = False,
    fail_above: Annotated[
        float | None, typer.Option(help=f"Exit with {GATE_FAILED} if the value is above this.")
    ] = None,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compare two trajectories. Without --measure, flags adjust the recommended recipe."""
    if fail_above is not None and math.isnan(fail_above):
        raise InputError("--fail-above is NaN, which no value is above. Give a number.")
    runs, others = load_pair(file, file_b, reading)
    first, second, measure = named_pair(file, file_b, runs, others, (a, b), settings)
    found = explain(first, second, measure).ranked(sample_background(measure, runs, others))
    if as_json:
        print(json.dumps(terminal.as_record(found), indent=2))
    else:
        terminal.print_comparison(found, measure)
    if fail_above is not None and not found.result.value <= fail_above:  # NaN fails too.
        terminal.note(f"Failed: {measure.label} is {found.result.value!r}, above {fail_above!r}.")
        raise typer.Exit(GATE_FAILED)
