import json
from functools import partial
from pathlib import Path

import naive_learned
import numpy as np
import pytest

import warplens as wl

TINY = {
    "t2vec": {"size": 16, "least_hits": 3, "cells": 60, "pretraining": 2, "batch_size": 8},
    "trjsr": {"channels": 4, "blocks": 1, "span": 6, "batch_size": 4},
}


@pytest.fixture(autouse=True)
def one_thread(torch):
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(usual)


@pytest.fixture
def routes(rng):
    return naive_learned.routes(rng, 40)


def tiny(kind, runs, **options):
    return wl.train(runs, kind, **{"steps": 9, "validate_every": 3, **TINY[kind], **options})


def twin_rank(measure, runs):
    study = wl.twin_ranks(runs, [measure], queries=100, downsampling=[0.6], distortion=[])
    assert study.database == 100
    return study.ranks[-1].mean_rank


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        # Without pre-training, which alone would pass this test.
        ("t2vec", {"size": 32, "cell_size": 100, "least_hits": 1, "pretraining": 0, "steps": 150}),
        ("trjsr", {"channels": 8, "blocks": 1, "span": 24, "steps": 60}),
    ],
)
def test_it_learns(kind, options):
    runs = naive_learned.routes(np.random.default_rng(0), 500, (16, 24), side=1000)
    options |= {"hold_out": 100, "learning_rate": 0.01, "batch_size": 32 if kind == "t2vec" else 8}
    trained, control = (wl.train(runs, kind, **options | more) for more in ({}, {"steps": 0}))
    assert twin_rank(trained, runs) < twin_rank(control, runs) / 2


@pytest.mark.parametrize("kind", TINY)
def test_a_resumed_run_equals_an_unbroken_one(torch, kind, routes, tmp_path):
    def interrupt(entry):
        if entry["step"] == 6:
            raise KeyboardInterrupt

    before = torch.get_rng_state()
    whole = tiny(kind, routes, steps=14)
    assert torch.equal(before, torch.get_rng_state())
    assert whole.training["kept_step"] > 6
    assert whole.describe() != tiny(kind, routes, steps=14, seed=1).describe()

    run = partial(tiny, kind, steps=14, checkpoint=tmp_path / "run.safetensors")
    with pytest.raises(KeyboardInterrupt):
        run(routes, report=interrupt)
    assert wl.open_model(tmp_path / "run.safetensors").training["history"][-1]["step"] == 6
    for runs, change, message in [
        (routes[::-1], {}, "other data"),
        (routes, {"seed": 1}, "seed=0, not 1"),
        (routes, {"noise": 2}, "noise=0.., not 2"),
    ]:
        with pytest.raises(wl.InputError, match=message):
            run(runs, **change)
    reported = []
    resumed = run(routes, report=reported.append)
    assert [entry["step"] for entry in reported] == [9, 12, 14]
    assert resumed.describe() == whole.describe()  # The digest of all weights and the history.


def test_it_stops_early_and_keeps_the_best(routes):
    options = {"anneal": False, "learning_rate": 0.1, "validate_every": 1, "patience": 2}
    stopped = tiny("t2vec", routes, steps=1000, **options)
    history, kept = stopped.training["history"], stopped.training["kept_step"]
    assert history[-1]["step"] == kept + 2 and history[kept] == min(
        history, key=lambda e: e["loss"]
    )
    assert (
        stopped.embed(routes) == tiny("t2vec", routes, steps=kept, **options).embed(routes)
    ).all()


@pytest.mark.parametrize("loss", ["sampled", "spatial", "likelihood"])
def test_latent_spaces_of_any_lengths(rng, loss):
    scales = np.append(10 ** rng.uniform(-3, 3, 767), 0)
    runs = [rng.normal(size=(n, 768)).cumsum(axis=0) * scales for n in [1, 2, 600, *[12] * 9]]
    measure = tiny("t2vec", runs, steps=2, cells=20, loss=loss, hold_out=3)
    assert measure.has_seen(runs).sum() == 9 and len(measure.model.cells.centres) <= 20
    assert np.isfinite(measure.pairwise(runs)).all()


@pytest.mark.parametrize(
    ("kind", "options"),
    [("trjsr", {}), *(("t2vec", {"loss": loss}) for loss in ("sampled", "spatial", "likelihood"))],
)
def test_a_batch_follows_the_network_to_another_device(torch, routes, kind, options):
    """Tensors without storage stand in for a GPU: they too refuse to mix with the CPU's."""
    from warplens.learned.model import blank_network
    from warplens.learned.pairs import Pairs

    model = tiny(kind, routes, steps=0, **options).model
    network = blank_network(model.options, model.cells)
    loss = network.loss(*Pairs([each[:4] for each in routes], network, 0)[0])
    loss.backward()
    assert all(each.grad.is_meta for each in network.parameters())


def test_refusals(routes, tmp_path):
    tiny("t2vec", routes, steps=0).save(finished := tmp_path / "model.safetensors")
    for kind, runs, options, message in [
        ("t2vec", routes, {"hold_out": 38}, "at least 4"),
        ("t2vec", routes, {"preset": "large"}, "no preset"),
        ("t2vec", routes, {"device": "cuda:99"}, "no device"),
        ("t2vec", routes, {"drop_rates": [60]}, "from 0 to 1"),
        ("t2vec", routes, {"blocks": 2}, "no parameter 'blocks'"),
        ("t2vec", routes, {"checkpoint": finished}, "finished model"),
        ("t2vec", np.ones((9, 9, 2)), {}, "Fewer than two cells"),
        ("t2vec", np.ones((9, 9, 5)), {"cell_size": 1}, "k-means"),
        ("trjsr", np.ones((9, 9, 2)), {}, "nothing to learn"),
        ("trjsr", np.ones((9, 9, 3)), {}, "Use t2vec"),
    ]:
        with pytest.raises(wl.InputError, match=message):
            tiny(kind, runs, **options)


def test_the_command(run, monkeypatch):
    from warplens.learned.trainer import Trainer

    line = "train sample:harbour --preset quick --size 8 --pretraining 1 --steps 2 --batch-size 64"
    line += " --hold-out 300 --no-bidirectional -o ships.safetensors"
    assert "Leave out --resume" in run(f"{line} --resume")[2]
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", lambda *_: exec("raise KeyboardInterrupt"))
        assert run(line)[0]
    assert "Pass --resume" in run(line)[2]
    code, out, errors = run(f"{line} --resume --json")
    assert not code and "Step 2 of 2" in errors and "Step 0" not in errors
    assert json.loads(out)["training"] == 58 and not Path("ships.checkpoint.safetensors").exists()
    assert not wl.open_model("ships.safetensors").model.options.bidirectional
    assert "exists" in run(line)[2]
