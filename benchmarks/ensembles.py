"""Ensembles: how often branches are found rightly, and how soon they are computed and drawn."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import warplens as wl
from benchmarks.timing import Row, at_most, fastest
from tests import ensembles
from tests.browser import Server, Visitor, chromium
from warplens.analysis.ensembles import Branch, Branches
from warplens.analysis.ensembles.distances import Distances
from warplens.analysis.ensembles.study import studied

_RECIPE = wl.DTWMeasure(normalize="path_length", window=8)
_STEPS, _DIMENSIONS = 40, (2, 3, 8, 32)
_SEEDS = {5: 100, 16: 100, 64: 100, 2000: 2}
_REACH = 6  # Of a planted branch, in radii of the ensemble.

# Until the bundle has been painted with other data, and every card is ready.
_REDRAW = """async (control, value) => {
    const views = [...Bokeh.index.all_views()].filter((view) => view.model.type === "Plot");
    const card = (view) => view.el.closest(".card");
    const plot = views.find((view) => card(view).ariaLabel === "Particles");
    const data = () => plot.model.renderers.at(-2).data_source.data, old = data();
    const repainted = new Promise((done) => plot.repainted.connect(() => data() !== old && done()));
    const start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("change"));
    await repainted;
    const first = performance.now() - start;
    const mine = views.filter((view) => !card(view).closest("[inert]"));
    while (mine.some((view) => card(view).dataset.status !== "ready"))
        await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return [first / 1000, (performance.now() - start) / 1000];
}"""


def run(data: Path | None) -> Iterator[Row]:
    yield from rates()
    yield from _in_the_core()
    yield from _in_the_browser()


def rates() -> Iterator[Row]:
    """Each seed has one of four dimensions. These figures do not depend on the machine."""
    for generate in ensembles.ONE_MODE:
        shares = {
            n: np.mean([len(_branches(generate, seed, n)[0]) > 1 for seed in range(seeds)])
            for n, seeds in _SEEDS.items()
        }
        measured = ", ".join(f"{share:.0%} of {n:,}" for n, share in shares.items())
        yield Row(f"One mode is split: {generate.__name__}", measured, "none", True)
    for generate in ensembles.ONE_MODE:
        shares, errors = {}, []
        for n, count, seeds in ((64, 2, 100), (100, 3, 50), (2000, 60, 2)):
            results = [_branches(generate, seed, n, count) for seed in range(seeds)]
            hits = [(b, step) for found, step in results for b in found if _is_planted(b, count)]
            shares[f"{count} of {n:,}"] = len(hits) / seeds
            errors += [abs((branch.split_step or 0) - step) for branch, step in hits]
        measured = ", ".join(f"{share:.0%} ({case})" for case, share in shares.items())
        measured += (
            f"; step off by {np.median(errors):g}, at most {np.quantile(errors, 0.9):.0f} in 90%"
        )
        yield Row(f"A 3% branch is found: {generate.__name__}", measured, "none", True)


def _branches(generate, seed: int, n: int, count: int = 0) -> tuple[Branches, int]:
    rng = np.random.default_rng([seed, n])
    particles, step = generate(rng, n, _STEPS, _DIMENSIONS[seed % 4]), int(rng.integers(5, 20))
    return wl.find_branches(
        ensembles.planted(rng, particles, range(count), step, _REACH), _RECIPE
    ), step


def _is_planted(branch: Branch, count: int) -> bool:
    return len(np.setxor1d(branch.members, range(count))) <= count // 20


def _particles(n: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    both = ensembles.tube(rng, 2 * n, 100, 64)[seed::2]
    return ensembles.planted(rng, both, range(max(3 * n // 100, 2 + 9 * seed)), 40, 4)


def _in_the_core() -> Iterator[Row]:
    x, y, many = (wl.Ensemble(_particles(n, seed)) for n, seed in ((64, 0), (64, 1), (2000, 0)))
    measure, one = wl.recommended(x[0], y[0]).fit(x), wl.Ensemble([x[-1]])
    jobs = {
        "compare_ensembles by transport, 64 × 64": lambda: wl.compare_ensembles(
            x, y, measure, "transport"
        ),
        "All of a study, 64 × 64": lambda: wl.study_ensembles(x, y, measure).completed().alignments,
        "A first answer for 2,000": lambda: studied(
            one, many, Distances(measure), "pairwise", 0.1, 150
        ).completed(),
    }
    for job in jobs.values():
        job()
    for (name, seconds), target in zip(fastest(jobs, 3).items(), (0.3, 0.7, 2), strict=True):
        yield at_most(f"{name}, 100 steps, d = 64", seconds, target, "s")


def _in_the_browser() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        two, many = Path(folder, "two.npz"), Path(folder, "many.npz")
        np.savez(two, prior=np.stack([_particles(64, seed) for seed in (0, 1)]))
        particles = _particles(2001, 0).astype(np.float32)
        np.savez(many, posterior=particles[-1:], prior=particles[np.newaxis, :-1])
        with Server.panel(two, many) as server:
            visitor = Visitor(browser)
            ensembles.open_page(visitor, server.url, ensemble_a="0/*", ensemble_b="1/*")
            times = [
                _redraw(visitor, "local_metric", k, "euclidean", "standardized") for k in range(7)
            ]
            median = statistics.median(whole for _, whole in times)
            yield at_most("App: two ensembles of 64, new metric to every plot", median, 1, "s")
            visitor.close()

            visitor = ensembles.open_page(Visitor(browser), server.url, file=many.name)
            times = [
                _redraw(visitor, "local_metric", k, "euclidean", "standardized") for k in range(3)
            ]
            median = statistics.median(first for first, _ in times)
            yield at_most("App: 2,000 particles, new metric to a first answer", median, 3, "s")
            times = [_redraw(visitor, "ensemble_y", k, "pc2", "pc1") for k in range(5)]
            median = statistics.median(first for first, _ in times)
            yield at_most("App: 2,000 particles, new axis during the long job", median, 1, "s")


def _redraw(visitor: Visitor, field: str, turn: int, *values: str) -> list[float]:
    time.sleep(0.5)
    return visitor.field(field).locator("select").evaluate(_REDRAW, values[turn % 2])
