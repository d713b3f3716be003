"""Lessons on what is being compared: the states' units, a projection of them, a mean of them."""

# ruff: noqa: RUF001

import numpy as np

from warplens.analysis.lessons.lesson import Claim, Control, Example, Lesson, below, rises, same
from warplens.analysis.lessons.pictures import Line, Matrix, Picture, Plot, Reading, over_steps
from warplens.analysis.projection import COMPONENTS, project
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.measures import DiscreteFrechetMeasure, DTWMeasure
from warplens.metrics import EuclideanMetric


def _lines(*curves: Floats) -> list[Line]:
    return [Line(name, name.lower(), points) for name, points in zip("ABC", curves, strict=False)]


def _units(factor: float) -> Example:
    phase = np.linspace(0, 1, 30)
    turn, hum = 2 * np.sin(np.pi * phase), 0.2 * np.sin(4 * np.pi * phase)
    pairs = (turn, hum), (0.9 * turn, hum + 0.15), (-turn, hum)
    a, b, c = runs = [np.column_stack([first, factor * second]) for first, second in pairs]
    plain = DTWMeasure(normalize="path_length")
    scaled = plain.replace(local_metric="standardized").fit(runs)
    readings = {
        "plain_b": Reading("Euclidean", plain.distance(a, b), "worst", "normalised DTW, A to B"),
        "plain_c": Reading("Euclidean", plain.distance(a, c), "worst dashed", "A to C"),
        "scaled_b": Reading("Standardised", scaled.distance(a, b), "sum", "A to B"),
        "scaled_c": Reading("Standardised", scaled.distance(a, c), "sum dashed", "A to C"),
    }

    def dimension(k: int, heading: str) -> Plot:
        lines = _lines(*(over_steps(run[:, k]) for run in runs))
        reach = 24 if k else 2.5
        return Plot(heading, ("Step", f"Dimension {k}"), (-0.5, 30, -reach, reach), lines)

    return Example(
        readings, lambda: [dimension(0, "C turns the other way"), dimension(1, "B’s sensor is off")]
    )


UNITS = Lesson(
    "units",
    "Unscaled dimensions",
    Claim(
        "A change of units can change which trajectory is nearest.",
        lambda s: (
            s.at("plain_b", 2) < s.at("plain_c", 2) and s.at("plain_b", 60) > s.at("plain_c", 60)
        ),
    ),
    [
        Claim(
            "B turns as A does and C does not, so on like scales B is much the nearer.",
            lambda s: s.at("plain_b", 2) < s.at("plain_c", 2) / 3,
        ),
        Claim(
            "Multiply the other dimension by 50, and a slight bias in it outweighs the turn.",
            lambda s: rises(s.of("plain_b")) and below(s.of("plain_c", 50), s.of("plain_b", 50)),
        ),
        Claim(
            "Standardised distances are the same in any units, and keep B nearer.",
            lambda s: (
                same([np.ptp(s.of("scaled_b")), np.ptp(s.of("scaled_c"))], 0)
                and below(s.of("scaled_b"), s.of("scaled_c"))
            ),
        ),
    ],
    "d(a,b) = √{∑_k {(a_k − b_k)^2}/{σ_k^2}}",
    Control("Shrink dimension 1 until B is nearest again.", "Factor on dimension 1", 2, 60, 2, 50),
    _units,
)


def _projection(height: float) -> Example:
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    a = np.column_stack([6 * np.cos(angles), 5 * np.sin(angles), np.zeros(32)])
    b = np.column_stack([a[:, :2], height * np.sin(2 * angles)])
    first, second = project(Trajectory(a), Trajectory(b), EuclideanMetric(), COMPONENTS)
    flat_a, flat_b = np.column_stack([first.a, second.a]), np.column_stack([first.b, second.b])
    frechet, kept = DiscreteFrechetMeasure(), (first.variance or 0) + (second.variance or 0)
    readings = {
        "full": Reading("Discrete Fréchet", frechet.distance(a, b), "worst", "in all dimensions"),
        "flat": Reading("Discrete Fréchet", frechet.distance(flat_a, flat_b), "other", "after PCA"),
        "kept": Reading("Variance kept", 100 * kept, note="per cent"),
    }

    def pictures() -> list[Picture]:
        flat, heights = _lines(flat_a, flat_b), _lines(over_steps(a[:, 2]), over_steps(b[:, 2]))
        return [
            Plot("What PCA keeps", ("PC1", "PC2"), (-6.3, 6.3, -5.3, 5.3), flat, is_map=True),
            Plot("What it drops", ("Step", "Height"), (-0.5, 32, -3.5, 3.5), heights),
        ]

    return Example(readings, pictures)


