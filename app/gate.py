"""`--fail-above`: an exit status for pipelines."""

import math
from typing import Annotated

import typer

from warplens.app import terminal

GATE_FAILED = 3  # 1 is an error in the input, and 2 one in the command line.


def _checked(limit: float | None) -> float | None:
    if limit is not None and math.isnan(limit):
        raise typer.BadParameter("no value is above NaN. Give a number.")
    return limit


FailAbove = Annotated[
    float | None,
    typer.Option(help=f"Exit with {GATE_FAILED} if the value is above this.", callback=_checked),
]


def enforce(limit: float | None, name: str, value: float) -> None:
    if limit is not None and not value <= limit:  # NaN fails too.
        terminal.note(f"Failed: {name} is {value!r}, and the limit is {limit!r}.")
        raise typer.Exit(GATE_FAILED)
