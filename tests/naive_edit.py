"""Slow, plain versions of what the edits compute quickly."""

import numpy as np
from scipy.optimize import minimize


def dba(runs, weights, start, measure, iterations):
    """The states and the objective after so many rounds of weighted means."""
    centre = np.array(start, float)
    for _ in range(iterations):
        partners = [[] for _ in centre]
        for run, weight in zip(runs, weights, strict=True):
            for i, j in measure.compare(centre, run).alignment:
                partners[i].append((run[j], weight))
        centre = np.array([sum(w * x for x, w in own) / sum(w for _, w in own) for own in partners])
    return centre, np.average([measure.distance(centre, run) for run in runs], weights=weights)


def least_mean_cost(points, weights, cost):
    def objective(centre):
        return np.average([cost(centre, point) for point in points], weights=weights)

    options = {"xatol": 1e-9, "fatol": 1e-12}
    return minimize(objective, points.mean(axis=0), method="Nelder-Mead", options=options).fun


def nearest_distances(queries, points):
    return np.array([np.linalg.norm(points.astype(float) - q, axis=1).min() for q in queries])