PROJECTION = Lesson(
    "pca",
    "Measuring after PCA",
    Claim(
        "Measure after PCA, and you measure the picture.",
        lambda s: below(s.of("flat", 0.1), s.of("full", 0.1)),
    ),
    [
        Claim(
            "B rises and dips as it follows A round a loop, and Fréchet reports the full height.",
            lambda s: same(s.of("full"), s.settings),
        ),
        Claim(
            "The first two components keep over 93% of the variance, which sounds safe.",
            lambda s: below(93, s.of("kept")),
        ),
        Claim(
            "But all of the difference lies in the rest, and in the picture the distance is 0.",
            lambda s: same(s.of("flat"), 0),
        ),
    ],
    '‖P a − P b‖ ≤ ‖a − b‖ "for an orthogonal projection" P',
    Control("Lift B off the plane, and watch the picture.", "Height of B", 0, 3, 0.1, 2),
    _projection,
)

_OBSTACLE = 4.0, 0.0, 1.5


def _branches(count: float) -> Example:
    x, order = np.linspace(0, 8, 25), np.arange(10)
    swerves = np.where(order < count, 1, -1) * (3 + 0.2 * (order % 5))
    runs = [np.column_stack([x, swerve * np.sin(np.pi * x / 8)]) for swerve in swerves]
    mean, frechet = np.mean(runs, axis=0), DiscreteFrechetMeasure()
    clearances = np.linalg.norm(np.array([mean, *runs]) - _OBSTACLE[:2], axis=2) - _OBSTACLE[2]
    nearest = min(frechet.distance(mean, run) for run in runs)
    readings = {
        "nearest": Reading("Discrete Fréchet", nearest, "worst", "mean to its nearest rollout"),
        "mean": Reading("Clearance", clearances[0].min(), "other", "of the mean"),
        "runs": Reading("Clearance", clearances[1:].min(), "sum dashed", "of the closest rollout"),
    }

    def pictures() -> list[Picture]:
        lines = [*(Line("", "rollout", run) for run in runs), Line("Mean", "b", mean)]
        limits, apart = (-1.8, 8.2, -4, 4), frechet.pairwise(runs, threads=1)
        return [
            Plot("Round an obstacle", ("x", "y"), limits, lines, is_map=True, obstacle=_OBSTACLE),
            Matrix("All pairs", "Fréchet", apart, axes=("Rollout", "Rollout")),
        ]

    return Example(readings, pictures)


BRANCHES = Lesson(
    "branches",
    "The mean of two branches",
    Claim(
        "The mean of two safe branches can hit the obstacle.",
        lambda s: s.at("mean", 5) < 0 < s.at("runs", 5),
    ),
    [
        Claim(
            "Every rollout clears the obstacle by more than 1, on one side or the other.",
            lambda s: below(1, s.of("runs")),
        ),
        Claim(
            "While all agree, their mean is one of them.",
            lambda s: same([s.at("nearest", 0), s.at("nearest", 10)], 0),
        ),
        Claim(
            "With 5 on each side it runs through the centre, 3 away from anything that happened.",
            lambda s: same([s.at("mean", 5), s.at("nearest", 5)], [-_OBSTACLE[2], 3]),
        ),
    ],
    '"mean"_i = 1/K ∑_{k=1}^K a_i^{(k)}',
    Control("Send the rollouts over to one side.", "Rollouts passing above", 0, 10, 1, 5),
    _branches,
)
