"""`warplens compare`: how, where and when do these two differ?"""

import json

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
from warplens.app.gate import FailAbove, enforce
from warplens.app.inputs import load_pair
from warplens.app.named_pair import IdOfA, IdOfB, named_pair


@with_flags(settings=measure_flags(), reading=reading_flags())
def compare(
    file: File,
    file_b: SecondFile = None,
    a: IdOfA = None,
    b: IdOfB = None,
    as_json: AsJson = False,
    fail_above: FailAbove = None,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compare two trajectories. Without --measure, flags adjust the recommended recipe."""
    runs, others = load_pair(file, file_b, reading)
    first, second, measure = named_pair(file, file_b, runs, others, (a, b), settings)
    found = explain(first, second, measure).ranked(sample_background(measure, runs, others))
    if as_json:
        print(json.dumps(terminal.as_record(found), indent=2))
    else:
        terminal.print_comparison(found, measure)
    enforce(fail_above, measure.label, found.result.value)
