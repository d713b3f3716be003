"""Plain versions of the learned measures' fast paths, and routes to learn from."""

import numpy as np


def routes(rng, count, steps=(20, 40), side=3000.0):
    """Smooth walks in a square, with steps of about 60."""
    found = []
    for length in rng.integers(*steps, count):
        headings = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.25, length).cumsum()
        moves = 60 * np.c_[np.cos(headings), np.sin(headings)]
        found.append(rng.uniform(0, side, 2) + moves.cumsum(axis=0))
    return found


def soft_dtw(torch, costs, gamma, allowed):
    """The recurrence, cell by cell, for autograd to differentiate."""
    table = {(-1, -1): costs.new_zeros(())}
    for i, j in np.argwhere(allowed).tolist():
        before = [table[c] for c in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if c in table]
        table[i, j] = costs[i, j] - gamma * torch.logsumexp(-torch.stack(before) / gamma, 0)
    return table[i, j]


def step_loss(kind, logits, cell, centres, width, neighbors):
    """L1, L2 or L3 for one step. `logits` are the end token's and then each cell's."""
    gaps = np.linalg.norm(centres - centres[cell], axis=1)
    weights = np.exp(-gaps / width)
    if kind == "likelihood":
        weights = gaps == 0
    if kind == "sampled":
        weights[np.argsort(gaps)[neighbors:]] = 0
    log_shares = logits - np.log(np.exp(logits).sum())
    return -(weights / weights.sum()) @ log_shares[-len(centres) :]


def image(positions, shape, border):
    """The whole drawing, on blank paper that is `border` cells wider on each side."""
    hits = np.zeros(np.add(shape, 2 * border))
    for row, column in positions:
        hits[int(row) + border, int(column) + border] += 1
    greys = np.where(hits, np.minimum(255, 105 + 50 * hits), 0) / 255
    return np.kron(greys, np.ones((2, 2)))
