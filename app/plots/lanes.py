"""A lane for each dimension along the alignment: both sides' traces, and their difference."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import (
    CustomJSTickFormatter,
    FixedTicker,
    Image,
    LinearColorMapper,
    MultiLine,
    Range1d,
    VStrip,
)

from warplens.analysis.mismatch.closeup import Closeup
from warplens.analysis.summary import quantity
from warplens.analysis.walk import Walk
from warplens.app.plots.chart import Axis, Chart, compact, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import GREY, A, B
from warplens.measures import TrajectoryComparison
from warplens.names import counted

_LONGEST_NAME = 14
_LEVELS = 127
_CLOCK_LABEL = "const time = track.data.clock[tick]; return `${+time?.toPrecision(4) || 0}`"


class Lanes(Figure[TrajectoryComparison, Closeup]):
    """Evenly spaced along the alignment, so that a stall takes room, and labelled in A's time."""

    def __init__(self, heading: str) -> None:
        ranges = {"x_range": Range1d(), "y_range": Range1d()}
        chart = Chart(Axis(counts=True), Axis(), grid_level=None, min_border_left=104, **ranges)
        chart.zoom_along_x()
        self._track = chart.for_overlay("track", "x", "y", "clock")
        clock = CustomJSTickFormatter(args={"track": self._track}, code=_CLOCK_LABEL)
        chart.x.model.update(formatter=clock)
        self._lanes = FixedTicker(ticks=[])
        # As text models, each new label would have Bokeh search the whole page for models.
        self._labels = CustomJSTickFormatter(args={"labels": []}, code="return labels[tick]")
        chart.y.model.update(ticker=self._lanes, formatter=self._labels)
        self._focus = new_source("x0", "x1")
        self._framed: TrajectoryComparison | None = None
        super().__init__(chart, heading=heading, cursor="rule")

    def _draw_frame(
        self, result: TrajectoryComparison, closeup: Closeup, labels: Sequence[str]
    ) -> None:
        plot, count, lanes = self.chart.plot, len(closeup.clock), max(len(labels), 1)
        if result is not self._framed:
            self._framed, rows = result, np.arange(count, dtype=np.float32)
            self._track.data = {"x": rows, "y": rows * 0 - 9, "clock": compact(closeup.clock)}
            plot.x_range.update(
                reset_start=-0.5, reset_end=count - 0.5, start=-0.5, end=count - 0.5
            )
            self.chart.x.name("Time of A, along the alignment", Walk.of(result).time_unit)
            self.card.resets += 1
        plot.y_range.update(start=lanes - 0.5, end=-0.5, reset_start=lanes - 0.5, reset_end=-0.5)
        self._lanes.ticks = list(range(len(labels)))
        self._labels.args = {"labels": list(labels)}
        edges = [[closeup.focus.start - 0.5], [closeup.focus.stop - 0.5]]
        is_all = closeup.focus.stop - closeup.focus.start == count
        self._focus.data = dict(zip(["x0", "x1"], [[], []] if is_all else edges, strict=True))


class Traces(Lanes):
    def __init__(self) -> None:
        super().__init__("Aligned traces")
        self._lines = new_source("xs", "ys", "color")
        self.chart.draw(self._focus, VStrip(fill_color=GREY, fill_alpha=0.16, line_color=None))
        lines = MultiLine(line_color="color", line_width=1.5, line_join="bevel")
        self.chart.draw(self._lines, lines)
        self.card.legend = [["a", "A"], ["b", "B"]]

    def _draw(self, result: TrajectoryComparison, closeup: Closeup) -> None:
        traces = closeup.traces
        low, high = traces.min(axis=(0, 2), keepdims=True), traces.max(axis=(0, 2), keepdims=True)
        heights = (traces - (low + high) / 2) / np.where(high > low, high - low, 1)
        ys = np.arange(traces.shape[1])[:, np.newaxis] - 0.8 * heights
        lines = list(ys.reshape(-1, len(closeup.rows)).astype(np.float32))
        self._lines.data = {
            "xs": [closeup.rows.astype(np.float32)] * len(lines),
            "ys": lines,
            "color": [color for color in (A, B) for _ in range(traces.shape[1])],
        }
        limits = zip(closeup.names, low.ravel().tolist(), high.ravel().tolist(), strict=False)
        labels = [f"{_short(name)}\n{_between(least, most)}" for name, least, most in limits]
        self._draw_frame(result, closeup, labels)
        self.card.caption = _which(len(labels), closeup)


class ResidualMap(Lanes):
    """In the colour of the side that is higher."""

    def __init__(self) -> None:
        super().__init__("Residuals")
        self._images = new_source("image", "x", "dw", "dh")
        opacities = np.linspace(0, 255, _LEVELS + 1)[1:].astype(int)
        of_a, of_b = ([f"{color}{alpha:02x}" for alpha in opacities] for color in (A, B))
        palette = [*of_a[::-1], "#00000000", *of_b]
        colors = LinearColorMapper(palette=palette, low=-_LEVELS - 0.5, high=_LEVELS + 0.5)
        self.chart.draw(self._images, Image(image="image", y=-0.5, color_mapper=colors))
        self.chart.draw(self._focus, VStrip(fill_color=None, line_color=GREY, line_dash=[3, 3]))

    def _draw(self, result: TrajectoryComparison, closeup: Closeup) -> None:
        tiles = closeup.tiles
        largest = max((float(np.abs(tile.values).max()) for tile in tiles), default=0) or 1.0
        images = [np.rint(tile.values / largest * _LEVELS).astype(np.int8, "C") for tile in tiles]
        for tile in tiles[1:]:  # The finer tile takes the place of this part of the whole.
            first, last = np.rint(np.divide(tile[:2], tiles[0].stop) * images[0].shape[1])
            images[0][:, int(first) : int(last)] = 0
        self._images.data = {
            "image": images,
            "x": [tile.start - 0.5 for tile in tiles],
            "dw": [tile.stop - tile.start for tile in tiles],
            "dh": [len(closeup.names)] * len(tiles),
        }
        self._draw_frame(result, closeup, list(map(_short, closeup.names)))
        unit = Walk.of(result).cost_unit.replace("nats", "√nats")
        self.card.param.update(
            caption=_which(len(closeup.names), closeup),
            absence="" if tiles else "This local metric has no part for each dimension",
            scale={
                "title": f"B − A ({unit})" if unit else "B − A",
                "colors": [A, f"{A}00 50%", f"{B}00 50%", B],
                "ticks": [quantity(value, digits=2) for value in (-largest, largest)],
            },
        )


def _which(shown: int, closeup: Closeup) -> str:
    if shown == closeup.dimensions:
        return ""
    return f"The {shown} of {counted(closeup.dimensions, 'dimension')} that differ most here"


def _between(low: float, high: float) -> str:
    """With digits enough to tell them apart."""
    digits = 2 + int(np.log10(max(abs(low), abs(high)) / (high - low) + 1)) if high > low else 3
    return " to ".join(quantity(value, digits=min(digits, 6)) for value in (low, high))


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:6]}…{name[7 - _LONGEST_NAME :]}"
