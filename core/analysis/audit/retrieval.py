"""Finding trajectories of the same label."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from warplens.analysis.audit.intervals import Estimate, mean_of
from warplens.analysis.audit.sample import Sample
from warplens.analysis.audit.work import TIE, Record
from warplens.arrays import Floats, Ints

RECALL_AT = (1, 5, 10)


@dataclass(frozen=True)
class Retrieval(Record):
    """Each query ranks all trajectories outside its own group.

    Attributes:
        correct: How many queries have their own label as their nearest; the first wins a tie.
        recall: By k, the share of queries that have their label among their k nearest.
    """

    correct: int
    queries: int
    accuracy: Estimate
    recall: Mapping[int, Estimate]
    mean_average_precision: Estimate


def query_scores(distances: Floats, sample: Sample) -> tuple[Ints, Floats]:
    """For each query: the rank, from 1, of its first relevant one, and its average precision."""
    rows = np.where(sample.may_match, distances, np.inf)[sample.queries]
    order = np.argsort(rows, axis=1)
    ranked = np.take_along_axis(rows, order, axis=1)
    # Distances that differ only by rounding share a level, within which the first index leads.
    rises = ranked[:, 1:] > ranked[:, :-1] + TIE * np.abs(ranked[:, :-1])
    levels = np.pad(rises.cumsum(axis=1), ((0, 0), (1, 0)))
    order = np.sort(levels * rows.shape[1] + order, axis=1) % rows.shape[1]
    hits = np.take_along_axis(sample.is_relevant[sample.queries], order, axis=1)

    # Precision is read at the end of each level, so that it does not depend on the order within.
    ends = np.where(np.pad(rises, ((0, 0), (0, 1))), np.arange(rows.shape[1]), rows.shape[1] - 1)
    ends = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    precision = np.take_along_axis(hits.cumsum(axis=1), ends, axis=1) / (ends + 1)
    return hits.argmax(axis=1) + 1, (precision * hits).sum(axis=1) / hits.sum(axis=1)


def retrieval(ranks: Ints, precisions: Floats, sample: Sample) -> Retrieval:
    recall = {k: mean_of(ranks <= k, sample.queries, sample) for k in RECALL_AT}
    average = mean_of(precisions, sample.queries, sample)
    return Retrieval(int(np.sum(ranks == 1)), len(ranks), recall[1], recall, average)


def chance(sample: Sample) -> float:
    """The accuracy of picking a neighbour at random."""
    relevant, allowed = (each[sample.queries] for each in (sample.is_relevant, sample.may_match))
    return float(np.mean(relevant.sum(axis=1) / allowed.sum(axis=1)))
