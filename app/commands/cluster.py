"""`warplens cluster`: clusters, the review queue, or corridors."""

import json
from collections.abc import Iterator
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import param
import typer

from warplens.analysis import clusters, corridors
from warplens.analysis.clusters.clustering import SAMPLE
from warplens.analysis.clusters.methods import LINKAGES, METHODS
from warplens.analysis.corridors.settings import CorridorSettings
from warplens.analysis.summary import quantity
from warplens.app import terminal
from warplens.app.flags import (
    AsJson,
    File,
    Flags,
    Force,
    flag,
    measure_flags,
    reading_flags,
    with_flags,
)
from warplens.app.inputs import collection_measure, load_pair
from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.writing import check_target
from warplens.measures.settings import parse_value
from warplens.names import as_flag, counted

Found = clusters.Clustering | clusters.Review | corridors.Corridors

_MOST_LISTED = 30
_TRACLUS = "traclus"
_METHOD_HELP = f"One of: {', '.join(METHODS)}; or {_TRACLUS}, for corridors. Default: hierarchical."
_OUTPUT_HELP = "A .csv or .json file; for corridors of GPS tracks, also .geojson."


def _cluster_flags() -> list[Parameter]:
    return [
        flag(name, kind, text, "Clusters")
        for name, kind, text in (
            ("n_clusters", int, "Default: the number with the best silhouette."),
            ("linkage", str, f"For hierarchical. One of: {', '.join(LINKAGES)}."),
            ("min_cluster_size", int, "For hdbscan, counted in the sample."),
            ("sample", int, f"Cluster so many, and assign the rest. Default: {SAMPLE}."),
        )
    ]


def _review_flags() -> list[Parameter]:
    return [
        flag(name, kind, text, "With --review")
        for name, kind, text in (
            ("keep", list[str], "An id in the queue that is not to be dropped."),
            (
                "outlier_ratio",
                float,
                "How many times more isolated than its neighbours one must be.",
            ),
            ("duplicate_distance", float, "The largest distance between duplicates."),
        )
    ]


def _corridor_flags() -> list[Parameter]:
    kinds: dict[type, type] = {param.Boolean: bool, param.Integer: int, param.Number: float}
    panel = "With --method traclus, beside --epsilon and --local-metric"
    own = CorridorSettings.parameters().items()
    return [flag(name, kinds[type(p)], p.doc, panel) for name, p in own if name != "epsilon"]


@with_flags(
    for_clusters=_cluster_flags(),
    for_review=_review_flags(),
    for_corridors=_corridor_flags(),
    settings=measure_flags(),
    reading=reading_flags(pair=False),
)
def cluster(
    file: File,
    method: Annotated[str | None, typer.Option(help=_METHOD_HELP, show_default=False)] = None,
    review: Annotated[
        bool, typer.Option("--review", help="List outliers and near-duplicates instead.")
    ] = False,
    as_json: AsJson = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=_OUTPUT_HELP)] = None,
    force: Force = False,
    *,
    for_clusters: Flags,
    for_review: Flags,
    for_corridors: Flags,
    settings: Flags,
    reading: Flags,
) -> None:
    """Find clusters, outliers and near-duplicates, or the corridors that trajectories share."""
    if method not in (None, _TRACLUS, *METHODS):
        raise InputError(f"There is no method {method!r}. {_METHOD_HELP}")
    is_traclus = method == _TRACLUS
    if review:
        _refuse("--review", {"method": method}, for_clusters, for_corridors)
    elif is_traclus:
        for_corridors |= {k: settings.pop(k) for k in ("epsilon", "local_metric") if k in settings}
        _refuse("--method traclus", for_clusters, for_review, settings)
    else:
        _refuse("clustering, without --review or --method traclus", for_review, for_corridors)
    if output is not None:
        kind = corridors.Corridors if is_traclus else clusters.Review
        check_target(output, kind.suffixes, replace=force)

    runs, _ = load_pair(file, None, reading)
    found: Found
    if is_traclus:
        found, lines = _corridors(runs, for_corridors)
    else:
        measure = collection_measure(settings, runs)
        with terminal.progress():
            if review:
                spared = for_review.pop("keep", [])
                clusters.Review(runs.ids, []).keeping(
                    *spared
                )  # Refuses a wrong id before the work.
                found = clusters.review(runs, measure, **for_review).keeping(*spared)
                lines = list(_queue_lines(found))
            else:
                found = clusters.cluster(runs, measure, method or "hierarchical", **for_clusters)
                lines = list(_cluster_lines(found))
        for note in found.notes:
            terminal.note(note)

    if output is not None:
        found.save(output, force=force)
        terminal.note(f"Wrote {output}.")
    if as_json:
        print(json.dumps(found.record(), indent=2))
        return
    more = [f"… and {len(lines) - _MOST_LISTED:,} more: see --json or -o."]
    for line in found.sentence, *lines[:_MOST_LISTED], *more * (len(lines) > _MOST_LISTED):
        terminal.say(line)


def _refuse(task: str, *groups: Flags) -> None:
    for name in (name for group in groups for name, value in group.items() if value is not None):
        raise InputError(f"{as_flag(name)} has no meaning for {task}. Leave it out.")


def _corridors(runs: Collection, given: dict[str, Any]) -> tuple[Found, list[str]]:
    if "epsilon" in given:
        given["epsilon"] = parse_value(CorridorSettings.parameters()["epsilon"], given["epsilon"])
    with terminal.progress():
        found = corridors.traclus(runs, **given)
    used = ((name, getattr(found.settings, name)) for name in CorridorSettings.from_data)
    words = [f"{as_flag(name)}={value!r}" for name, value in used if value is not None]
    terminal.note(f"TRACLUS{f', in {found.unit}' * bool(found.unit)}: {' '.join(words)}")
    return found, [
        f"{number:>4}  {counted(len(own.ids), 'trajectory')}, "
        f"{counted(len(own.segments), 'segment')}, {quantity(own.length, found.unit)} long"
        for number, own in enumerate(found.clusters)
    ]


def _cluster_lines(found: clusters.Clustering) -> Iterator[str]:
    if found.silhouette is not None:
        yield f"Silhouette: {found.silhouette:.3f}"
    for number, (size, exemplar) in enumerate(zip(found.sizes, found.exemplars, strict=True)):
        yield f"{number:>4}  {counted(size, 'trajectory')}, like {found.ids[exemplar]}"


def _queue_lines(found: clusters.Review) -> Iterator[str]:
    for each in found.queue:
        decision = "keep" if each.id in found.spared else "drop"
        yield f"{decision}  {each.kind:<9}  {each.id}: {each.reason}"
