"""t2vec and TrjSR: their parts, and their use as measures."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import naive_learned
import numpy as np
import pytest
import safetensors.numpy
from scipy.spatial.distance import cdist

import warplens as wl
from warplens.app.choices import Choices
from warplens.app.files import shared_files
from warplens.app.models import opened_models
from warplens.app.selection import Selector
from warplens.app.snippets import snippets
from warplens.learned.cells import Cells, vocabulary
from warplens.learned.options import T2VecOptions
from warplens.learned.region import Region

pytestmark = pytest.mark.usefixtures("torch")

# Both were trained briefly on `naive_learned.routes`, declared as the space of the model "walks".
FILES = {
    kind: Path(__file__).with_name(f"version_1_{kind}.safetensors") for kind in ("t2vec", "trjsr")
}
GPS = wl.LatentSpace(geometry="geographic")


@pytest.fixture(scope="module", params=FILES)
def measure(request, torch):
    return wl.measure(request.param, model=FILES[request.param])


@pytest.fixture
def routes(rng):
    return naive_learned.routes(rng, 12)


def test_version_1_still_gives_its_distances(measure):
    a, b = np.linspace([500, 500], [2000, 900], 20), np.linspace([600, 400], [1500, 1800], 9)
    expected = {"t2vec": 0.5812753, "trjsr": 0.3348402}[measure.key]
    assert measure.distance(a, b) == pytest.approx(expected, rel=1e-5)


def test_every_way_to_a_distance_agrees(measure, routes):
    routes += [
        routes[0],
        routes[1][:1],
        np.repeat(routes[2][:1], 5, axis=0),
        np.tile(routes[3], (200, 1)),
    ]
    alone = np.vstack([measure.embed([each]) for each in routes])
    np.testing.assert_allclose(measure.embed(routes), alone, rtol=0, atol=1e-12)
    matrix = measure.pairwise(routes)
    np.testing.assert_allclose(matrix, cdist(alone, alone), atol=1e-9)
    assert (matrix == matrix.T).all() and not matrix.diagonal().any()
    np.testing.assert_allclose(measure.pairwise(routes[:3], routes), matrix[:3], atol=1e-9)
    copy = pickle.loads(pickle.dumps(measure))
    assert copy.distance(routes[0], routes[1]) == pytest.approx(matrix[0, 1])

    padded = np.vstack([routes[0], [np.nan, np.nan]])
    result = measure.compare(wl.Trajectory(padded, mask=np.isfinite(padded[:, 0])), routes[1])
    assert result.value == pytest.approx(matrix[0, 1])
    assert result.alignment is None and result.diagnostics["alignment"] == "none"
    assert "sha256" in json.dumps(result.diagnostics)


def test_it_serves_an_index_alone_and_as_the_coarse_stage(measure, routes):
    halves = [each[::2] for each in routes[:4]]
    found, distances = wl.Index(routes, measure).query(halves, k=3)
    matrix = measure.pairwise(halves, routes)
    np.testing.assert_allclose(distances, np.sort(matrix)[:, :3], atol=1e-9)
    found = wl.Index(routes, wl.DTWMeasure(), coarse=measure).query(halves, k=1)[0]
    assert found.ravel().tolist() == [0, 1, 2, 3]


def test_refusals(measure, routes):
    a = routes[0]
    other = next(kind for kind in FILES if kind != measure.key)
    elsewhere = wl.Trajectory(a, space=wl.LatentSpace(model="runs"))
    for call, message in [
        (lambda: measure.distance(a, a + 50_000), "'b' lies outside the region"),
        (lambda: measure.embed([np.c_[a, a]]), "dimensions: 4 against 2"),
        (lambda: measure.embed([elsewhere]), "model: 'runs' against 'walks'"),
        (lambda: measure.cost_matrix(a, a), "pairs no states"),
        (lambda: measure.replace(local_metric="cosine"), "Leave out local_metric"),
        (lambda: wl.measure(measure.key), "needs a model"),
        (lambda: wl.measure(other, model=measure), f"Choose the measure {measure.key}"),
        (lambda: wl.open_model("absent.safetensors"), "no such file"),
    ]:
        with pytest.raises(wl.InputError, match=message):
            call()
    assert np.isfinite(measure.distance(a, np.vstack([a, [1e6, 0]])))  # One stray is no refusal.


@pytest.mark.parametrize("west", [114.0, 179.99])
def test_gps_tracks_are_flattened_to_metres_and_the_antipode_stays_far(west):
    degrees = np.c_[(west + np.linspace(0, 0.02, 9) + 180) % 360 - 180, np.linspace(60, 60.01, 9)]
    region = Region.of([track := wl.Trajectory(degrees, space=GPS)], standardize=True)
    length = wl.DTWMeasure(local_metric="haversine").distance(degrees[:1], degrees[-1:])
    assert np.linalg.norm(np.ptp(region.points(track), axis=0)) == pytest.approx(length, rel=1e-6)
    with pytest.raises(wl.InputError, match=r"by up to 20,01\d km"):
        region.points(replace(track, states=(degrees - [180, 0]) * [1, -1]))


def test_hot_cells_and_their_weights():
    points = np.repeat([[10.0, 10], [110, 90], [250, 50], [950, 50]], [3, 4, 3, 2], axis=0)
    cells = vocabulary(points, T2VecOptions(least_hits=3, cell_size=100), False, 0)
    assert cells.centres.tolist() == [[50, 50], [150, 50], [250, 50]]
    assert cells.nearest(points[-1:]).item() == 2
    assert cells.neighborhoods(20)[1][0] == pytest.approx([0.665, 0.245, 0.090], abs=5e-4)
    assert vocabulary(points, T2VecOptions(least_hits=3), True, 0).width > 100  # To cover 85%.


@pytest.mark.parametrize("kind", ["likelihood", "spatial", "sampled"])
def test_the_three_losses(torch, rng, kind):
    from warplens.learned.t2vec import END, FIRST_CELL, T2Vec

    cells = Cells(rng.uniform(0, 500, (30, 2)), 100.0)
    network = T2Vec(T2VecOptions(size=6, loss=kind, neighbors=4), cells).requires_grad_(False)
    states, wanted = torch.tensor(rng.normal(size=(8, 6))).float(), rng.integers(30, size=8)
    found = network.step_losses(states, np.append(FIRST_CELL + wanted[:-1], END), rng)
    logits = network.output(states).double().numpy()
    if kind == "sampled":  # The noise is then every cell.
        logits = logits[:, [END, *range(FIRST_CELL, FIRST_CELL + 30)]]
    plain = [
        naive_learned.step_loss(kind, row, cell, cells.centres, 100.0, 4)
        for row, cell in zip(logits, wanted, strict=True)
    ]
    plain[-1] = np.log(np.exp(logits[-1]).sum()) - logits[-1, 0 if kind == "sampled" else END]
    np.testing.assert_allclose(found, plain, rtol=1e-5)


def test_the_encoder_is_a_stacked_gru(torch, rng):
    from warplens.learned.t2vec import T2Vec

    network = T2Vec(T2VecOptions(size=6), Cells(rng.uniform(0, 3000, (30, 2)), 100.0))
    plain, routes = torch.nn.GRU(6, 6, 3), naive_learned.routes(rng, 4)
    layers = enumerate(network.encoders[0])
    plain.load_state_dict({f"{k[:-1]}{n}": v for n, g in layers for k, v in g.state_dict().items()})
    finals = [plain(network.vectors(torch.tensor(row)))[1][-1] for row in network.tokens(routes)]
    np.testing.assert_allclose(network.embed(routes), torch.stack(finals).detach(), atol=1e-6)


def test_near_cells_get_like_vectors(rng):
    from warplens.learned.skip_gram import cell_vectors

    cells = Cells(np.argwhere(np.ones((15, 15))).astype(float), 1.0)
    vectors, gaps = cell_vectors(*cells.neighborhoods(10), 32, 40, rng), cdist(*[cells.centres] * 2)
    likeness = 1 - cdist(vectors, vectors, "cosine")
    assert likeness[gaps == 1].mean() > 0.7 > 0.1 > likeness[gaps > 8].mean()


@pytest.mark.parametrize("blocks", [1, 3])
def test_a_window_gives_what_the_whole_image_does(torch, rng, blocks):
    from warplens.learned.options import TrjSROptions
    from warplens.learned.trjsr import TrjSR

    network = TrjSR(TrjSROptions(blocks=blocks), Cells(np.array([[0.0, 0], [81, 64]]), 1.0))
    network.double().requires_grad_(False)
    assert network.embedding_size == 1280
    for corner in ([0, 0], [30, 21], [31, 22], [75, 58]):
        points = corner + rng.uniform(0, 6, (60, 2))
        whole = torch.tensor(naive_learned.image(points[:, ::-1], (64, 81), 20))[None, None]
        plain = network.reduce(network.sharpen(whole))[0, 0, 12:44, 12:52]
        np.testing.assert_allclose(network.embed([points])[0], plain.ravel(), atol=1e-14)


def rewritten(target, change, kind="t2vec"):
    """A file with a right checksum over wrong content."""
    from warplens.learned.files import _checksum

    with safetensors.safe_open(FILES[kind], "numpy") as file:
        stated = json.loads(file.metadata()["warplens_model"])
    arrays = safetensors.numpy.load_file(FILES[kind])
    change(stated, arrays)
    text = json.dumps(stated)
    header = {"warplens_model": text, "sha256": _checksum(text, arrays)}
    safetensors.numpy.save_file(arrays, target, header)
    return target


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s, _: s.update(version=2), "version 2.*Upgrade"),
        (lambda s, _: s.update(kind="os.system"), "no learned measure"),
        (lambda s, _: s.update(cell_width=0), "no size"),
        (lambda s, _: s.pop("space"), "damaged"),
        (lambda s, _: s["options"].update(size=10**9), "size.*at most"),
        (lambda s, _: s["options"].update(size=1024), "wrong shape"),
        (lambda s, _: s["options"].update(layers=8), "do not fit"),
        (lambda _, a: a.update(centres=np.zeros((10**5, 2))), "wrong shape"),
        (lambda _, a: a.update(centres=np.zeros((10**12, 0))), "centres"),
        (lambda _, a: a["network.output.weight"].fill(np.nan), "not finite"),
    ],
)
def test_a_file_that_lies_is_refused(tmp_path, change, message):
    with pytest.raises(wl.InputError, match=f"bad.safetensors: .*{message}"):
        wl.open_model(rewritten(tmp_path / "bad.safetensors", change))


def test_weights_that_overflow_are_refused(tmp_path, routes):
    def enlarge(_, arrays):
        arrays.update({k: v * 1e30 for k, v in arrays.items() if k.startswith("network")})

    with pytest.raises(wl.InputError, match="overflows"):
        wl.open_model(rewritten(tmp_path / "m.safetensors", enlarge, "trjsr")).embed(routes)


def test_a_damaged_file_is_refused(tmp_path, rng):
    content, path = FILES["trjsr"].read_bytes(), tmp_path / "bad.safetensors"
    flips = (
        content[:k] + bytes([content[k] ^ 1]) + content[k + 1 :] for k in range(0, len(content), 97)
    )
    for damaged in [b"", content[:-1], safetensors.numpy.save({"x": np.ones(3)}), *flips]:
        path.write_bytes(damaged)
        with pytest.raises(wl.InputError, match=r"bad\.safetensors"):
            wl.open_model(path)


def test_commands_take_a_model(run, measure, routes):
    np.save("routes.npy", states := np.array([each[:20] for each in routes]))
    measure.save("m.safetensors")
    expected = measure.distance(states[0], states[1])
    pair = "compare routes.npy --a 0 --b 1"
    code, out, _ = run(f"{pair} --measure {measure.key} --model m.safetensors --json")
    assert not code and json.loads(out)["value"] == expected
    assert "pairs no states" in run(f"{pair} --model m.safetensors")[1]
    assert not run("matrix routes.npy --model m.safetensors -o all.npy")[0]
    assert np.load("all.npy")[0, 1] == pytest.approx(expected)
    for flags, message in [
        (f"--measure {measure.key}", "needs a model"),
        ("--measure dtw --model m.safetensors", "not dtw"),
        ("--model m.safetensors --window 3", "window has no meaning"),
    ]:
        code, _, errors = run(f"{pair} {flags}")
        assert code == 1 and message in errors


def test_audit_and_clustering_take_a_model(run, measure, routes):
    np.save("routes.npy", np.array([each[:20] for each in routes]))
    measure.save("m.safetensors")
    for command in ("audit --measures dtw --twins --json", "cluster"):
        code, out, errors = run(f"{command} routes.npy --model m.safetensors")
        assert not code and measure.title in out + errors


def test_the_app_offers_only_the_models_that_were_named(tmp_path, measure, routes, capsys):
    np.save(path := tmp_path / "routes.npy", states := np.array([each[:20] for each in routes]))
    query = {"measure": measure.key, "model": str(FILES[measure.key]), "a": "0", "b": "1"}
    choices, files = Choices.from_query(query, pytest.fail), shared_files((str(path),))

    bare = Selector().select(choices, files)
    assert bare.measure.key == "dtw" and "There is no model" in bare.notices[0]
    assert measure.key not in bare.settings[0].options

    selector = Selector(opened_models(list(FILES.values())))
    selection = selector.select(choices, files)
    assert selection.flat_settings == {"measure": measure.key}
    exec(snippets(selection)["Python"], {})
    assert float(capsys.readouterr().out) == measure.distance(states[0], states[1])
    assert "--model=" in snippets(selection)["command"]
    elsewhere = Choices("sample:pendulum", settings=choices.settings)
    assert "training data differ" in selector.select(elsewhere, files).problem


def test_all_else_runs_without_pytorch():
    code = """
import sys
import warplens as wl, warplens.app.cli, warplens.app.serve
assert "torch" not in sys.modules
sys.modules["torch"] = None
for use in (lambda: wl.measure("t2vec", model="m"), lambda: wl.SoftDTWLoss, lambda: wl.train):
    try:
        use()
    except wl.InputError as error:
        print(error)
"""
    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert printed.stdout.count("[torch]") == 3
