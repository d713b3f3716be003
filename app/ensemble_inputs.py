"""From the flags of a command line to a study of an ensemble."""

from typing import Annotated, Any

import typer

from warplens.analysis.ensembles import groups
from warplens.analysis.ensembles.comparison import METHODS, STATISTICS, TAIL, compared
from warplens.analysis.ensembles.distances import Distances
from warplens.analysis.ensembles.study import EnsembleStudy, studied
from warplens.app import terminal
from warplens.app.flags import Flags
from warplens.app.inputs import fitted_measure, pick
from warplens.data import Collection
from warplens.errors import InputError
from warplens.measures.recipe import have_one_size
from warplens.names import listed

Method = Annotated[
    str | None, typer.Option(help=f"One of: {', '.join(METHODS)}. Default: the first.")
]
Weights = Annotated[
    str | None,
    typer.Option(help="A field of the file, `equal`, or a number for each of B's particles."),
]
MatchBy = Annotated[
    str | None,
    typer.Option(help="Declares which particles correspond: `order`, or a field of the file."),
]


def study_from_flags(
    runs: Collection,
    others: Collection | None,
    a: str | None,
    b: str | None,
    settings: Flags,
    method: str | None,
    weights: str | None,
    match_by: str | None,
    tail: float = TAIL,
    threads: int | None = None,
    client: Any = None,
    statistic: str = "tail_mean",
) -> EnsembleStudy:
    """Of several episodes that the flags leave open, the one with the highest `statistic`."""
    method, particles = method or "pairwise", others or runs
    named = _groups(runs, others, a, b)
    pairs = [groups.ensembles_of(runs, a, particles, b, weights, match_by) for a, b in named]
    is_even = have_one_size(run for pair in pairs for side in pair for run in side)
    measure = fitted_measure(
        settings, pairs[0][0][0], pairs[0][1][0], runs, others, windowed=is_even
    )
    distances = Distances(measure, threads, client)
    terminal.note(terminal.describe(distances.measure))
    chosen = 0
    if len(pairs) > 1:
        values = [compared(*pair, distances, method, tail).statistic(statistic) for pair in pairs]
        chosen = values.index(max(values))
        terminal.note(
            f"Of {len(pairs):,} episodes, {named[chosen][0]} has the highest "
            f"{STATISTICS[statistic]}. Name another with --a."
        )
    x, y = pairs[chosen]
    if len(y) == 1 < len(x) and distances.measure.is_symmetric:
        terminal.note("The one trajectory is taken as A, and the particles as B.")
        x, y = y, x
    return studied(x, y, distances, method, tail)


def is_several(runs: Collection, name: str | None) -> bool:
    """Whether a flag names a group, and not an id or a position."""
    if name is None or name in runs or name.isdecimal():
        return False
    return any(groups.holds(name, run) for run in runs)


def _by_position(runs: Collection, name: str | None) -> str | None:
    """A number that is no id and names no group is a position, as in `warplens compare`."""
    if name is None or not name.isdecimal() or any(groups.holds(name, run) for run in runs):
        return name
    return pick(runs, name, "--a").id


def _groups(
    runs: Collection, others: Collection | None, a: str | None, b: str | None
) -> list[tuple[str, str]]:
    episodes = groups.episodes(runs, others or runs)
    a, b = _by_position(runs, a), _by_position(others or runs, b)
    if a is None:
        fitting = [(id, group) for id, group in episodes.items() if b in (None, group, group[:-2])]
        if fitting:
            return fitting
        if others is None:
            raise InputError(
                "Name what the particles are compared with, as in "
                f"--a={runs.ids[0]!r}: an id, or a group such as {listed(groups.offered(runs), 4)}."
            )
    return [(a or groups.EVERYTHING, b or episodes.get(a or "", groups.EVERYTHING))]
