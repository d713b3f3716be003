"""Which measures an audit examines, set up for the data at hand, and what they are called."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from warplens.analysis.audit.baselines import (
    EndpointsBaseline,
    PointwiseBaseline,
    TimeAverageBaseline,
)
from warplens.analysis.audit.sample import Sample
from warplens.analysis.audit.tuning import Tuned
from warplens.data import LatentSpace, Trajectory
from warplens.declared import look_up
from warplens.errors import InputError
from warplens.measures import MEASURES, DTWMeasure, Measure
from warplens.measures.settings import to_settings
from warplens.measures.thresholded import ThresholdedMeasure
from warplens.metrics import LatentMetric
from warplens.names import distinct

Entry: TypeAlias = Measure | Tuned
MeasuresLike: TypeAlias = Mapping[str, Entry | str] | Iterable[Entry | str] | Entry | str | None

NAMES = {"recommended": DTWMeasure, "cosine_dtw": DTWMeasure} | MEASURES
_NORMALISED = {"recommended": "path_length", "pdtw": "path_length", "edr": "max_length"}
_LEAST_COSINE_DIMENSIONS = 3


def usual_names(runs: Sequence[Trajectory]) -> list[str]:
    has_directions = runs[0].dim >= _LEAST_COSINE_DIMENSIONS and all(
        run.valid_states.any(axis=1).all() for run in runs
    )
    cosine = ["cosine_dtw"] * has_directions
    return ["recommended", "dtw", *cosine, "discrete_frechet", "hausdorff", "lcss", "edr"]


def usual_metric(run: Trajectory) -> LatentMetric:
    return LatentMetric.from_space(run.space)


def plain_metric(run: Trajectory) -> LatentMetric:
    """The one that takes states as they are: Euclidean, unless they lie on a sphere."""
    space = run.space or LatentSpace()
    is_flat = space.off_the_sphere() == space
    return LatentMetric.from_space(replace(space, geometry="euclidean") if is_flat else space)


def named(name: str, run: Trajectory) -> Entry:
    """The measure of this name, in the local metric that suits the trajectory's space."""
    kind = look_up(NAMES, name, "measure")
    if name == "cosine_dtw":
        return kind(local_metric="cosine")
    metrics = [] if name == "dtw" else [usual_metric(run)]
    metric = next(filter(kind.accepts, metrics), plain_metric(run))
    normalised = {"normalize": _NORMALISED[name]} if name in _NORMALISED else {}
    measure = kind(local_metric=metric, **normalised)
    is_tuned = name == "recommended" or isinstance(measure, ThresholdedMeasure)
    return Tuned(measure) if is_tuned else measure


def as_entries(measures: Any) -> list[Entry | str] | Mapping[str, Entry | str]:
    """Checked, and fit to be read twice."""
    is_several = isinstance(measures, Iterable) and not isinstance(measures, str)
    given = (
        measures if isinstance(measures, Mapping) else list(measures if is_several else [measures])
    )
    for entry in given.values() if isinstance(given, Mapping) else given:
        if not isinstance(entry, Measure | Tuned | str):
            raise InputError(f"Expected a measure or its name, not {type(entry).__name__}.")
    return given


def lineup(measures: MeasuresLike, sample: Sample) -> dict[str, Entry]:
    """By name: those given, or else the usual ones."""
    first = sample.runs[0]
    given = as_entries(usual_names(sample.runs) if measures is None else measures)
    listed = given.values() if isinstance(given, Mapping) else given
    entries = [named(each, first) if isinstance(each, str) else each for each in listed]
    if not entries:
        raise InputError("There is no measure to audit. Give at least one.")
    names = list(given) if isinstance(given, Mapping) else [name_of(e, first) for e in entries]
    taken = list(baselines(sample))
    return dict(zip(distinct([*taken, *map(str, names)])[len(taken) :], entries, strict=True))


def baselines(sample: Sample) -> dict[str, Entry]:
    plain = plain_metric(sample.runs[0])
    naive = (
        PointwiseBaseline(local_metric=plain, moments=sample.median_steps),
        TimeAverageBaseline(local_metric=plain),
        EndpointsBaseline(local_metric=plain),
    )
    return {each.title: each for each in naive}


def beside_own(
    own: Sequence[Measure], others: Sequence[Entry], run: Trajectory
) -> dict[str, Entry]:
    """By name, with a user's own configurations first and marked as theirs."""
    names = [*(f"Your {each.label}" for each in own), *(name_of(each, run) for each in others)]
    return dict(zip(distinct(names), [*own, *others], strict=True))


def identity(measure: Measure) -> tuple[Any, ...]:
    """Equal for two measures of one configuration, whatever they were fitted on."""
    return measure.label, *to_settings(measure).items()


def name_of(entry: Entry, run: Trajectory) -> str:
    """The number's name, with the local metric unless that is the usual one."""
    measure = entry.measure if isinstance(entry, Tuned) else entry
    metric = measure.local_metric
    is_usual = metric.key == usual_metric(run).key or measure.aggregation == "embedding"
    is_usual &= measure.title != PointwiseBaseline.title
    return measure.label if is_usual else f"{measure.label} ({metric.title})"
