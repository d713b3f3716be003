"""Unlike spaces are refused, and a fitted map is the way out."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import warplens as wl

WALKS = np.random.default_rng(0).normal(size=(8, 30, 4)).cumsum(axis=1)
ROTATION = np.linalg.qr(np.random.default_rng(1).normal(size=(4, 4)))[0]
TARGET = wl.load(WALKS, space="model=a")


def other(states):
    return wl.load(states, space="model=b")


def test_procrustes_undoes_a_rotation_and_is_recorded():
    source = other(WALKS @ ROTATION + 5)
    with pytest.raises(wl.InputError, match=r"differ in model.*fit_map"):
        wl.DTWMeasure().compare(TARGET[7], source[7])
    fitted = wl.fit_map(source, TARGET)
    assert fitted.held_out == ("3", "7")
    assert fitted.residual < 1e-12 < 1 < fitted.residual_before
    result = wl.DTWMeasure().compare(TARGET[7], fitted.apply(source)[7])
    assert result.value < 1e-10
    unmapped, record = json.loads(json.dumps(result.diagnostics))["compatibility"]["space_maps"]
    assert (unmapped, record["method"], record["was_fitted_on"]) == (None, "procrustes", False)
    assert record["held_out_residual"] == fitted.residual
    with pytest.raises(wl.InputError, match="differ in model"):
        fitted.apply(TARGET)


def test_only_a_linear_map_undoes_a_stretch_into_more_dimensions(rng):
    source = other(WALKS @ rng.normal(size=(4, 6)))
    assert wl.fit_map(source, TARGET).residual > 0.3
    assert_allclose(
        wl.fit_map(source, TARGET, "linear").apply(source)[7].states, WALKS[7], atol=1e-6
    )


@pytest.mark.parametrize("method", ["procrustes", "linear"])
def test_unrelated_spaces_get_a_poor_residual_however_well_the_fit_goes(method, rng):
    fitted = wl.fit_map(other(rng.normal(size=(8, 30, 500))), TARGET, method)
    assert fitted.residual > 0.9 and "poor" in fitted.sentence


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (WALKS[:1], {}, "needs two episodes"),
        (WALKS[:, 1:], {}, "do not pair up"),
        (WALKS, {"fit_on": "*"}, "Leave one out"),
        (WALKS, {"fit_on": ["9"]}, "no paired id '9'"),
        (WALKS, {"method": "magic"}, "Choose from: procrustes"),
    ],
)
def test_maps_that_cannot_be_fitted(source, options, message):
    with pytest.raises(wl.InputError, match=message):
        wl.fit_map(source, TARGET, **options)


def test_the_command_line_declares_refuses_and_maps(run):
    np.save("one.npy", WALKS)
    np.save("two.npy", WALKS @ ROTATION)
    line = "compare one.npy two.npy --a 7 --b 7 --json --space model=a --space-b model=b"
    assert "differ in model: 'a' against 'b'" in run(line)[2]
    _, out, err = run(f"{line} --map procrustes --map-on [0-3]")
    assert json.loads(out)["value"] < 1e-10 and "On 4 held out, the residual is 0%" in err
    assert "not FIELD=VALUE" in run("inspect one.npy --space colour=red")[2]


@pytest.mark.realdata
def test_two_layers_of_wav2vec2_refuse_to_be_compared(data_folder):
    six, twelve = (wl.load(data_folder / f"latent/fsdd_wav2vec2_layer{k}.npz") for k in (6, 12))
    with pytest.raises(wl.InputError, match=r"differ in model.*layer 6.*layer 12"):
        wl.DTWMeasure().compare(six[0], twelve[0])


@pytest.mark.realdata
def test_procrustes_reconciles_two_training_seeds(data_folder):
    paths = (data_folder / f"latent/pendulum_rssm_seed{k}_step1000.npz" for k in (0, 1))
    target, source = (wl.load(path, key="posterior") for path in paths)
    mapped = wl.fit_map(source, target, fit_on=source.ids[:4]).apply(source)
    means = [np.diag(wl.DTWMeasure().pairwise(target[4:], b[4:])).mean() for b in (source, mapped)]
    assert means == pytest.approx([372, 84], rel=0.02)
