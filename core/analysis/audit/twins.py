"""The protocol of t2vec and TrjSR: can a measure find a trip's other half? It needs no labels."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from warplens.analysis.audit.corruption import distorted, downsampled
from warplens.analysis.audit.work import TIE, Record, one_step
from warplens.arrays import Bools, Floats, Ints
from warplens.checks import as_count, as_number
from warplens.data import CollectionLike, Trajectory, as_trajectories
from warplens.data.geography import is_geographic
from warplens.data.selection import take_steps
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.checks import check_measure
from warplens.measures.embedding import EmbeddingMeasure
from warplens.names import counted, distinct
from warplens.progress import stage

RATES = (0.2, 0.4, 0.6)
_GPS_NOISE = 30.0  # Metres.
_NOISE_SHARE = 0.1  # Of each dimension's standard deviation.
_BLOCK_ENTRIES = 2**26


@dataclass(frozen=True)
class TwinRank(Record):
    """One measure under one condition.

    Attributes:
        mean_rank: Of the twin, from 1, with ties counted against it.
        standard_error: Of that mean, over the queries.
        first: The share of queries whose twin is strictly the nearest.
        seconds, cpu_seconds: For one query against the largest database, with any embedding of
            that database shared among the queries. NaN for the smaller databases.
    """

    measure: str
    database: int
    downsampling: float
    distortion: float
    mean_rank: float
    standard_error: float
    first: float
    seconds: float
    cpu_seconds: float

    @property
    def condition(self) -> str:
        if self.downsampling:
            return f"{self.downsampling:.0%} dropped"
        return f"{self.distortion:.0%} distorted" if self.distortion else f"among {self.database:,}"


@dataclass(frozen=True)
class TwinStudy(Record):
    """Every measure under every condition, on one split.

    Attributes:
        noise: The deviation of a distorted state, in words.
        trained_on, too_short: How many trajectories were left out for each reason.
        refused: Why each measure that has no ranks could not compare the halves.
    """

    sentence: str
    ranks: tuple[TwinRank, ...]
    queries: int
    database: int
    noise: str
    trained_on: int
    too_short: int
    refused: Mapping[str, str]
    seed: int

    def table(self) -> dict[str, dict[str, float]]:
        """The mean rank by measure, then by condition."""
        rows: dict[str, dict[str, float]] = {}
        for rank in self.ranks:
            rows.setdefault(rank.measure, {})[rank.condition] = rank.mean_rank
        return rows


def twin_ranks(
    runs: CollectionLike,
    measures: Mapping[str, Measure] | Iterable[Measure] | Measure,
    *,
    queries: int = 100,
    sizes: Iterable[int] | None = None,
    downsampling: Iterable[float] = RATES,
    distortion: Iterable[float] = RATES,
    noise: float | None = None,
    least_steps: int = 4,
    seed: int = 0,
) -> TwinStudy:
    """Split trajectories into odd and even steps, and rank each odd half's twin among the even.

    Trajectories that any of the measures was trained on are left out for all of them.

    Args:
        measures: They are fitted on the clean database.
        sizes: Of the database; the smaller ones cost nothing. By default the largest is up to ten
            times the queries.
        downsampling, distortion: The rates to try, each on both sides at the largest size. The
            split, and the data at a rate, do not depend on which other rates are tried.
        noise: The deviation of a distorted state in each dimension: metres for GPS tracks (30 by
            default), else in the states' units (by default a tenth of the dimension's own).
        least_steps: Shorter trajectories are left out.
    """
    listed = _as_list(measures.values() if isinstance(measures, Mapping) else measures)
    for each in listed:
        check_measure(each)
    if not isinstance(measures, Mapping):
        measures = dict(zip(distinct(each.label for each in listed), listed, strict=True))
    conditions = [(0.0, 0.0), *((r, 0.0) for r in _rates(downsampling))]
    conditions += [(0.0, r) for r in _rates(distortion)]
    for name, count, least in ("queries", queries, 1), ("least_steps", least_steps, 2):
        as_count(name, count, least)
    as_count("seed", seed, 0)

    given = as_trajectories(runs)
    unseen = list(compress(given, is_unseen(given, measures.values())))
    usable = [each for each in unseen if len(each.steps) >= least_steps]
    left_out = len(given) - len(unseen), len(unseen) - len(usable)
    sizes = _sizes(sizes, queries, len(usable), left_out)
    drawn = [usable[k] for k in np.random.default_rng(seed).permutation(len(usable))[: sizes[-1]]]
    odd = [take_steps(each, each.steps[::2]) for each in drawn[: min(queries, sizes[0])]]
    even = [take_steps(each, each.steps[1::2]) for each in drawn]
    deviation, noise_words = _noise(noise, even)
    halves = [_corrupted(odd, even, *rates, deviation, seed) for rates in conditions]

    ranks: list[TwinRank] = []
    refused = {}
    with stage("Ranking twins", len(measures) * len(conditions)) as advance:
        for name, measure in measures.items():
            try:
                fitted, own = measure.fit(even), []
                fitted.pairwise(odd[:2], even[:16])  # Compiling is no part of a query's time.
                for rates, sides in zip(conditions, halves, strict=True):
                    with one_step(advance):
                        own += _ranks(
                            name, fitted, *sides, sizes[-1:] if any(rates) else sizes, rates
                        )
                ranks += own
            except InputError as error:
                refused[name] = str(error)
    if not ranks:
        raise InputError(next(iter(refused.values()), "Give at least one measure."))
    sentence = _sentence(ranks, len(even))
    return TwinStudy(
        sentence, tuple(ranks), len(odd), len(even), noise_words, *left_out, refused, seed
    )


def is_unseen(runs: Sequence[Trajectory], measures: Iterable[object]) -> Bools:
    """For each trajectory, whether none of the measures was trained on it."""
    seen = np.zeros(len(runs), np.bool_)
    for measure in measures:
        if isinstance(measure, EmbeddingMeasure):
            seen |= measure.has_seen(runs)
    return ~seen


def ranks_of_twins(distances: Floats, twins: Ints, sizes: Sequence[int]) -> Ints:
    """For each size and row: how many of the first columns are no farther than its twin."""
    own = distances[np.arange(len(distances)), twins, np.newaxis]
    as_near = distances <= own + TIE * np.abs(own)
    return np.array([as_near[:, :size].sum(axis=1) for size in sizes])


def _ranks(
    name: str,
    measure: Measure,
    odd: list[Trajectory],
    even: list[Trajectory],
    sizes: list[int],
    rates: tuple[float, float],
) -> list[TwinRank]:
    started = np.array([time.perf_counter(), time.process_time()])
    blocks = np.array_split(np.arange(len(odd)), math.ceil(len(odd) * len(even) / _BLOCK_ENTRIES))
    found = np.hstack(
        [ranks_of_twins(measure.pairwise([odd[k] for k in b], even), b, sizes) for b in blocks]
    )
    took = (np.array([time.perf_counter(), time.process_time()]) - started) / len(odd)
    return [
        TwinRank(
            name,
            size,
            *rates,
            float(ranks.mean()),
            float(ranks.std() / math.sqrt(len(odd) - 1)) if len(odd) > 1 else math.nan,
            float(np.mean(ranks == 1)),
            *(took.tolist() if size == len(even) else (math.nan, math.nan)),
        )
        for size, ranks in zip(sizes, found, strict=True)
    ]


def _corrupted(
    odd: list[Trajectory],
    even: list[Trajectory],
    dropped: float,
    moved: float,
    noise: float | Floats,
    seed: int,
) -> tuple[list[Trajectory], list[Trajectory]]:
    rng = np.random.default_rng([seed, round(dropped * 1e6), round(moved * 1e6)])
    both = [*odd, *even]
    if dropped:
        both = [downsampled(each, dropped, rng) for each in both]
    if moved:
        both = [distorted(each, moved, noise, rng) for each in both]
    return both[: len(odd)], both[len(odd) :]


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _rates(given: Iterable[float]) -> list[float]:
    return sorted({as_number("Each rate", rate, 0, 1) for rate in _as_list(given)} - {0.0})


def _sizes(
    given: Iterable[int] | None, queries: int, usable: int, left_out: tuple[int, int]
) -> list[int]:
    if given is None:
        most = max(min(10 * queries, usable), 2)
        given = [size for size in (most // 5, most // 2) if size >= queries] + [most]
    sizes = sorted(
        {as_count("Each size of the database", size, 2) for size in _as_list(given) or [0]}
    )
    if sizes[-1] > usable:
        raise InputError(
            f"A database of {sizes[-1]:,} needs as many trajectories, and there are {usable:,}; "
            "{:,} more were used in training and {:,} are too short. ".format(*left_out)
            + "Give more trajectories, or a smaller size."
        )
    return sizes


def _noise(given: float | None, runs: list[Trajectory]) -> tuple[float | Floats, str]:
    given = None if given is None else as_number("noise", given, 0)
    if is_geographic(runs[0]):
        return (metres := _GPS_NOISE if given is None else given), f"{metres:g} m"
    if given is not None:
        return given, f"{given:g} in each dimension"
    spread = np.concatenate([each.valid_states for each in runs]).std(axis=0)
    return _NOISE_SHARE * spread, f"{_NOISE_SHARE:g} of each dimension’s standard deviation"


def _sentence(ranks: list[TwinRank], database: int) -> str:
    worst: dict[str, float] = {}
    for rank in ranks:
        worst[rank.measure] = max(worst.get(rank.measure, 1.0), rank.mean_rank)
    least = min(worst.values())
    best = [name for name, rank in worst.items() if rank == least]
    who = f"{best[0]} does" if len(best) == 1 else f"{counted(len(best), 'measure')} do"
    return (
        f"At finding a trajectory’s other half among {database:,}, {who} best, with a mean rank of "
        f"at most {least:.2f} under every condition."
    )
