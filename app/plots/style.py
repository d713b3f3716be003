"""The plots' colours. Axes and grids take theirs from the page's theme, in card.css."""

import numpy as np
from bokeh.models import Scatter

# These read on light and on dark, and match the swatches of theme.css.
A, B = "#3d85e0", "#ec8a1b"
TEAL, REACHABLE, GREY, WORST = "#17a398", "#35b8a9", "#8792a2", "#e8356d"
SUBSTITUTED = "#a24be0"
INK, SLATE, PAPER = "#141a29", "#626d82", "#ffffff"
HALO = "#ffffffcc"  # Beneath a line, so that it shows on any colour.

# For branches, clusters and labels. The first six are Okabe and Ito's hues, for colour blindness.
CATEGORIES = (
    *(TEAL, "#e69f00", "#cc5fa8", "#56b4e9", "#d55e00", "#2f6fc4"),
    *("#8e5fd9", "#a3a32a", "#9c6b4e", "#5fc46a"),
)
# Without A's blue, and with the hues near the worst particle's last.
BRANCHES = tuple(CATEGORIES[k] for k in (0, 1, 6, 7, 8, 9, 4, 2))
# Lightness falls steadily, so the order survives any colour blindness; low values are pale.
RAMP = ("#eff8e2", "#bfe6c4", "#6cc9b3", "#2ba3ab", "#2677a0", "#314a87", "#2b2350")


def ramp(levels: int) -> list[str]:
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in RAMP])
    at = np.linspace(0, len(stops) - 1, levels)
    channels = [np.interp(at, np.arange(len(stops)), channel) for channel in stops.T]
    return ["#" + color.tobytes().hex() for color in np.rint(channels).T.astype(np.uint8)]


def branch_color(branch: int) -> str:
    return BRANCHES[branch % len(BRANCHES)]


def swatch(color: str) -> str:
    """The name of one of `SWATCHES` in a card's legend."""
    return f"color-{color[1:]}"


# A stylesheet for a card whose legend has such names.
SWATCHES = "".join(
    f"i.{swatch(color)} {{ background: {color}; }}" for color in (*CATEGORIES, GREY, WORST, A, B)
)


def worst_marker() -> Scatter:
    """The worst pair on the chosen measure's alignment."""
    return Scatter(marker="diamond", size=17, fill_color=WORST, line_color=PAPER, line_width=1.5)


def bottleneck_marker() -> Scatter:
    """The pair that decides the Fréchet distance."""
    return Scatter(marker="circle", size=14, fill_color=None, line_color=WORST, line_width=2.5)
