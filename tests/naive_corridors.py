"""TRACLUS as its definition reads, slowly."""

import math

import numpy as np
from numpy.linalg import norm


def parts(s, e, a, b, directed=True):
    v = e - s
    us = [(p - s) @ v / (v @ v) if v.any() else 0.0 for p in (a, b)]
    la, lb = (norm(p - s - u * v) for p, u in zip((a, b), us, strict=True))
    perpendicular = (la**2 + lb**2) / (la + lb) if la + lb else 0.0
    parallel = norm(v) * min(abs(us[0]), abs(1 - us[0]), abs(us[1]), abs(1 - us[1]))
    w = b - a
    if not w.any() or not v.any() or (directed and v @ w <= 0):
        return perpendicular, parallel, norm(w)
    return perpendicular, parallel, norm(w - (w @ v) / (v @ v) * v)


def distances(ends, weights=(1, 1, 1), directed=True):
    matrix = np.zeros((len(ends), len(ends)))
    for i, j in zip(*np.triu_indices(len(ends), 1), strict=True):
        long, short = sorted((ends[i], ends[j]), key=lambda each: -norm(each[1] - each[0]))
        matrix[i, j] = matrix[j, i] = np.dot(weights, parts(*long, *short, directed))
    return matrix


def corners(x, delta, beta):
    def lg(z):
        return math.log2(max(z / delta, 1))

    kept, a = [0], 0
    for b in range(2, len(x)):
        steps = [parts(x[a], x[b], x[k], x[k + 1]) for k in range(a, b)]
        par = lg(norm(x[b] - x[a])) + sum(lg(off) + lg(turn) for off, _, turn in steps)
        if par > sum(lg(norm(x[k + 1] - x[k])) for k in range(a, b)) + beta:
            kept.append(a := b - 1)
    return [*kept, len(x) - 1]


def dbscan(matrix, epsilon, min_lines):
    near = [np.flatnonzero(row <= epsilon) for row in matrix]
    labels = np.full(len(matrix), -1)
    for seed in range(len(matrix)):
        if labels[seed] < 0 and len(near[seed]) >= min_lines:
            labels[seed], waiting = seed, [seed]
            while waiting:
                if len(found := near[waiting.pop()]) >= min_lines:
                    waiting += list(new := found[labels[found] < 0])
                    labels[new] = seed
    return labels


def representative(ends, min_lines, gamma):
    w = sum(e - s for s, e in ends)
    heights, line, last = ends @ (w / norm(w)), [], -math.inf
    for z in sorted(heights.ravel()):
        crossed = [
            s + (e - s) * (0.5 if zs == ze else (z - zs) / (ze - zs))
            for (s, e), (zs, ze) in zip(ends, heights, strict=True)
            if min(zs, ze) <= z <= max(zs, ze)
        ]
        if len(crossed) >= min_lines and z - last >= gamma:
            line.append(np.mean(crossed, axis=0))
            last = z
    return np.array(line)
