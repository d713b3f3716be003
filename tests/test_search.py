import numpy as np
import pytest

import warplens as wl
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.scanner import Scanner
from warplens.search.bounds import Bounds
from warplens.search.envelopes import envelopes, has_envelopes

CLOCK = wl.TimestampWindow(max_delta=0.45, clock="start")


class Means(EmbeddingMeasure):
    key = title = "means"

    def _embed(self, members):
        return np.array([each.valid_states.mean(axis=0) for each in members])


MEASURES = [
    *(wl.DTWMeasure(normalize=how) for how in wl.DTWMeasure.param.normalize.objects),
    *(
        wl.DTWMeasure(local_metric=metric)
        for metric in ("sqeuclidean", "cityblock", "chebyshev", "cosine", "spherical")
    ),
    wl.DTWMeasure(local_metric="mahalanobis", normalize="path_length", window=3),
    *(wl.DTWMeasure(window=window) for window in (0, 2, "itakura", "widened", CLOCK)),
    *(wl.DTWMeasure(boundary=ends) for ends in ("open_begin", "open_end", "subsequence")),
    wl.DTWMeasure(boundary="subsequence", normalize="path_length", unmatched_cost=0.1),
    wl.DTWMeasure(diagonal_weight=0.4, step_penalty=0.2),
    wl.DTWMeasure(z_normalize=True),
    wl.PDTWMeasure(frame_size=3, normalize="root"),
    wl.SoftDTWMeasure(gamma=0.3),
    wl.SoftDTWDivergenceMeasure(gamma=0.1, window=4),
    wl.DiscreteFrechetMeasure(),
    wl.DiscreteFrechetMeasure(window=1, local_metric="cityblock"),
    wl.DiscreteFrechetMeasure(boundary="open_end"),
    wl.FrechetMeasure(),
    wl.HausdorffMeasure(),
    wl.EDRMeasure(epsilon=1.0),
    wl.EDRMeasure(epsilon=0.0),
    wl.EDRMeasure(epsilon=1.0, local_metric="chebyshev", normalize="max_length", window=2),
    wl.EDRMeasure(epsilon=2.0, local_metric="sqeuclidean", boundary="subsequence"),
    wl.LCSSMeasure(epsilon=1.0),
    wl.LCSSMeasure(epsilon=1.5, delta=3),
    wl.LCSSMeasure(epsilon=1.5, delta=0.1, delta_unit="seconds"),
    wl.ERPMeasure(),
    wl.ERPMeasure(window=2),
    wl.TWEDMeasure(nu=0.5),
    wl.EDwPMeasure(),
    wl.PointwiseMeasure(),
    Means(),
]
each_measure = pytest.mark.parametrize(
    "measure", MEASURES, ids=[f"{k}-{each.key}" for k, each in enumerate(MEASURES)]
)


def collection(rng, count, dim, whole_numbers, shortest=1):
    """Ragged, partly masked variations on three routes, with copies. All last one second."""
    routes, runs = rng.normal(size=(3, 9, dim)).cumsum(axis=1) * 2, []
    for _ in range(count):
        n = int(rng.choice([shortest, 3, 4, *rng.integers(5, 40, 9)]))
        states = routes[rng.integers(3)][np.sort(rng.integers(9, size=n))]
        states = states + rng.normal(size=(n, dim)) * rng.choice([0, 0.1, 1])
        mask = rng.random(n) < (0.85 if n > 20 else 1)
        mask[[0, -1]] = True
        states = np.round(states) + 0.5 if whole_numbers else states
        runs.append(wl.Trajectory(states, np.linspace(0, 1, n), mask))
    return runs + runs[:4]


def cases(rng, measure):
    shortest = 3 if getattr(measure, "window", None) is CLOCK else 1
    for dim, whole_numbers in ((1, True), (2, True), (3, False), (20, False)):
        runs = collection(rng, 70, dim, whole_numbers, shortest)
        fitted, queries = measure.fit(runs), [*runs[:3], *runs[-10:-4]]
        runs = runs[:-10] + runs[-4:]
        yield fitted, queries, runs, fitted.pairwise(queries, runs)


@each_measure
def test_no_bound_is_above_its_distance(measure, rng):
    for fitted, queries, runs, truth in cases(rng, measure):
        scanner = Scanner(fitted, runs)
        sound = Bounds(scanner)
        bounds = sound.named(sound.names)
        if has_envelopes(fitted) and "envelopes" in sound.names:
            bounds += [envelopes(scanner, sound.sketch, [frame])[0] for frame in (1, 2, 5)]
        for query, distances in zip(scanner.admit(queries), truth, strict=True):
            for bound in bounds:
                lower = bound(query, np.arange(len(runs)))
                assert (lower <= distances + 1e-12 * (1 + abs(distances))).all(), bound.name


def assert_same_ranking(indices, distances, truth):
    """Values that differ only by rounding may swap; equal ones must come by position."""
    np.testing.assert_allclose(distances, np.sort(truth)[: len(indices)], 1e-9, 1e-9)
    np.testing.assert_allclose(distances, truth[indices], 1e-9, 1e-9)
    assert (np.lexsort((indices, distances)) == np.arange(len(indices))).all()
    if not ((np.diff(np.sort(truth)) > 0) & (np.diff(np.sort(truth)) < 1e-9)).any():
        assert indices.tolist() == np.argsort(truth, kind="stable")[: len(indices)].tolist()


@each_measure
def test_pruned_equals_unpruned(measure, rng):
    for fitted, queries, runs, truth in cases(rng, measure):
        plain = wl.Index(runs, fitted)
        for index in (plain, wl.Index(runs, fitted, bounds=plain.bounds)):
            for k in (1, 9):
                for found in zip(*index.query(queries, k), truth, strict=True):
                    assert_same_ranking(*found)
        radius = float(np.quantile(truth, 0.1)) + 1e-6
        for (indices, distances), row in zip(plain.within(queries, radius), truth, strict=True):
            assert sorted(indices) == np.flatnonzero(row <= radius).tolist()
            assert_same_ranking(indices, distances, row)
