"""How a result shows itself in a notebook: static HTML, in the notebook's own colours."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from warplens.analysis.summary import quantity, summarize, value_text
from warplens.analysis.walk import Walk
from warplens.arrays import Floats
from warplens.measures import TrajectoryComparison

_WIDTH, _HEIGHT, _POINTS = 520, 56, 400
_CELL = 'style="text-align:left;padding:2px 14px 2px 0"'


def result_html(
    result: TrajectoryComparison,
    sentence: str | None = None,
    marked: Sequence[tuple[int, int]] = (),
    table: Sequence[Sequence[str]] = (),
    notes: Sequence[str] = (),
) -> str:
    """`marked` are ranges of the walk's rows, and `table` begins with its headings."""
    facts = result.diagnostics
    figures = {facts["title"]: f"{value_text(result)} {facts['units']['value']}"}
    profiles = []
    if result.shape_distortion is not None and result.timing_distortion is not None:
        walk = Walk.of(result)
        figures["Worst pair"] = quantity(walk.worst_cost, walk.cost_unit, 4)
        figures["Shape"] = quantity(result.shape_distortion, walk.cost_unit, 4)
        figures["Timing"] = quantity(result.timing_distortion, digits=4)
        profiles = [
            profile_html("Cost along the alignment", walk.costs, walk.cost_unit, marked),
            profile_html("Lag of B", walk.lags, walk.time_unit, marked),
        ]
    parts = [table_html([list(figures), list(figures.values())]), *profiles, table_html(table)]
    return display_html(sentence or summarize(result), parts, notes, facts)


def display_html(
    sentence: str, markup: Sequence[str], notes: Sequence[str], facts: Mapping[str, Any]
) -> str:
    parts = [f"<p><b>{escape(sentence)}</b></p>", *markup]
    parts += [f"<p>{escape(note)}</p>" for note in notes if note]
    contract = escape(json.dumps(facts, indent=1, ensure_ascii=False))
    parts.append(f"<details><summary>Diagnostics</summary><pre>{contract}</pre></details>")
    # The classes keep MathJax from reading users' text as TeX.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def table_html(rows: Sequence[Sequence[str]]) -> str:
    lines = (
        "".join(f"<{tag} {_CELL}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th", *["td"] * len(rows)], rows, strict=False)
    )
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>" if rows else ""


def profile_html(title: str, values: Floats, unit: str, marked: Sequence[tuple[int, int]]) -> str:
    """Each point is the value of its rows that lies farthest from zero, so no spike is lost."""
    values, scale = np.nan_to_num(values), _WIDTH / len(values)
    starts = np.arange(0, len(values), len(values) // _POINTS + 1)
    highs, lows = (pick.reduceat(values, starts) for pick in (np.maximum, np.minimum))
    low, high = min(lows.min(), 0), max(highs.max(), 0)
    ys = 2 + (_HEIGHT - 4) * (high - np.where(highs >= -lows, highs, lows)) / (high - low or 1)
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip((starts + 0.5) * scale, ys, strict=True))
    bands = "".join(
        f'<rect x="{first * scale:.1f}" width="{max((last + 1 - first) * scale, 2):.1f}" '
        f'height="{_HEIGHT}" fill="#e8356d" opacity="0.15"/>'
        for first, last in marked
    )
    caption = escape(f"{title}, from {quantity(low)} to {quantity(high, unit)}")
    return (
        f'<div style="opacity:0.7;font-size:85%">{caption}</div>'
        f'<svg width="{_WIDTH}" height="{_HEIGHT}" role="img" aria-label="{caption}">{bands}'
        f'<polyline points="{points}" fill="none" stroke="#17a398" stroke-width="1.5"/></svg>'
    )
