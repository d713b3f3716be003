"""Drawing many trajectories, and the distances between them."""

import os
import subprocess
import sys

import numpy as np
import pytest

import warplens as wl
from warplens.analysis.curves import curves_of
from warplens.analysis.ordered_matrix import OrderedMatrix, Ordering, pooled
from warplens.analysis.viewport import Span, Viewport

PLAIN = wl.EuclideanMetric()


def test_components_are_those_of_the_pooled_valid_states(rng):
    states = [rng.normal(size=(n, 5)) * [9, 4, 1, 1, 1] + 100 for n in (30, 1, 50)]
    runs = [wl.Trajectory(own, mask=np.arange(len(own)) != 3) for own in states]
    curves = curves_of(runs, PLAIN, ("pc1", "pc2"))
    valid = np.concatenate([run.valid_states for run in runs])
    left, spreads, _ = np.linalg.svd(valid - valid.mean(axis=0), full_matrices=False)
    assert [len(curves.curve(k)[0]) for k in range(len(curves))] == [29, 1, 49]
    drawn = curves.x.values[~np.isnan(curves.x.values)]
    assert abs(np.corrcoef(drawn, left[:, 0])[0, 1]) > 0.999
    assert curves.x.variance == pytest.approx(spreads[0] ** 2 / (spreads**2).sum(), abs=0.01)


def test_degrees_are_drawn_in_their_true_proportions():
    space = wl.LatentSpace(geometry="geographic")
    runs = [wl.Trajectory([[10, 59.9], [11, 60.1]], space=space)]
    assert curves_of(runs, PLAIN, ("0", "1")).aspect == pytest.approx(0.5)
    assert curves_of(runs, PLAIN, ("time", "1")).aspect is None
    across = [wl.Trajectory([[178, 0], [179, 0], [-179, 0]], space=space)]
    assert curves_of(across, PLAIN, ("0", "1")).curve(0)[0].tolist() == [178, 179, 181]


def test_a_click_picks_the_nearest_line_and_not_the_nearest_point():
    routes = [[[0, 0], [10, 0]], [[5, 0.5], [5, 9]], [[8, 8]]]
    curves = curves_of([wl.Trajectory(route) for route in routes], PLAIN, ("0", "1"))
    clicks = {(5, 0.2): 0, (5, 0.3): 1, (8.5, 8): 2, (6.5, 8.5): None, (7.5, 2): None}
    assert {at: curves.nearest(*at, (1, 1)) for at in clicks} == clicks


_RASTERS = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np, warplens as wl
from warplens.analysis.curves import curves_of, rasterize
from warplens.analysis.viewport import Span, Viewport
routes = [[[0, 2.5], [10, 2.5]]] * 3 + [[[7.5, 0], [7.5, 10]]]
curves = curves_of([wl.Trajectory(r) for r in routes], wl.EuclideanMetric(), ("0", "1"))
view = Viewport(Span(0, 10, 10), Span(0, 5, 5))
draw = lambda k: rasterize(curves, np.array([1, 1, 1, 2]), k % 2 == 1, view)
visits = np.zeros((5, 10))
visits[2] += 3
visits[:, 7] += 1
for k, raster in enumerate(ThreadPoolExecutor(6).map(draw, range(60))):
    np.testing.assert_allclose(raster.density, np.log1p(visits) / np.log(5), 1e-6)
    layers = np.select([visits == 0, visits == 1, visits == 3], [0, 2, 1], 1 if k % 2 else 2)
    assert (raster.layers == layers).all()
"""


def test_several_visitors_rasterize_at_once_under_the_workqueue_layer():
    environment = os.environ | {"NUMBA_THREADING_LAYER": "workqueue"}
    subprocess.run([sys.executable, "-c", _RASTERS], env=environment, check=True)


def test_pooling_averages_the_ordered_cells_in_view(rng):
    distances = rng.random((12, 9))
    rows, columns = (Ordering("", rng.permutation(n), np.zeros(n, int)) for n in (12, 9))
    matrix = OrderedMatrix(distances, rows, columns, "")
    found = pooled(matrix, Viewport(Span(1.5, 9.5, 4), Span(-3, 8.5, 100)))
    means = distances[np.ix_(rows.order, columns.order)][2:10].reshape(4, 2, 9).mean(axis=1)
    np.testing.assert_allclose(found.shares, (means - distances.min()) / np.ptp(distances))
    assert matrix.pair_at(2.4, 7.6) == (rows.order[2], columns.order[8])
    assert matrix.pair_at(-0.6, 0) is None
