"""A space's dimension mask holds in the recommended recipe, through every door."""

import json
from typing import get_args

import numpy as np
import pytest

import warplens as wl
from warplens.app.measure_settings import AppliedSettings
from warplens.data.space import Geometry
from warplens.measures.settings import to_flags, to_python


@pytest.mark.parametrize("geometry", [None, *get_args(Geometry)])
def test_the_recipe_leaves_masked_dimensions_out(geometry, rng, run):
    states = rng.normal(size=(2, 30, 3))

    def pair(states, mask):
        space = wl.LatentSpace(geometry=geometry, dimension_mask=mask)
        return [wl.Trajectory(z, std=z**2, space=space, id=k) for k, z in enumerate(states)]

    narrow, masked = pair(states[..., ::2], None), pair(states, [True, False, True])
    right = pytest.approx(wl.recommended(*narrow).fit(narrow).distance(*narrow))
    measure = wl.recommended(*masked).fit(masked)
    assert measure.distance(*masked) == right
    assert wl.explain(*masked).result.value == right
    assert AppliedSettings({}, *masked, {}).measure.fit(masked).distance(*masked) == right
    soft = [AppliedSettings({"measure": "soft_dtw"}, *own, {}).measure for own in (masked, narrow)]
    assert soft[0].distance(*masked) == pytest.approx(soft[1].distance(*narrow))
    assert eval(to_python(measure)).fit(masked).distance(*masked) == right
    wl.save(wl.Collection(masked), "masked.warplens")
    for flags in ("", " ".join(to_flags(measure))):
        assert json.loads(run(f"compare masked.warplens --json {flags}")[1])["value"] == right


def test_edits_keep_per_step_metadata_in_step():
    a, b = (
        wl.Trajectory(ramp, metadata={"value": 10 * ramp, "note": "kept", f"own{n}": ramp})
        for n in (20, 35)
        for ramp in [np.linspace(0, 1, n) ** (n / 20)]
    )
    mixed = wl.blend(a, b, wl.DTWMeasure())
    np.testing.assert_allclose(mixed.metadata["value"], 10 * mixed.states[:, 0])
    assert mixed.metadata["note"] == "kept" and not {"own20", "own35"} & mixed.metadata.keys()
