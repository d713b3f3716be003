"""Real files open with the right trajectories and no hints."""

import pytest
from numpy.testing import assert_allclose

from warplens.io import load

pytestmark = pytest.mark.realdata


PLACE = ("longitude", "latitude")
# The count, the shortest and longest length, and the dimension or the names of the columns.
FILES = {
    "labelled/BasicMotions.npz": (80, 100, 100, 6),
    "labelled/CharacterTrajectories.npz": (1429, 109, 205, 3),
    "labelled/GunPoint.npz": (200, 150, 150, 1),
    "labelled/JapaneseVowels.npz": (640, 7, 29, 12),
    "latent/fsdd_wav2vec2_layer6.npz": (400, 6, 43, 768),
    "latent/fsdd_wav2vec2_layer12.npz": (120, 9, 41, 768),
    "latent/fsdd_whisper_tiny.npz": (120, 10, 42, 384),
    "latent/pendulum_rssm_seed0_step100.npz": (136, 60, 60, 64),
    "latent/pendulum_rssm_seed0_step1000.npz": (136, 60, 60, 64),
    "latent/pendulum_rssm_seed1_step1000.npz": (136, 60, 60, 64),
    "robot/imitation_pendulum.npz": (56, 201, 201, 3),
    "robot/robosuite_handover.hdf5": (7, 247, 641, 49),
    "robot/lerobot_so101": (4, 372, 374, 6),
    "robot/lerobot_so101/data/chunk-000/file-000.parquet": (4, 372, 374, 6),
    "gps/ais_nyharbor.parquet": (513, 10, 5670, ("lon", "lat")),
    "gps/liverpool_bus_route14.csv": (16, 11, 154, PLACE),
    "gps/porto_trips.csv": (3938, 2, 861, PLACE),
    "gps/shenzhen_taxi_trips.parquet": (26_448, 15, 1010, ("lon", "lat")),
    "traclus/deer_1995.tra": (32, 70, 1175, ("x", "y")),
    "traclus/hurricane1950_2006.tra": (608, 5, 118, ("x", "y")),
    "native/JapaneseVowels_TRAIN.ts": (270, 7, 26, 12),
    "native/cerknicko-jezero.gpx": (7, 2, 173, PLACE),
    "native/minari/pendulum_hdf5-v0": (12, 201, 201, 3),
    "native/minari/pendulum_parquet-v0": (12, 201, 201, 3),
    "native/pendulum_d4rl_layout.hdf5": (10, 200, 200, 3),
    "native/plt_layout": (3, 36, 60, PLACE),
    "native/porto20.geojson": (20, 30, 81, PLACE),
    "native/rssm.safetensors": (16, 60, 60, 64),
}


@pytest.mark.parametrize("path", FILES)
def test_counts_lengths_and_columns(data_folder, path):
    runs = load(data_folder / path)
    lengths = list(map(len, runs))
    (states,) = {run.dim if isinstance(FILES[path][3], int) else run.columns for run in runs}
    assert (len(runs), min(lengths), max(lengths), states) == FILES[path]


@pytest.mark.parametrize(
    ("path", "other"),
    [
        ("native/JapaneseVowels_TRAIN.ts", "labelled/JapaneseVowels.npz"),
        ("native/minari/pendulum_hdf5-v0", "robot/imitation_pendulum.npz"),
        ("native/minari/pendulum_parquet-v0", "robot/imitation_pendulum.npz"),
        ("native/rssm.pt", "native/rssm.safetensors"),
    ],
)
def test_the_same_data_in_two_formats(data_folder, path, other, request):
    if path.endswith(".pt"):
        request.getfixturevalue("torch")
    for a, b in zip(load(data_folder / path), load(data_folder / other), strict=False):
        assert_allclose(a.states, b.states, rtol=1e-6)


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
