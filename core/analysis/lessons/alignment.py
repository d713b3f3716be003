"""Lessons on which states may be paired: warping, order, sampling, windows and ends."""

import numpy as np

from warplens.analysis.free_space import FreeSpace
from warplens.analysis.lessons.lesson import Claim, Control, Example, Lesson, below, rises, same
from warplens.analysis.lessons.pictures import Reading, costs, diagram, pairing
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.measures import (
    DiscreteFrechetMeasure,
    DTWMeasure,
    FrechetMeasure,
    HausdorffMeasure,
    PointwiseMeasure,
)


def _speed(delay: float) -> Example:
    phase = np.linspace(0, 1, 41)
    late = phase - delay / 40 * np.sin(np.pi * phase)
    a, b = (np.sin(2 * np.pi * each) for each in (phase, late))
    dtw = DTWMeasure(normalize="path_length").compare(a, b)
    readings = {
        "pointwise": Reading("Pointwise", PointwiseMeasure().distance(a, b), "other", "no warping"),
        "dtw": Reading("Normalised DTW", dtw.value, "sum", "what is left of the shape"),
        "timing": Reading("Timing", dtw.timing_distortion or 0, "plain dashed", "mean phase gap"),
    }
    limits = -1, 41, -1.2, 1.2
    return Example(
        readings, lambda: [pairing("One wave, two paces", limits, a, b, dtw), costs(a, b, dtw)]
    )


SPEED = Lesson(
    "speed",
    "Same route, another speed",
    Claim(
        "DTW forgives a change of pace; a pointwise distance does not.",
        lambda s: below(s.of("dtw", 1), s.of("pointwise", 1) / 2),
    ),
    [
        Claim(
            "Compared step for step, B looks worse the further it falls behind.",
            lambda s: rises(s.of("pointwise")),
        ),
        Claim(
            "DTW lets A wait for it, and never rises above 0.05.",
            lambda s: below(s.of("dtw"), 0.05),
        ),
        Claim(
            "The delay is not lost: it bends the path, and the timing score grows with it.",
            lambda s: s.at("timing", 0) == 0 and rises(s.of("timing")),
        ),
    ],
    '"timing" = 1/{|π|} ∑_{(i,j)∈π} |i/{n−1} − j/{m−1}|',
    Control("Hold B back, and watch the path bend.", "B’s delay, in steps", 0, 10, 1, 6),
    _speed,
    "Score",
)


