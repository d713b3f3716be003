"""`warplens report`: a comparison as one HTML file."""

from pathlib import Path
from typing import Annotated

import typer

from warplens.app import terminal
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
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Write plots, findings and the contract as one HTML file that works offline."""
    check_target(output, [".html", ".htm"], replace=force)
    runs, others = load_pair(file, file_b, reading)
    first, second, measure = named_pair(file, file_b, runs, others, (a, b), settings)
    from warplens.app.report.pair import pair_report  # Panel takes a second to import.

    html = pair_report(first, second, measure, runs, others, code=[terminal.describe(measure)])
    with written_whole(output) as stream:
        stream.write(html.encode(errors="replace"))
    terminal.say(f"Wrote {output}.")
