"""The soft-DTW barycenter, by descent on its gradient (Cuturi and Blondel, 2017)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.measures import Measure, SoftDTWMeasure
from warplens.metrics import MahalanobisMetric, StandardizedMetric
from warplens.runtime import run_all


def has_gradient(measure: Measure) -> bool:
    if not isinstance(measure, SoftDTWMeasure) or measure.gamma == 0 or measure.z_normalize:
        return False
    return bool(measure.local_metric.has_gradient)


def descend(
    start: Trajectory,
    members: Sequence[Trajectory],
    shares: Floats,
    measure: Any,
    iterations: int,
    advance: Callable[[float], None],
    threads: int | None,
) -> tuple[Trajectory, list[float]]:
    """The last trajectory, and the objective from the start on."""
    from scipy.optimize import minimize

    metric, scales = measure.local_metric, 1.0
    if isinstance(metric, StandardizedMetric):
        scales = metric.scales
    elif isinstance(metric, MahalanobisMetric):
        scales = np.sqrt(np.diag(metric.covariance))
    objective: list[float] = []
    reached = [np.zeros(start.valid_states.size)]

    def trajectory(moves: Floats) -> Trajectory:
        states = start.states.copy()
        states[start.steps] += moves.reshape(-1, start.dim) * scales
        return replace(start, states=states, precision=None)

    def evaluate(moves: Floats) -> tuple[float, Floats]:
        current, found = trajectory(moves), dict[int, tuple[float, Floats]]()

        def fill(k: int) -> None:
            found[k] = measure.value_and_gradient(current, members[k])

        run_all((partial(fill, k) for k in range(len(members))), threads)
        value = float(sum(share * found[k][0] for k, share in enumerate(shares)))
        gradient = np.asarray(sum(share * found[k][1] for k, share in enumerate(shares)))
        objective[:1] = objective[:1] or [value]
        return value, (gradient[start.steps] * scales).ravel()

    def note(intermediate_result: Any) -> None:  # SciPy goes by the parameter's name.
        if intermediate_result.fun <= objective[-1]:
            objective.append(float(intermediate_result.fun))
            reached[0] = intermediate_result.x.copy()
        advance(1)

    if iterations:
        options: Any = {"maxiter": iterations, "ftol": 1e-12, "gtol": 0.0}
        minimize(evaluate, reached[0], method="L-BFGS-B", jac=True, callback=note, options=options)
    else:
        evaluate(reached[0])
    return trajectory(reached[0]), objective
