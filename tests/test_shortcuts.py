"""The shortcuts through Bokeh give what Bokeh itself does."""

import numpy as np
import pytest
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.core.serialization import Deserializer, Serializer
from bokeh.models import Line, Plot, Scatter

from tests.headless import Visit
from warplens.app import shortcuts
from warplens.app.components import Card
from warplens.app.plots.chart import corners

shortcuts.take_shortcuts()


def test_every_model_of_a_page_has_bokehs_own_values(monkeypatch):
    plots = [card.plot.object for card in Visit().settle().parts(Card)]
    models = {model for plot in plots for model in plot.references()}
    quick = {model: model.properties_with_values(include_undefined=True) for model in models}
    monkeypatch.setattr(PropertyDescriptor, "_get_default", shortcuts._get_default)
    monkeypatch.setattr(PropertyDescriptor, "has_unstable_default", shortcuts._has_unstable_default)
    assert len(models) > 100
    for model, values in quick.items():
        assert repr(values) == repr(model.properties_with_values(include_undefined=True))


def test_models_share_no_default_that_can_change():
    first, second = Plot(), Plot()
    first.tags.append("mine")
    assert (first.tags, second.tags, Plot().tags) == (["mine"], [], [])
    assert first.x_range is not second.x_range


def test_a_theme_reaches_only_its_own_model():
    plain, themed = Line(), Line()
    assert plain.line_width == 1
    themed.apply_theme({"line_width": 3})
    assert (plain.line_width, themed.line_width, Scatter().line_width) == (1, 3, 1)


@pytest.mark.parametrize(("count", "frames"), [(0, 0), (1024, 0), (1025, 1)])
def test_an_array_arrives_whole_with_or_without_a_frame_of_its_own(count, frames):
    values = np.random.default_rng(0).normal(size=count)
    sent = Serializer().serialize(values)
    assert len(sent.buffers) == frames
    np.testing.assert_array_equal(Deserializer().deserialize(sent), values)


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ([], []),
        ([[1, 2]], [0]),
        ([[0, 0], [1, 1], [3, 3], [3, 4], [3, 5], [4, 5]], [0, 2, 4, 5]),
        ([[0, 0], [2, 0], [1, 0]], [0, 1, 2]),
        ([[0, 0], [1, 0], [1, 0], [1, 1]], [0, 1, 2, 3]),
        ([[0, 0], [1, 1], [np.nan, np.nan], [2, 2], [3, 3]], [0, 1, 2, 3, 4]),
    ],
)
def test_a_line_keeps_its_ends_turns_and_gaps(line, kept):
    line = np.array(line, float).reshape(-1, 2)
    np.testing.assert_array_equal(corners(line), line[kept])
