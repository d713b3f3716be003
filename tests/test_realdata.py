"""Published figures on public data sets, first obtained with dtaidistance and dtw-python."""

import numpy as np
import pytest

import warplens as wl

pytestmark = pytest.mark.realdata


@pytest.mark.parametrize(
    ("name", "metric", "correct", "first"),
    [
        ("BasicMotions", "sqeuclidean", 39, 850.17461014),
        ("BasicMotions", "euclidean", 35, 134.91388473),
        ("JapaneseVowels", "sqeuclidean", 351, 10.10034604),
        ("JapaneseVowels", "euclidean", 345, 14.01612678),
        ("GunPoint", "sqeuclidean", 136, 20.05707718),
        ("GunPoint", "euclidean", 132, 42.05423357),
        ("CharacterTrajectories", "sqeuclidean", 685, 11.02385741),
        ("CharacterTrajectories", "euclidean", 690, 34.05068141),
    ],
)
def test_nearest_neighbour_accuracy(data_folder, name, metric, correct, first):
    runs = wl.load(data_folder / "labelled" / f"{name}.npz")
    in_train = np.array([run.metadata["split"] == "train" for run in runs])
    train, test = runs[in_train], runs[~in_train]
    distances = wl.DTWMeasure(local_metric=metric).pairwise(test, train)
    assert np.sum(np.array(train.labels)[distances.argmin(axis=1)] == test.labels) == correct
    assert distances[0, 0] == pytest.approx(first, abs=1e-8)


@pytest.mark.parametrize(("metric", "correct"), [("euclidean", 286), ("cosine", 311)])
def test_spoken_digits_across_speakers(data_folder, metric, correct):
    runs = wl.load(data_folder / "latent" / "fsdd_wav2vec2_layer6.npz")
    speakers, labels = np.array([run.metadata["speaker"] for run in runs]), np.array(runs.labels)
    distances = wl.DTWMeasure(local_metric=metric).pairwise(runs)
    distances[speakers[:, np.newaxis] == speakers] = np.inf
    assert np.sum(labels[distances.argmin(axis=1)] == labels) == correct
