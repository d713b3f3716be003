"""A collection's clusters, with the table, the map and the matrix that show them."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from warplens.analysis.clusters.clustering import Clustering, Method, cluster_sample
from warplens.analysis.clusters.distances import nearest_among, sample_distances
from warplens.analysis.clusters.layout import lay_out
from warplens.analysis.clusters.methods import NOISE
from warplens.analysis.ordered_matrix import OrderedMatrix, Ordering
from warplens.app.catalogue import Column, Rows
from warplens.app.pages.explore_subject import Population
from warplens.app.plots.collection_map import Dots
from warplens.app.plots.style import CATEGORIES, GREY
from warplens.app.workload import check_affordable, refusing_if_slow
from warplens.arrays import Ints
from warplens.data import Collection

SAMPLE = 1000
COLORS = (GREY, *CATEGORIES)


@dataclass(frozen=True, eq=False)
class Found:
    """Unless it `is_whole`, those outside the sample are in no cluster yet."""

    clustering: Clustering
    is_whole: bool
    sentence: str
    layers: Ints
    rows: Rows
    dots: Dots
    matrix: OrderedMatrix


class Survey:
    """What stays when the method changes."""

    def __init__(self, population: Population) -> None:
        self._population, runs = population, list(population.runs)
        check_affordable(population.measure, runs, runs, math.comb(min(len(runs), SAMPLE), 2))
        self._distances = own = sample_distances(population.runs, population.measure, SAMPLE)
        self._layout = lay_out(own.matrix)
        self._nearest = lru_cache(1)(partial(nearest_among, own, np.arange(len(own.sample))))

    def clustered(self, method: Method, assign: bool) -> Found:
        population, distances = self._population, self._distances
        sample = distances.sample
        if is_whole := assign or len(sample) == len(population.runs):
            with refusing_if_slow(f"Assigning {len(population.runs):,} trajectories to clusters"):
                own = cluster_sample(distances, method, self._nearest)
            sentence = own.sentence
        else:
            own, sentence = self._sample_alone(method)
        layers = np.where(own.labels < len(CATEGORIES), own.labels + 1, 0)
        roles = [""] * len(own.ids)
        for position in own.exemplars:
            roles[position] = "Exemplar"
        rows = rows_of(population.runs, Cluster=own.labels, Silhouette=own.silhouettes, Role=roles)

        ids, colors = [own.ids[k] for k in sample], [COLORS[k] for k in layers[sample]]
        dots = Dots(self._layout, ids, colors, population.measure.unit, len(own.ids))
        groups, order = own.labels[sample], self._layout.order
        order = order[np.argsort(groups[order] % (len(own.exemplars) + 1), kind="stable")]
        side = Ordering("Trajectories" if len(ids) == len(own.ids) else "Sample", order, groups)
        matrix = OrderedMatrix(distances.matrix, side, side, population.title)
        return Found(own, is_whole, sentence, layers, rows, dots, matrix)

    def _sample_alone(self, method: Method) -> tuple[Clustering, str]:
        runs, sample = self._population.runs, self._distances.sample
        alone = replace(self._distances, runs=runs[sample], sample=np.arange(len(sample)))
        own = cluster_sample(alone, method)
        labels, scores = np.full(len(runs), NOISE), np.full(len(runs), np.nan)
        labels[sample], scores[sample] = own.labels, own.silhouettes
        spread = replace(
            own,
            ids=runs.ids,
            labels=labels,
            exemplars=sample[own.exemplars],
            silhouettes=scores,
            sample=sample,
        )
        return spread, f"In a sample, {own.sentence[0].lower()}{own.sentence[1:]}"


def rows_of(runs: Collection, **more: Column) -> Rows:
    columns: dict[str, Column] = {"Id": runs.ids}
    if any(label is not None for label in runs.labels):
        columns["Label"] = ["" if label is None else str(label) for label in runs.labels]
    return Rows("Trajectories", columns | {"Steps": np.array([len(run) for run in runs])} | more)
