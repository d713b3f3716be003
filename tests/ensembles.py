"""Ensembles whose branches are known, for the tests and the benchmarks.

Each generator takes a random generator, a number of particles, steps and dimensions.
"""

import numpy as np


def _route(rng, steps, dim):
    phases = np.linspace(0, 1, steps)[:, None] * rng.uniform(2, 9, dim) + rng.uniform(0, 6, dim)
    return 3 * np.sin(phases)


def _drift(rng, shape, memory):
    noise = rng.normal(size=shape) * np.sqrt(1 - memory**2)
    for step in range(1, shape[1]):
        noise[:, step] += memory * noise[:, step - 1]
    return noise


def tube(rng, n, steps, dim):
    """Correlated noise around a route."""
    return _route(rng, steps, dim) + 0.3 * _drift(rng, (n, steps, dim), 0.8)


def diffusing(rng, n, steps, dim):
    return _route(rng, steps, dim) + 0.08 * rng.normal(size=(n, steps, dim)).cumsum(axis=1)


def fan(rng, n, steps, dim):
    """Far wider in one direction than in any other."""
    slopes = rng.normal(size=(n, 1, 1)) * np.linspace(0, 1, steps)[:, None] * np.eye(dim)[0]
    return _route(rng, steps, dim) + slopes + 0.03 * rng.normal(size=(n, steps, dim))


def heavy_tailed(rng, n, steps, dim):
    """Each particle has a log-normal scale of its own."""
    scales = rng.lognormal(0, 0.6, (n, 1, 1))
    return _route(rng, steps, dim) + 0.2 * scales * _drift(rng, (n, steps, dim), 0.9)


def paced(rng, n, steps, dim):
    """One route at many speeds."""
    route = _route(rng, 20 * steps, dim)
    progress = np.linspace(0, 1, steps) ** rng.lognormal(0, 0.15, (n, 1))
    return route[np.rint(progress * (len(route) - 1)).astype(int)] + 0.1 * _drift(
        rng, (n, steps, dim), 0.5
    )


def resampled(rng, n, steps, dim):
    """With copies, as a particle filter leaves them."""
    return diffusing(rng, n, steps, dim)[rng.integers(n, size=n)]


ONE_MODE = tube, diffusing, fan, heavy_tailed, paced, resampled


def planted(rng, particles, members, step, reach):
    """The members move off from `step` on, over eight steps, to `reach` times the final radius."""
    radius = np.sqrt(particles[:, -5:].var(axis=0).sum(axis=1).mean())
    direction = rng.normal(size=particles.shape[2])
    ramp = np.clip((np.arange(particles.shape[1]) - step + 1) / 8, 0, 1)
    moved = particles.copy()
    moved[members] += reach * radius * ramp[:, None] * direction / np.linalg.norm(direction)
    return moved


def open_page(visitor, url, **query):
    visitor.go(url, page="ensemble", **query)
    visitor.card("Distance matrix").wait_for()
    return visitor.settle()
