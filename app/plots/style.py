"""The plots' colours. Axes and grids take theirs from the page's theme, in card.css."""

from bokeh.models import Scatter

# These read on light and on dark, and match the swatches of theme.css.
A, B = "#3d85e0", "#ec8a1b"
TEAL, REACHABLE, GREY, WORST = "#17a398", "#35b8a9", "#8792a2", "#e8356d"
SUBSTITUTED = "#a24be0"
INK, SLATE, PAPER = "#141a29", "#626d82", "#ffffff"
HALO = "#ffffffcc"  # Beneath a line, so that it shows on any colour.


def worst_marker() -> Scatter:
    """The worst pair on the chosen measure's alignment."""
    return Scatter(marker="diamond", size=17, fill_color=WORST, line_color=PAPER, line_width=1.5)


def bottleneck_marker() -> Scatter:
    """The pair that decides the Fréchet distance."""
    return Scatter(marker="circle", size=14, fill_color=None, line_color=WORST, line_width=2.5)
