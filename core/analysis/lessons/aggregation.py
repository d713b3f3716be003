"""Lessons on what becomes of the costs: a sum, a maximum, a count of matches, a soft minimum."""

# ruff: noqa: RUF001

import numpy as np

from warplens.analysis.lessons.lesson import Claim, Control, Example, Lesson, below, rises, same
from warplens.analysis.lessons.pictures import Matrix, Reading, pairing
from warplens.measures import (
    DiscreteFrechetMeasure,
    DTWMeasure,
    EDRMeasure,
    LCSSMeasure,
    SoftDTWDivergenceMeasure,
    SoftDTWMeasure,
)


def _spike(height: float) -> Example:
    a, b, c = np.zeros(10), np.full(10, 0.5), np.zeros(10)
    c[5] = height
    dtw, frechet = DTWMeasure(normalize="path_length"), DiscreteFrechetMeasure()
    readings = {
        "dtw_b": Reading("Normalised DTW", dtw.distance(a, b), "sum dashed", "A to B, the offset"),
        "dtw_c": Reading("Normalised DTW", dtw.distance(a, c), "sum", "A to C, the spike"),
        "frechet_b": Reading("Discrete Fréchet", frechet.distance(a, b), "worst dashed", "A to B"),
        "frechet_c": Reading("Discrete Fréchet", frechet.distance(a, c), "worst", "A to C"),
    }
    limits = -0.3, 9.3, -0.4, 6.3
    return Example(
        readings,
        lambda: [
            pairing("Always a little off", limits, a, b, dtw.compare(a, b)),
            pairing("Far off, once", limits, a, c, frechet.compare(a, c), "AC"),
        ],
    )


SPIKE = Lesson(
    "spike",
    "Offset against spike",
    Claim(
        "DTW and Fréchet can disagree on which curve is closer.",
        lambda s: (
            s.at("dtw_c", 3) < s.at("dtw_b", 3) and s.at("frechet_b", 3) < s.at("frechet_c", 3)
        ),
    ),
    [
        Claim(
            "B is 0.5 off at every step, and both measures say so.",
            lambda s: same([s.of("dtw_b"), s.of("frechet_b")], 0.5),
        ),
        Claim(
            "C strays only once: Fréchet reports the whole spike, while normalised DTW spreads it "
            "over 10 pairs.",
            lambda s: same([s.of("frechet_c"), 10 * s.of("dtw_c")], s.settings),
        ),
        Claim(
            "So Fréchet prefers B as soon as the spike passes 0.5, and DTW not until it passes 5.",
            lambda s: (
                same(s.of("frechet_c") > s.of("frechet_b"), s.settings > 0.5)
                and same(s.of("dtw_c") > s.of("dtw_b"), s.settings > 5)
            ),
        ),
    ],
    "DTW = min_π ∑_{(i,j)∈π} d(a_i,b_j) ; Fréchet = min_π max_{(i,j)∈π} d(a_i,b_j)",
    Control("Raise the spike until DTW changes its mind.", "Height of the spike", 0, 6, 0.1, 3),
    _spike,
)


def _repeats(count: float) -> Example:
    a, b = np.array([0.0, 2]), np.array([0.0, 1, 2])
    c = np.repeat(b, [1, int(count), 1])
    dtw, frechet = DTWMeasure(), DiscreteFrechetMeasure()
    ab, bc, ac = (dtw.compare(*pair) for pair in ((a, b), (b, c), (a, c)))
    readings = {
        "ab": Reading("Raw DTW", ab.value, note="A to B"),
        "bc": Reading("Raw DTW", bc.value, note="B to C"),
        "via": Reading("By way of B", ab.value + bc.value, "sum dashed", "those two, added"),
        "ac": Reading("Raw DTW", ac.value, "sum", "A to C, directly"),
        "frechet": Reading("Discrete Fréchet", frechet.distance(a, c), note="A to C"),
    }
    limits = -0.3, 11.5, -0.3, 2.3
    return Example(
        readings,
        lambda: [
            pairing("C is B with a pause", limits, b, c, bc, "BC"),
            pairing("A pays for each repeat", limits, a, c, ac, "AC"),
        ],
    )


REPEATS = Lesson(
    "repeats",
    "Repeats and the triangle",
    Claim(
        "Repeats cost nothing, so DTW breaks the triangle inequality.",
        lambda s: same(s.of("bc"), 0) and below(s.of("via", 2), s.of("ac", 2)),
    ),
    [
        Claim(
            "C only lingers on B’s middle state, so DTW puts them 0 apart however long it stays.",
            lambda s: same(s.of("bc"), 0),
        ),
        Claim(
            "A lacks that state and pays 1 for each copy, yet the way round through B costs 1 in "
            "all.",
            lambda s: same(s.of("ac"), 1 * s.settings) and same(s.of("via"), 1),
        ),
        Claim(
            "Fréchet takes the worst pair once, and stays at 1.",
            lambda s: same(s.of("frechet"), 1),
        ),
    ],
    'DTW(A,C) ≰ DTW(A,B) + DTW(B,C) ; "in general"',
    Control("Make C wait, and the direct way grows longer.", "Copies of the state", 1, 10, 1, 5),
    _repeats,
)


