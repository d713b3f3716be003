"""Distances between ensembles, by their definitions."""

import numpy as np
from scipy.optimize import linprog


def expected(distance, xs, p, ys, q):
    return sum(p[i] * q[j] * distance(x, y) for i, x in enumerate(xs) for j, y in enumerate(ys))


def energy(distance, xs, p, ys, q):
    within = expected(distance, xs, p, xs, p) + expected(distance, ys, q, ys, q)
    return 2 * expected(distance, xs, p, ys, q) - within


def transport(distance, xs, p, ys, q):
    costs = [distance(x, y) for x in xs for y in ys]
    n, m = len(xs), len(ys)
    sums = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    return linprog(costs, A_eq=sums, b_eq=np.append(p, q)).fun
