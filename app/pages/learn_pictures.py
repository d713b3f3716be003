"""A lesson's pictures, in the form that assets/lesson_plots.js draws."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from warplens.analysis.lessons.lesson import DECIMALS
from warplens.analysis.lessons.pictures import STEPS, Diagram, Matrix, Picture, Plot
from warplens.analysis.summary import quantity
from warplens.app.plots.style import GREY, RAMP, REACHABLE, ramp
from warplens.arrays import Bools, Floats

Spec = dict[str, Any]

_LEVELS = 128  # A pixel is one byte, in one of two ramps.


def number(value: float) -> str:
    value = round(value, DECIMALS)
    return (f"{value:z,.0f}" if value == round(value) else quantity(value)).replace("-", "−")


def rounded(points: Floats) -> Any:
    """Finer than any screen."""
    return points.round(4).tolist()


def picture(shown: Picture) -> Spec:
    if isinstance(shown, Plot):
        lines = [line._asdict() | {"points": rounded(line.points)} for line in shown.lines]
        legend = [] if shown.worst is None else [["longest", "Worst pair"]]
        return vars(shown) | {"lines": lines, "links": rounded(shown.links), "legend": legend}
    return _matrix(shown) if isinstance(shown, Matrix) else _diagram(shown)


def _matrix(matrix: Matrix) -> Spec:
    (n, m), most = matrix.values.shape, matrix.values.max()
    is_forbidden = False if matrix.admissible is None else ~matrix.admissible
    return {
        "heading": matrix.heading,
        "axes": matrix.axes,
        "limits": [-0.5, n - 0.5, -0.5, m - 0.5],
        "image": _image(matrix.values / (most or 1), is_forbidden, _cost_palette()),
        "path": rounded(matrix.path),
        "scale": {"title": matrix.scale, "colors": RAMP, "most": number(most)},
        "legend": [] if matrix.admissible is None else [["forbidden", "Forbidden"]],
    }


def _diagram(diagram: Diagram) -> Spec:
    raster, (a, b) = diagram.raster, diagram.raster.viewport
    return {
        "heading": "Free space" if len(diagram.path) else "No way through",
        "axes": STEPS,
        "limits": [a.start, a.end, b.start, b.end],
        "image": _image(raster.free, raster.reachable, _free_palette()),
        "path": rounded(diagram.path),
        "bottleneck": rounded(diagram.bottleneck),
        "legend": [["reachable", "Reachable"], ["free", f"Within {number(raster.epsilon)}"]],
    }


def _image(shares: Floats, in_second: Bools | bool, palette: bytes) -> str:
    """`shares` run from 0 to 1 along the first or the second of the palette's two ramps."""
    levels = np.rint(shares * (_LEVELS - 1)) + _LEVELS * in_second
    image = Image.fromarray(levels.T[::-1].astype(np.uint8))
    image.putpalette(palette, "RGBA")
    image.save(stream := BytesIO(), "png", compress_level=1)
    return f"data:image/png;base64,{b64encode(stream.getvalue()).decode()}"


@cache
def _cost_palette() -> bytes:
    opacities = np.append(np.ones(_LEVELS), np.linspace(0.3, 0.7, _LEVELS))
    return _palette(ramp(_LEVELS) + [GREY] * _LEVELS, opacities)


@cache
def _free_palette() -> bytes:
    fading_in = np.linspace(0, 1, _LEVELS)
    return _palette(
        [GREY] * _LEVELS + [REACHABLE] * _LEVELS, np.append(0.42 * fading_in, fading_in)
    )


def _palette(colors: Sequence[str], opacities: Floats) -> bytes:
    pairs = zip(colors, opacities, strict=True)
    return bytes.fromhex("".join(f"{color[1:]}{round(255 * alpha):02x}" for color, alpha in pairs))