def _threshold(epsilon: float) -> Example:
    a = np.column_stack([np.arange(12.0), np.array([0, 1, 3, 4, 4, 3, 3, 2, 0, 0, 1, 3]) / 4])
    detour = [[4.5, 3], [5, 4.5], [6, 4.5], [6.5, 3]]
    b = np.insert(a + np.array([0, 0.5]), 6, detour, axis=0)
    lcss, edr = LCSSMeasure(epsilon=epsilon).compare(a, b), EDRMeasure(epsilon=epsilon)
    share = edr.replace(normalize="max_length").distance(a, b)
    readings = {
        "lcss": Reading("LCSS", lcss.value, "sum", "share of A unmatched"),
        "share": Reading("Normalised EDR", share, "other dashed", "edits per state of B"),
        "edr": Reading("EDR", edr.distance(a, b), note="edits"),
    }
    return Example(readings, lambda: [pairing("Matches within ε", (-1, 12, -1, 5), a, b, lcss)])


THRESHOLD = Lesson(
    "threshold",
    "LCSS and EDR jump at ε",
    Claim(
        "LCSS forgives a gap, EDR charges for it, and both jump at ε.",
        lambda s: (
            s.at("lcss", 0.5) == 0 < s.at("edr", 0.5)
            and all(s.at(name, 0.48) - s.at(name, 0.5) > 0.5 for name in ("lcss", "share"))
        ),
    ),
    [
        Claim(
            "While ε is under 0.5, the distance at which B follows A, nothing matches and both "
            "give their worst score, 1.",
            lambda s: all(same(s.of(name) == 1, s.settings < 0.5) for name in ("lcss", "share")),
        ),
        Claim(
            "From 0.5 on, all of A matches, and LCSS is 0 as if B had made no detour.",
            lambda s: same(s.of("lcss", 0.5), 0),
        ),
        Claim(
            "EDR still counts 4 edits, one for each state of the detour.",
            lambda s: same(s.of("edr", 0.5), 4),
        ),
    ],
    'LCSS = 1 − {"matches"}/{min(n,m)} ; EDR = "skips" + "substitutions"',
    Control("Lower ε slowly, and find the cliff.", "Threshold ε", 0, 1, 0.02, 0.6),
    _threshold,
    "Score, from 0 to 1",
)


def _softness(gamma: float) -> Example:
    a = np.sin(np.linspace(0, 3 * np.pi, 24))
    b = 0.8 * a
    soft = SoftDTWMeasure(gamma=gamma)
    own, other = soft.distance(a, a), soft.compare(a, b)
    divergence = SoftDTWDivergenceMeasure(gamma=gamma)
    readings = {
        "own": Reading("Soft-DTW", own, note="A to itself"),
        "other": Reading("Soft-DTW", other.value, note="A to B"),
        "margin": Reading("Difference", other.value - own, "worst", "negative if B wins"),
        "divergence_own": Reading("Divergence", divergence.distance(a, a), note="A to itself"),
        "divergence": Reading("Divergence", divergence.distance(a, b), "sum dashed", "A to B"),
    }
    return Example(
        readings,
        lambda: [
            pairing("B is a flatter A", (-0.5, 24, -1.2, 1.2), a, b, other),
            Matrix("Expected path", "Chance", soft.expected_alignment(a, b)),
        ],
    )


SOFTNESS = Lesson(
    "soft",
    "Soft-DTW’s bias",
    Claim(
        "Soft-DTW can rate a flattened copy above the original.",
        lambda s: s.at("other", 2) < s.at("own", 2),
    ),
    [
        Claim(
            "At γ = 0 it is DTW, but as γ rises more paths count, and even A against itself sinks "
            "below 0.",
            lambda s: s.at("own", 0) == 0 and rises(-s.of("own")),
        ),
        Claim(
            "By γ = 2, B scores lower against A than A does, so training on this loss would "
            "reward the flattening.",
            lambda s: s.at("margin", 0) > 0 and below(s.of("margin", 2), 0),
        ),
        Claim(
            "The divergence subtracts the bias: it stays 0 for A, and positive for B.",
            lambda s: same(s.of("divergence_own"), 0) and below(0, s.of("divergence")),
        ),
    ],
    'S = {−γ} log ∑_π e^{−cost(π)∕γ} ; "divergence" = S(A,B) − {S(A,A) + S(B,B)}/2',
    Control("Cool γ to zero, and watch the path sharpen.", "Temperature γ", 0, 4, 0.1, 2),
    _softness,
    "Squared distance",
)
