"""The part of a plane that is in view, as a URL or a card's message gives it."""

import math
from collections.abc import Mapping
from typing import Any

from warplens.errors import InputError

MOST_PIXELS = 1600

Zoom = tuple[float, float, float, float]
Size = tuple[int, int]


def reported_view(message: Mapping[str, Any]) -> tuple[Zoom | None, Size]:
    """From a card with `reports_view`: its zoom, if any, and its size in pixels."""
    width, height = (min(max(int(count), 1), MOST_PIXELS) for count in message["pixels"])
    return parse_zoom(message["zoom"]) if message["zoom"] else None, (width, height)


def parse_zoom(text: str) -> Zoom:
    match finite_numbers(text):
        case [a_start, a_end, b_start, b_end] if a_start < a_end and b_start < b_end:
            return a_start, a_end, b_start, b_end
    raise InputError(f"zoom must be a start and an end for A and for B, not {text!r}.")


def finite_numbers(text: str) -> list[float]:
    """Those between commas; none, unless all are finite."""
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
