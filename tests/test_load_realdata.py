"""Real files open with the right trajectories and no hints."""

import pytest

from warplens.io import load

pytestmark = pytest.mark.realdata


@pytest.mark.parametrize(
    ("path", "count", "dim"),
    [
        ("labelled/BasicMotions.npz", 80, 6),
        ("labelled/CharacterTrajectories.npz", 1429, 3),
        ("labelled/GunPoint.npz", 200, 1),
        ("labelled/JapaneseVowels.npz", 640, 12),
        ("latent/fsdd_wav2vec2_layer6.npz", 400, 768),
        ("latent/fsdd_wav2vec2_layer12.npz", 120, 768),
        ("latent/fsdd_whisper_tiny.npz", 120, 384),
        ("latent/pendulum_rssm_seed0_step100.npz", 136, 64),
        ("latent/pendulum_rssm_seed0_step1000.npz", 136, 64),
        ("latent/pendulum_rssm_seed1_step1000.npz", 136, 64),
        ("robot/imitation_pendulum.npz", 56, 3),
        ("gps/liverpool_bus_route14.csv", 16, 2),
    ],
)
def test_counts_and_dimensions(data_folder, path, count, dim):
    runs = load(data_folder / path)
    assert (len(runs), {run.dim for run in runs}) == (count, {dim})


def test_world_model_keys(data_folder):
    path = data_folder / "latent/pendulum_rssm_seed0_step1000.npz"
    assert load(path)["prior_particles/0/3"].source == "prior"
    assert load(path, key="posterior").ids == [f"posterior/{k}" for k in range(8)]


def test_layers_are_different_spaces(data_folder):
    six, twelve = (load(data_folder / f"latent/fsdd_wav2vec2_layer{k}.npz")[0] for k in (6, 12))
    assert six.space != twelve.space
    assert six.metadata.keys() == {"speaker", "take"}


def test_imitation_episodes(data_folder):
    runs = load(data_folder / "robot/imitation_pendulum.npz")
    assert {(len(run), len(run.actions), len(run.rewards)) for run in runs} == {(201, 200, 200)}


def test_bus_positions(data_folder):
    assert load(data_folder / "gps/liverpool_bus_route14.csv")[0].columns == (
        "longitude",
        "latitude",
    )
