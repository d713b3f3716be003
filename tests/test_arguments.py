"""Every entry point refuses a wrong argument in the same words."""

import numpy as np
import pytest

import warplens as wl

RUNS = np.arange(48.0).reshape(4, 6, 2)
A, B = RUNS[:2]
DTW = wl.DTWMeasure()


@pytest.mark.parametrize(
    "job",
    [
        lambda wrong: wl.explain(A, B, wrong),
        lambda wrong: wl.exemplar(A, RUNS, wrong),
        lambda wrong: wl.barycenter(RUNS, wrong),
        lambda wrong: wl.find_branches(RUNS, wrong),
        lambda wrong: wl.review(RUNS, wrong),
        lambda wrong: wl.twin_ranks(RUNS, wrong),
        lambda wrong: wl.twin_ranks(RUNS, {"own": wrong}),
        lambda wrong: wl.Cache().distance(wrong, A, B),
        lambda wrong: wl.Cache().pairwise(wrong, RUNS),
        lambda wrong: wl.MatrixJob(wrong, RUNS),
    ],
)
def test_what_is_no_measure_is_refused(job):
    for wrong in "dtw", wl.DTWMeasure:
        with pytest.raises(wl.InputError, match="is not a measure"):
            job(wrong)


@pytest.mark.parametrize(
    "job",
    [
        lambda wrong: wl.barycenter(RUNS, DTW, wrong),
        lambda wrong: wl.blend(A, B, DTW, wrong),
        lambda wrong: wl.splice(A, B, DTW, fade=wrong),
        lambda wrong: wl.twin_ranks(RUNS, DTW, noise=wrong),
        lambda wrong: wl.twin_ranks(RUNS, DTW, distortion=[wrong]),
        lambda wrong: wl.twin_ranks(RUNS, DTW, sizes=[2, wrong]),
        lambda wrong: wl.cluster(RUNS, DTW, sample=wrong),
        lambda wrong: wl.Cache(wrong),
    ],
)
def test_what_is_no_fit_number_is_refused(job):
    for wrong in "2", -1, np.nan, [1]:
        with pytest.raises(wl.InputError, match=r"must be a .*number"):
            job(wrong)
