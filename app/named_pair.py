"""The pair that `--a` and `--b` name, and the measure for it."""

from typing import Annotated

import typer

from warplens.app.flags import Flags
from warplens.app.inputs import fitted_measure, obvious_pair, pick
from warplens.data import Collection, Trajectory
from warplens.measures import Measure

IdOfA = Annotated[str | None, typer.Option(help="The id, or else position, of A.")]
IdOfB = Annotated[str | None, typer.Option(help="The id, or else position, of B.")]


def named_pair(
    file: str,
    file_b: str | None,
    runs: Collection,
    others: Collection | None,
    names: tuple[str | None, str | None],
    settings: Flags,
) -> tuple[Trajectory, Trajectory, Measure]:
    usual = obvious_pair(file, runs, others or (runs if file_b else None))
    a, b = (own if name is None else name for name, own in zip(names, usual, strict=True))
    first, second = pick(runs, a, "--a"), pick(others or runs, b, "--b")
    return first, second, fitted_measure(settings, first, second, runs, others)
