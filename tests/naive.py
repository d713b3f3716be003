"""Slow, plain versions of everything that the core does fast. They share no code with it."""

import math
import operator
from itertools import combinations, pairwise

import numpy as np

TIE = 1e-11


def angle(p, q):
    p, q = p / np.linalg.norm(p), q / np.linalg.norm(q)
    return 2 * math.atan2(np.linalg.norm(p - q), np.linalg.norm(p + q))


def haversine(p, q):
    (lon1, lat1), (lon2, lat2) = np.radians(p), np.radians(q)
    h = math.sin((lat2 - lat1) / 2) ** 2
    h += math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 2 * 6_371_008.8 * math.asin(math.sqrt(min(h, 1)))


METRICS = {
    "euclidean": lambda p, q: math.sqrt(np.sum((p - q) ** 2)),
    "sqeuclidean": lambda p, q: np.sum((p - q) ** 2),
    "cityblock": lambda p, q: np.sum(np.abs(p - q)),
    "chebyshev": lambda p, q: np.max(np.abs(p - q)),
    "cosine": lambda p, q: 2 * math.sin(angle(p, q) / 2) ** 2,
    "spherical": angle,
    "haversine": haversine,
}


def mahalanobis(covariance):
    inverse = np.linalg.inv(covariance)
    return lambda p, q: math.sqrt((p - q) @ inverse @ (p - q))


def cost_matrix(x, y, metric=METRICS["euclidean"]):
    return np.array([[metric(p, q) for q in y] for p in x])


def band(n, m, radius):
    i, j = np.indices((n, m))
    return np.abs(i * (m - 1) - j * (n - 1)) <= (radius + 0.5) * max(n - 1, m - 1)


def time_window(t, s, max_delta):
    return np.abs(t[:, None] - s[None, :]) <= max_delta


def widened_band(n, m, radius):
    i, j = np.indices((n, m))
    return (-radius - max(n - m, 0) <= j - i) & (j - i <= radius + max(m - n, 0))


def itakura(n, m, slope):
    i, j = np.indices((n, m))
    u, v, whole = i * (m - 1), j * (n - 1), (n - 1) * (m - 1)
    early = (v <= slope * u) & (u <= slope * v)
    late = (whole - v <= slope * (whole - u)) & (whole - u <= slope * (whole - v))
    return early & late | band(n, m, 0)


DIAGONAL, DOWN, RIGHT = (1, 1), (1, 0), (0, 1)


def moves(max_slope=None):
    """The runs of steps that a path is made of, in the order in which they win ties."""
    if max_slope is None:
        return [[DIAGONAL], [DOWN], [RIGHT]]
    runs = [[DIAGONAL] + [step] * k for k in range(1, max_slope) for step in (DOWN, RIGHT)]
    return [[DIAGONAL], *runs]


def soft_min(gamma):
    def choose(totals):
        least = min(totals)
        if least == math.inf:
            return least
        return least - gamma * math.log(sum(math.exp((least - each) / gamma) for each in totals))

    return choose


def preferred(routes):
    """Of (total, path) pairs: the cheapest; then the shortest; then the first."""
    least = min(total for total, _ in routes)
    tied = [path for total, path in routes if total <= least + TIE * abs(least)]
    return least, min(tied, key=len)


def warp(
    costs,
    combine=operator.add,
    choose=min,
    *,
    weight=1,
    penalty=0,
    max_slope=None,
    boundary="closed",
    unmatched=0,
):
    """The value, the path and the table of any measure that pairs every state."""
    n, m = costs.shape
    table, paths = np.empty((n, m)), {}
    for i, j in np.ndindex(n, m):
        routes = [(math.inf, [(i, j)])]
        if i == 0 and (j == 0 or boundary in ("open_begin", "subsequence")):
            routes = [(combine(unmatched * j, costs[0, j]), [(0, j)])]
        for run in moves(max_slope):
            p, q = i - sum(step[0] for step in run), j - sum(step[1] for step in run)
            if p >= 0 and q >= 0:
                total, path = table[p, q], paths[p, q]
                for step in run:
                    p, q = p + step[0], q + step[1]
                    price = costs[p, q] * weight if step == DIAGONAL else costs[p, q] + penalty
                    total, path = combine(total, price), [*path, (p, q)]
                routes.append((total, path))
        table[i, j], paths[i, j] = choose([total for total, _ in routes]), preferred(routes)[1]
    columns = range(m) if boundary in ("open_end", "subsequence") else [m - 1]
    ends = [(table[-1, j] + unmatched * (m - 1 - j), paths[n - 1, j]) for j in columns]
    return choose([total for total, _ in ends]), np.array(preferred(ends)[1]), table