def _reversal(count: float) -> Example:
    angles = np.linspace(np.pi, 0, 16)
    a = np.column_stack([5 * np.cos(angles), 9 * np.sin(angles)])
    b, turned = a.copy(), slice(8 - int(count) // 2, 8 + int(count) // 2)
    b[turned] = a[turned][::-1]
    frechet, dtw = DiscreteFrechetMeasure().compare(a, b), DTWMeasure(normalize="path_length")
    readings = {
        "hausdorff": Reading("Hausdorff", HausdorffMeasure().distance(a, b), "other", "any order"),
        "dtw": Reading("Normalised DTW", dtw.distance(a, b), "sum dashed", "in order"),
        "frechet": Reading("Discrete Fréchet", frechet.value, "worst", "in order"),
    }
    return Example(
        readings,
        lambda: [
            pairing("The same states", (-5.5, 5.5, -1, 9.5), a, b, frechet),
            costs(a, b, dtw.compare(a, b)),
        ],
    )


REVERSAL = Lesson(
    "reversal",
    "Reversal and Hausdorff",
    Claim("Hausdorff cannot tell forwards from backwards.", lambda s: s.at("hausdorff", 16) == 0),
    [
        Claim(
            "It asks only how far each state is from the nearest one opposite, so it is 0 in any "
            "order.",
            lambda s: same(s.of("hausdorff"), 0),
        ),
        Claim(
            "DTW and Fréchet may never step back, so each further reversal costs more.",
            lambda s: rises(s.of("dtw")) and rises(s.of("frechet")),
        ),
        Claim(
            "With all 16 states reversed, the leash must span the whole arch, 10 wide.",
            lambda s: same(s.at("frechet", 16), 10),
        ),
    ],
    "h(A,B) = max_i min_j d(a_i,b_j) ; Hausdorff = max(h(A,B), h(B,A))",
    Control("Reverse more of B, then all of it.", "States reversed", 0, 16, 2, 10),
    _reversal,
)


def _sampling(count: float) -> Example:
    a = np.linspace([0, 0], [4.8, 6.4], int(count))
    b = np.linspace([-0.8, 0.6], [4, 7], int(count) + 1)
    discrete, frechet = DiscreteFrechetMeasure().compare(a, b), FrechetMeasure()
    readings = {
        "discrete": Reading("Discrete Fréchet", discrete.value, "worst", "hops between states"),
        "continuous": Reading(
            "Continuous Fréchet", frechet.distance(a, b), "other dashed", "glides"
        ),
        "dtw": Reading("Raw DTW", DTWMeasure().distance(a, b), note="a sum over the pairs"),
    }
    return Example(
        readings,
        lambda: [
            pairing("Two straight lines", (-1, 5, -0.3, 7.3), a, b, discrete),
            diagram(FreeSpace(frechet, Trajectory(a), Trajectory(b)), discrete.value),
        ],
    )


SAMPLING = Lesson(
    "sampling",
    "Discrete against continuous",
    Claim(
        "Discrete measures see the sampling; continuous Fréchet sees the curve.",
        lambda s: (
            np.ptp(s.of("continuous")) == 0 < min(np.ptp(s.of("dtw")), np.ptp(s.of("discrete")))
        ),
    ),
    [
        Claim(
            "The lines are 1 apart, and continuous Fréchet says so at every sampling.",
            lambda s: same(s.of("continuous"), 1),
        ),
        Claim(
            "Discrete Fréchet may stand only on the states, so it says more, and closes in as they "
            "get denser.",
            lambda s: below(s.of("continuous"), s.of("discrete")) and rises(-s.of("discrete")),
        ),
        Claim(
            "Raw DTW goes the other way: more states make a larger sum.",
            lambda s: rises(s.of("dtw")),
        ),
    ],
    '"continuous" ≤ "discrete" ≤ "continuous" + "longest segment"',
    Control("Sample the same two lines more densely.", "States of A", 3, 21, 2, 3),
    _sampling,
)


def _bump(centre: int) -> Floats:
    return np.asarray(np.cos(np.clip((np.arange(30) - centre) / 5, -1, 1) * np.pi / 2) ** 2)


def _band(radius: float) -> Example:
    a, b, banded = _bump(10), _bump(18), DTWMeasure(window=int(radius))
    dtw, (_, first, last) = banded.compare(a, b), banded.window_ranges(a, b).T[..., np.newaxis]
    admissible = (first <= np.arange(len(b))) & (np.arange(len(b)) <= last)
    readings = {
        "banded": Reading("Raw DTW", dtw.value, "sum", "within the band"),
        "free": Reading("Raw DTW", DTWMeasure().distance(a, b), "plain dashed", "with no band"),
        "cells": Reading("Cells", dtw.diagnostics["admissible_cells"], note="that may be used"),
    }
    limits = -0.5, 30, -0.1, 1.1
    return Example(
        readings,
        lambda: [pairing("One event, late", limits, a, b, dtw), costs(a, b, dtw, admissible)],
    )


BAND = Lesson(
    "band",
    "What a band forbids",
    Claim(
        "A band sets how late an event may be and still go unnoticed.",
        lambda s: s.at("banded", 8) == 0 < s.at("banded", 7),
    ),
    [
        Claim(
            "B’s event comes 8 steps late, which free warping hides entirely: DTW is 0, as it is "
            "in any band that wide.",
            lambda s: same(s.of("free"), 0) and same(s.of("banded", 8), 0),
        ),
        Claim(
            "A narrower band forbids that path, and the narrower it is, the more the delay costs.",
            lambda s: rises(-s.of("banded", last=8)),
        ),
        Claim(
            "It also saves work: at radius 0, only the 30 cells of the diagonal are left.",
            lambda s: rises(s.of("cells")) and s.at("cells", 0) == 30,
        ),
    ],
    '|i − j| ≤ r "for every" (i,j) ∈ π',
    Control("Widen the band until the delay vanishes.", "Radius r, in steps", 0, 12, 1, 4),
    _band,
)


def _ends(count: float) -> Example:
    a = np.column_stack([np.arange(6.0), 0.6 * np.sin(np.arange(6.0) * 0.6)])
    headings = np.minimum(0.25 * np.arange(1, int(count) + 1), 1.4)
    fall = np.column_stack([np.cos(headings), -np.sin(headings)]).cumsum(axis=0)
    b = np.concatenate([a, a[-1] + fall]) + np.array([0, 0.5])
    closed, free = DTWMeasure().compare(a, b), DTWMeasure(boundary="open_end").compare(a, b)
    priced = DTWMeasure(boundary="open_end", unmatched_cost=1).distance(a, b)
    readings = {
        "closed": Reading("Raw DTW", closed.value, "sum", "closed ends"),
        "open": Reading("Raw DTW", free.value, "worst", "open end"),
        "priced": Reading("Raw DTW", priced, "other dashed", "open end, at a price"),
    }
    limits = -0.3, 10, -8, 1.5
    return Example(
        readings,
        lambda: [pairing("Closed", limits, a, b, closed), pairing("Open", limits, a, b, free)],
    )


ENDS = Lesson(
    "ends",
    "Open ends",
    Claim(
        "Closed ends force a match; an open end skips the failure.",
        lambda s: s.at("open", 10) == s.at("open", 0) == s.at("closed", 0) < s.at("closed", 10),
    ),
    [
        Claim(
            "With closed ends, A’s last state must answer for all of B’s overrun, and each step "
            "costs more than the one before.",
            lambda s: rises(np.diff(s.of("closed"), prepend=s.at("closed", 0))),
        ),
        Claim(
            "An open end stops where A does, and reports 3 however far B falls.",
            lambda s: same(s.of("open"), 3),
        ),
        Claim(
            "A price of 1 for each state left out is the middle way.",
            lambda s: (
                same(s.of("priced") - s.of("open"), 1 * s.settings)
                and below(s.of("priced", 1), s.of("closed", 1))
            ),
        ),
    ],
    '"closed" = D(n,m) ; "open" = min_j (D(n,j) + "price" ⋅ (m − j))',
    Control("Let B run on past the end of A.", "States of overrun", 0, 10, 1, 7),
    _ends,
)
