"""An embedding says nothing of single states, so GPS tracks are still measured in metres."""

import numpy as np
import pytest
from headless import Visit

import warplens as wl
from warplens.measures.embedding import EmbeddingMeasure


class Ends(EmbeddingMeasure):
    key = title = "t2vec_ends"

    def _embed(self, members):
        return np.array([each.states[-1] for each in members])


def test_errors_at_each_step():
    line, space = np.linspace([8, 60], [9, 60], 10), wl.LatentSpace(geometry="geographic")
    x, *ys = (wl.Trajectory(line + np.array([0, k / 100]), space=space) for k in range(4))
    study = wl.study_ensembles(x, ys, Ends())
    assert study.error_unit == "m"
    np.testing.assert_allclose(study.errors.errors.mean(axis=1), [1112, 2224, 3336], rtol=1e-3)


@pytest.mark.parametrize(("view", "name"), [("segment", "best_match"), ("corridors", "radius")])
def test_segments_and_corridors(view, name):
    query = {"page": "explore", "explore_view": view, "file": "sample:harbour", "measure": Ends.key}
    visit = Visit(supplied={Ends.key: Ends()}, **query).settle()
    assert isinstance(visit.state.selection.measure, Ends)
    assert {each["name"]: each["unit"] for each in visit.verdict.figures}[name] == "m"
