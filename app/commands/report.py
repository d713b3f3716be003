"""`warplens report`: a comparison as one HTML file."""

from pathlib import Path
from typing import Annotated

import typer

from warplens.app import terminal
from warplens.app.ensemble_inputs import MatchBy, Method, Weights, is_several, study_from_flags
from warplens.app.flags import (
    File,
    Flags,
    Force,
    SecondFile,
    measure_flags,
    reading_flags,
    with_flags,
)
from warplens.app.inputs import load_pair
from warplens.app.named_pair import IdOfA, IdOfB, named_pair
from warplens.io.writing import check_target, written_whole

_USUAL_NAME = Path("report.html")


@with_flags(settings=measure_flags(), reading=reading_flags())
def report(
    file: File,
    file_b: SecondFile = None,
    a: IdOfA = None,
    b: IdOfB = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="An .html file.")] = _USUAL_NAME,
    force: Force = False,
    method: Method = None,
    weights: Weights = None,
    match_by: MatchBy = None,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Write plots, findings and the contract as one HTML file that works offline.

    With --method, or a pattern or label:NAME for --a or --b, it is the report of an ensemble.
    """
    check_target(output, [".html", ".htm"], replace=force)
    runs, others = load_pair(file, file_b, reading)
    # Both are imported late, because Panel takes a second.
    if method or weights or match_by or is_several(runs, a) or is_several(others or runs, b):
        from warplens.app.report.ensemble import ensemble_report

        with terminal.progress():
            study = study_from_flags(runs, others, a, b, settings, method, weights, match_by)
            html = ensemble_report(study)
    else:
        first, second, measure = named_pair(file, file_b, runs, others, (a, b), settings)
        from warplens.app.report.pair import pair_report

        html = pair_report(first, second, measure, runs, others, code=[terminal.describe(measure)])
    with written_whole(output) as stream:
        stream.write(html.encode(errors="replace"))
    terminal.say(f"Wrote {output}.")
