"""The colours and legends that every plot gives to a walk's moves."""

from typing import Any

import numpy as np

from warplens.analysis.walk import Move, Walk
from warplens.app.plots.style import GREY, INK, SUBSTITUTED, A, B

COLORS = {
    Move.PAIR: INK,
    Move.SUBSTITUTION: SUBSTITUTED,
    Move.SKIP_A: A,
    Move.SKIP_B: B,
    Move.UNMATCHED: GREY,
}
_LEGENDS = {
    Move.SUBSTITUTION: ["substituted", "Substitute"],
    Move.SKIP_A: ["a", "Skip A"],
    Move.SKIP_B: ["b", "Skip B"],
}


def edit_legend(walk: Walk) -> list[list[str]]:
    """The edits that this walk makes."""
    return [entry for move, entry in _LEGENDS.items() if walk.count(move)]


def worst_legend(walk: Walk) -> list[list[str]]:
    return [] if walk.worst is None else [["worst", worst_name(walk)]]


def worst_name(walk: Walk) -> str:
    return "Witness pair" if walk.is_maximum and not walk.is_monotone else "Worst pair"


def mass_shares(walk: Walk) -> Any:
    """Each row's mass over the greatest; 1 where all count alike."""
    return np.ones(len(walk.moves)) if walk.weights is None else walk.weights / walk.weights.max()
