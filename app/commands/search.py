"""`warplens search`: what is like this?"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import (
    AsJson,
    File,
    Flags,
    Scheduler,
    Threads,
    measure_flags,
    reading_flags,
    with_flags,
)
from warplens.app.inputs import collection_measure, load_pair, pick
from warplens.data.selection import take_steps
from warplens.io.writing import write_rows
from warplens.scheduling import connected
from warplens.search import Index
from warplens.search.index import Neighbors

Record = dict[str, Any]
_USUAL_COUNT = 5


def _option(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, show_default=False, **more)


@with_flags(settings=measure_flags(), reading=reading_flags())
def search(
    file: File,
    queries: Annotated[str | None, typer.Argument(help="Queries. Default: the same file.")] = None,
    query: Annotated[list[str] | None, _option("An id or position. Default: all.")] = None,
    k: Annotated[int | None, _option("How many. Default: 5.", "-k", "--k", min=1)] = None,
    within: Annotated[float | None, _option("Only those at most this far away.")] = None,
    steps: Annotated[
        str | None, _option("Find this stretch of one query everywhere.", metavar="FIRST:LAST")
    ] = None,
    approximate: Annotated[
        bool, _option("Rerank a shortlist, and report the recall.", "--approximate")
    ] = False,
    coarse_model: Annotated[Path | None, _option("Take the shortlist from this model.")] = None,
    shortlist: Annotated[int | None, _option("Its length.", min=1)] = None,
    bound: Annotated[list[str] | None, _option("A lower bound. Default: those that pay.")] = None,
    as_json: AsJson = False,
    threads: Threads = None,
    scheduler: Scheduler = None,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Find nearest neighbours, or a segment wherever it occurs. It prints CSV."""
    runs, others = load_pair(file, queries, reading)
    asked = [pick(others or runs, each, "--query") for each in query or ()] or [*(others or runs)]
    measure = collection_measure(settings, runs, others)
    coarse = wl.open_model(coarse_model) if coarse_model else "resampled" if approximate else None

    facts: Record = {"measure": measure.describe()}
    with connected(scheduler) as client, terminal.progress():
        index = Index(runs, measure, bounds=bound, coarse=coarse, shortlist=shortlist)
        if steps is not None:
            if len(asked) != 1 or within is not None or coarse is not None:
                raise wl.InputError("--steps takes one --query, and no --within or shortlist.")
            records = _matches(index, asked[0], steps, k or _USUAL_COUNT)
        else:
            k = k or (_USUAL_COUNT if within is None else len(runs))
            where: Flags = {"threads": threads, "client": client}
            if others is None:  # A query from the file itself is not its own neighbour.
                places = {run: at for at, run in enumerate(runs)}
                where["members"] = [places[run] for run in asked]
            count = max(min(k, len(runs) - (others is None)), 1)
            found = index.search(asked if others else None, count, within, **where)
            records = list(_neighbours(found, asked, runs))
            facts |= {"pruned": found.pruned, "recall": found.recall}
    if steps is None:
        terminal.note(_method(found))
    if as_json:
        print(json.dumps({"results": records, **facts}, indent=2))
    else:
        header = records[0] if records else ["query", "rank", "id", "distance"]
        write_rows(sys.stdout, [header, *(record.values() for record in records)])


def _neighbours(
    found: Neighbors, asked: Sequence[wl.Trajectory], runs: wl.Collection
) -> Iterator[Record]:
    for query, indices, distances in zip(asked, found.indices, found.distances, strict=True):
        pairs = zip(indices.tolist(), distances.tolist(), strict=True)
        for rank, (at, distance) in enumerate(pairs, 1):
            yield {"query": query.id, "rank": rank, "id": runs[at].id, "distance": distance}


def _matches(index: Index, query: wl.Trajectory, steps: str, k: int) -> list[Record]:
    first, _, last = steps.partition(":")
    if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last) < len(query)):
        raise wl.InputError(
            f"--steps must be FIRST:LAST, from 0 to {len(query) - 1}, not {steps!r}."
        )
    segment = take_steps(query, np.arange(int(first), int(last) + 1))
    return [
        {"query": query.id, "rank": rank}
        | {name: getattr(match, name) for name in ("id", "first", "last", "distance")}
        for rank, match in enumerate(index.find_segment(segment, k), 1)
    ]


def _method(found: Neighbors) -> str:
    kind = "Exact" if found.recall is None else f"Approximate, with a recall of {found.recall:.1%}"
    shares = ", ".join(f"{name} {share:.1%}" for name, share in found.pruned.items())
    return f"{kind}. Ruled out without computing: {shares or 'none'}."