def accumulate(costs, combine):
    table = np.full(np.add(costs.shape, 1), np.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(costs.shape):
        table[i + 1, j + 1] = combine(
            costs[i, j], min(table[i, j], table[i, j + 1], table[i + 1, j])
        )
    return table[1:, 1:]


def dtw_table(costs):
    return accumulate(costs, operator.add)


def frechet_table(costs):
    return accumulate(costs, max)


def dtw_path(costs):
    return warp(costs)[1]


def frechet_path(costs, **constraints):
    """The cheapest of the couplings that attain the discrete Fréchet distance."""
    ceiling = warp(costs, max, **constraints)[0] * (1 + TIE)
    return warp(np.where(costs <= ceiling, costs, np.inf), **constraints)[1]


def edit(pair_prices, skip_a, skip_b, boundary="closed"):
    """The least total, and the table, of pairing states in order and skipping the others."""
    n, m = pair_prices.shape
    table = np.zeros((n + 1, m + 1))
    table[1:, 0] = np.cumsum(skip_a)
    if boundary not in ("open_begin", "subsequence"):
        table[0, 1:] = np.cumsum(skip_b)
    for i, j in np.ndindex(n, m):
        options = (
            table[i, j] + pair_prices[i, j],
            table[i, j + 1] + skip_a[i],
            table[i + 1, j] + skip_b[j],
        )
        table[i + 1, j + 1] = min(options)
    open_end = boundary in ("open_end", "subsequence")
    return table[-1, 1:].min() if open_end else table[-1, -1], table[1:, 1:]


def lcss(matches):
    longest = np.zeros(np.add(matches.shape, 1))
    for i, j in np.ndindex(matches.shape):
        skip = max(longest[i, j + 1], longest[i + 1, j])
        longest[i + 1, j + 1] = longest[i, j] + 1 if matches[i, j] else skip
    return 1 - longest[-1, -1] / min(matches.shape)


def twed(x, y, t, s, nu, lam, metric, allowed):
    x, y, t, s = (np.insert(each, 0, each[0], axis=0) for each in (x, y, t, s))
    table = np.full((len(x), len(y)), np.inf)
    table[1, 1] = metric(x[1], y[1]) + nu * abs(t[1] - s[1])
    for i, j in np.argwhere(allowed)[1:] + 1:
        apart = abs(t[i] - s[j]) + abs(t[i - 1] - s[j - 1])
        table[i, j] = min(
            table[i - 1, j] + metric(x[i], x[i - 1]) + nu * (t[i] - t[i - 1]) + lam,
            table[i, j - 1] + metric(y[j], y[j - 1]) + nu * (s[j] - s[j - 1]) + lam,
            table[i - 1, j - 1] + metric(x[i], y[j]) + metric(x[i - 1], y[j - 1]) + nu * apart,
        )
    return table[-1, -1], table[1:, 1:]


def all_paths(n, m):
    if (n, m) == (1, 1):
        return [[(0, 0)]]
    earlier = [(i, j) for i, j in [(n - 1, m - 1), (n - 1, m), (n, m - 1)] if i and j]
    return [[*path, (n - 1, m - 1)] for size in earlier for path in all_paths(*size)]


def free_interval(p, a, b, epsilon):
    """The part of segment ab within epsilon of p, as fractions of it; None if there is none."""
    v = b - a
    if not v.any():
        return (0.0, 1.0) if np.linalg.norm(p - a) <= epsilon else None
    foot = (p - a) @ v / (v @ v)
    height = np.linalg.norm(a - p + foot * v)
    if height > epsilon:
        return None
    half = math.sqrt((epsilon**2 - height**2) / (v @ v))
    low, high = max(foot - half, 0.0), min(foot + half, 1.0)
    return (low, high) if low <= high else None


def reachable_sides(x, y, epsilon):
    """Alt and Godau's intervals: at vertex i along segment j of y, and the reverse."""

    def above(interval, floor):
        if interval is None or interval[1] < floor:
            return None
        return max(interval[0], floor), interval[1]

    def border(p, curve, k):
        if all(np.linalg.norm(p - q) <= epsilon for q in curve[: k + 1]):
            return free_interval(p, curve[k], curve[k + 1], epsilon)
        return None

    def onward(free, across, opposite):
        return free if across else above(free, opposite[0]) if opposite else None

    along_y = {(0, j): border(x[0], y, j) for j in range(len(y) - 1)}
    along_x = {(i, 0): border(y[0], x, i) for i in range(len(x) - 1)}
    for i, j in np.ndindex(len(x) - 1, len(y) - 1):
        left, bottom = along_y[i, j], along_x[i, j]
        along_y[i + 1, j] = onward(free_interval(x[i + 1], y[j], y[j + 1], epsilon), bottom, left)
        along_x[i, j + 1] = onward(free_interval(y[j + 1], x[i], x[i + 1], epsilon), left, bottom)
    return along_x, along_y


def frechet_at_most(x, y, epsilon):
    if np.linalg.norm(x[-1] - y[-1]) > epsilon:
        return False
    along_x, along_y = reachable_sides(x, y, epsilon)
    return bool(along_y[len(x) - 1, len(y) - 2] or along_x[len(x) - 2, len(y) - 1])


def frechet(x, y):
    """The continuous Fréchet distance: the least critical value at which a path exists."""
    if min(len(x), len(y)) == 1:
        return cost_matrix(x, y).max()
    critical = [np.linalg.norm(x[0] - y[0]), np.linalg.norm(x[-1] - y[-1])]
    for points, curve in [(x, y), (y, x)]:
        for a, b in pairwise(curve):
            v = b - a
            for p in points:
                foot = np.clip((p - a) @ v / (v @ v), 0, 1) if v.any() else 0
                critical.append(np.linalg.norm(a - p + foot * v))
            for p, q in combinations(points, 2):
                if slope := 2 * v @ (q - p):
                    crossing = ((q - a) @ (q - a) - (p - a) @ (p - a)) / slope
                    if 0 <= crossing <= 1:
                        critical.append(np.linalg.norm(a - p + crossing * v))
    critical.sort()
    low, high = 0, len(critical) - 1
    while low < high:
        middle = (low + high) // 2
        if frechet_at_most(x, y, critical[middle] * (1 + 1e-12) + 1e-14 * critical[-1]):
            high = middle
        else:
            low = middle + 1
    return critical[low]


def wasserstein(p, q):
    """Between beliefs (mean, std), by the general formula for Gaussians."""
    (mean_p, std_p), (mean_q, std_q) = p, q
    bures = np.sum(std_p**2 + std_q**2 - 2 * np.sqrt(std_p**2 * std_q**2))
    return math.sqrt(max(np.sum((mean_p - mean_q) ** 2) + bures, 0))


def symmetric_kl(p, q):
    def kl(mean_p, std_p, mean_q, std_q):
        squares = std_p**2 + (mean_p - mean_q) ** 2
        return np.sum(np.log(std_q / std_p) + squares / (2 * std_q**2) - 0.5)

    return kl(*p, *q) + kl(*q, *p)


def with_velocities(states, times, weight):
    last = len(states) - 2
    velocities = [
        (states[k + 1] - states[k]) / (times[k + 1] - times[k]) if k >= 0 else 0 * states[0]
        for k in (min(i, last) for i in range(len(states)))
    ]
    return np.c_[states, weight * np.array(velocities)]


def graph_geodesic(nodes, neighbors):
    """Floyd and Warshall's routes, after joining the graph's parts by the shortest links."""
    gaps = cost_matrix(nodes, nodes)
    routes = np.full_like(gaps, np.inf)
    for u in range(len(nodes)):
        for v in np.argsort(gaps[u], kind="stable")[: neighbors + 1]:
            routes[u, v] = routes[v, u] = gaps[u, v]
    while True:
        for via in range(len(nodes)):
            routes = np.minimum(routes, routes[:, [via]] + routes[[via]])
        if np.isfinite(routes).all():
            break
        u, v = np.unravel_index(np.where(np.isinf(routes), gaps, np.inf).argmin(), gaps.shape)
        routes[u, v] = routes[v, u] = gaps[u, v]

    def entries(p):
        return sorted((np.linalg.norm(p - node), u) for u, node in enumerate(nodes))[:neighbors]

    def distance(p, q):
        from_p, from_q, direct = entries(p), entries(q), np.linalg.norm(p - q)
        if direct <= max(from_p[-1][0], from_q[-1][0]):
            return direct
        return min(first + routes[u, v] + last for first, u in from_p for last, v in from_q)

    return distance


def hausdorff(costs):
    return max(costs.min(axis=0).max(), costs.min(axis=1).max())


def transport(costs):
    """Equal masses on each side, as a linear programme for another solver than the core's."""
    from scipy.optimize import linprog

    n, m = costs.shape
    margins = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    return linprog(costs.ravel(), A_eq=margins, b_eq=[1 / n] * n + [1 / m] * m).fun


def nearest_on_segment(p, a, b):
    v = b - a
    foot = (p - a) @ v / (v @ v) if v.any() else 0
    return a if foot <= 0 else b if foot >= 1 else a + foot * v


def unit_vectors(degrees):
    lon, lat = np.radians(degrees).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def nearest_on_arc(p, a, b):
    """Of unit vectors, along the shorter great circle."""
    if angle(a, b) == 0:
        return a
    tangent = (b - a) - (b - a) @ a * a
    tangent /= np.linalg.norm(tangent)
    along = math.atan2((p - a) @ tangent, p @ a)
    if 0 < along < angle(a, b):
        return a * math.cos(along) + tangent * math.sin(along)
    return a if angle(p, a) <= angle(p, b) else b


def edwp(x, y, inside=False, length=METRICS["euclidean"], project=nearest_on_segment):
    """Ranu et al.'s programme, raw. With `inside`, y is a query to be found in x."""

    def cost(a, b, p, q):
        return (length(a, p) + length(b, q)) * (length(a, b) + length(p, q))

    x, y = (np.repeat(curve, 2, axis=0) if len(curve) == 1 else curve for curve in (x, y))
    n, m = len(x), len(y)
    table, states = np.full((n, m), np.inf), {}
    table[: n if inside else 1, 0] = 0
    for i in range(1, n):
        for j in range(1, m):
            splits = []
            if i > 1:
                before, u, v = states[i - 1, j]
                cut = project(x[i - 1], v, y[j])
                splits.append((before + cost(u, x[i - 1], v, cut), x[i - 1], cut))
            if j > 1:
                before, u, v = states[i, j - 1]
                cut = project(y[j - 1], u, x[i])
                splits.append((before + cost(u, cut, v, y[j - 1]), cut, y[j - 1]))
            replace = (table[i - 1, j - 1], x[i - 1], y[j - 1])
            options = [replace, *(splits[::-1] if m > n else splits)]
            totals = [before + cost(u, x[i], v, y[j]) for before, u, v in options]
            best = next(k for k, total in enumerate(totals) if total <= min(totals) * (1 + TIE))
            table[i, j], states[i, j] = totals[best], options[best]
    return table[1:, -1].min() if inside else table[-1, -1]
