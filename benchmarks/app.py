"""The app's response times in Chromium, up to the frame that shows the result."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

from tests.browser import Server, Visitor, chromium

Row = tuple[str, float, float, str]

_REPEATS = 7
_DIMENSIONS = 64
_REPAINT_TARGETS = {300: 150.0, 4000: 400.0}
_LONG_JOB_STEPS = 16_000

_HELPERS = """
    const plots = () => [...(window.Bokeh?.index.all_views() ?? [])].filter(
        (view) => view.model.type === "Plot" && view.model.tags.length);
    const track = (plot) => plot.model.tags.find(({name}) => name === "track").data;
    const isReady = (plot) => plot.el.closest(".card")?.dataset.status === "ready";
    const nextFrame = () => new Promise(requestAnimationFrame);
    const afterThisFrame = () => new Promise((resolve) => {
        const {port1, port2} = new MessageChannel();
        port1.onmessage = resolve;
        port2.postMessage(null);
    });
"""
# The cost matrix's margins are drawn after a paint that has its data.
_FIRST_PLOT = f"""async () => {{ {_HELPERS}
    const isPainted = (plot) => isReady(plot) && plot.el.closest(".card").querySelector(".margin");
    while (!plots().some(isPainted)) await nextFrame();
    await afterThisFrame();
}}"""
# All five plots of the pair count, including those that are scrolled out of view. The close-up of a
# stretch, whose two plots have a clock, is drawn after them on purpose.
_REPAINT = f"""async (control, value) => {{ {_HELPERS}
    const counted = plots().filter((plot) => !track(plot).clock);
    const repaints = counted.map((plot) => new Promise((resolve) => {{
        const old = track(plot);
        plot.repainted.connect(() => track(plot) !== old && isReady(plot) && resolve());
    }}));
    const start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("change"));
    await Promise.all(repaints);
    await afterThisFrame();
    return performance.now() - start;
}}"""
_HOVER = f"""async () => {{ {_HELPERS}
    const [plot] = plots(), {{left, top, width, height}} = plot.el.getBoundingClientRect();
    const times = [];
    for (let share = 0.2; share < 0.8; share += 0.01) {{
        await nextFrame();
        const start = performance.now();
        plot.canvas_view.events_el.dispatchEvent(new PointerEvent("pointermove", {{
            clientX: left + share * width, clientY: top + (1 - share) * height,
            bubbles: true, composed: true, isPrimary: true, pointerType: "mouse",
        }}));
        await afterThisFrame();
        times.push(performance.now() - start);
    }}
    return times;
}}"""
_KEEP_BUSY = """(menu) => setInterval(() => {
    menu.value = menu.value === "euclidean" ? "standardized" : "euclidean";
    menu.dispatchEvent(new Event("change"));
}, 700)"""


def run() -> list[Row]:
    """Rows of (job, measured, target, unit). Every target is an upper bound."""
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        cache = str(folder / "numba")
        return [*_start_up(browser, cache), *_interaction(browser, folder, cache)]


def _start_up(browser: Browser, cache: str) -> Iterator[Row]:
    for state, target in (("cold", 15.0), ("warm", 5.0)):
        visitor, start = Visitor(browser), time.perf_counter()
        with Server.panel(NUMBA_CACHE_DIR=cache) as server:
            seconds = _first_plot(visitor, server, start)
            yield f"App: launch to first plot, {state} cache", seconds, target, "s"
            visitor.settle().close()
            if state == "warm":
                times = []
                for _ in range(3):
                    visitor = Visitor(browser)
                    times.append(_first_plot(visitor, server, time.perf_counter()))
                    visitor.settle().close()
                yield "App: a further visitor’s first plot", statistics.median(times), 1.5, "s"


def _first_plot(visitor: Visitor, server: Server, start: float) -> float:
    visitor.go(server.url)
    visitor.page.evaluate(_FIRST_PLOT)
    return time.perf_counter() - start


def _interaction(browser: Browser, folder: Path, cache: str) -> Iterator[Row]:
    files = {steps: _write_pair(folder, steps) for steps in (*_REPAINT_TARGETS, _LONG_JOB_STEPS)}
    with Server.panel(*files.values(), NUMBA_CACHE_DIR=cache) as server:
        for steps, target in _REPAINT_TARGETS.items():
            visitor = Visitor(browser).open(server.url, file=files[steps].name)
            size = f"{steps:,}², d = {_DIMENSIONS}"
            yield f"App: band to repaint, {size}", _change_band(visitor, steps), target, "ms"
            yield f"App: metric to repaint, {size}", _change_metric(visitor), target, "ms"
            hover = statistics.quantiles(visitor.page.evaluate(_HOVER), n=10)[-1]
            yield f"App: hover, 90th percentile, {size}", hover, 16.0, "ms"
            visitor.close()

        visitor = Visitor(browser).open(server.url, file=files[300].name)
        alone = _change_band(visitor, 300)
        other = Visitor(browser).open(server.url, file=files[_LONG_JOB_STEPS].name)
        other.field("local_metric").locator("select").evaluate(_KEEP_BUSY)
        other.page.locator(".card[data-status=pending]").first.wait_for()
        slowdown = _change_band(visitor, 300) / alone
        yield "App: repaint beside another visitor’s long job", slowdown, 2.0, "×"


def _change_band(visitor: Visitor, steps: int) -> float:
    radii = [str(steps // 5 + k + 1) for k in range(_REPEATS)]
    return _median_repaint(visitor, "[data-field=radius] > input", radii)


def _change_metric(visitor: Visitor) -> float:
    """The dearest change: nothing of the last result can be kept."""
    metrics = [("euclidean", "standardized")[k % 2] for k in range(_REPEATS)]
    return _median_repaint(visitor, "[data-field=local_metric] select", metrics)


def _median_repaint(visitor: Visitor, control: str, values: list[str]) -> float:
    times = []
    for value in values:
        times.append(visitor.page.locator(control).evaluate(_REPAINT, value))
        visitor.settle()
    return float(statistics.median(times))


def _write_pair(folder: Path, steps: int) -> Path:
    """One random walk at two speeds, each with noise of its own."""
    rng = np.random.default_rng(steps)
    route = rng.normal(size=(steps, _DIMENSIONS)).cumsum(axis=0)
    warped = route[np.rint(np.linspace(0, 1, steps) ** 1.3 * (steps - 1)).astype(int)]
    pair = np.stack([route, warped]) + rng.normal(size=(2, steps, _DIMENSIONS))
    np.save(path := folder / f"pair_{steps}.npy", pair.astype(np.float32))
    return path


if __name__ == "__main__":
    for job, measured, target, unit in run():
        print(f"{job:<52}{measured:>9.2f} {unit:<3} target {target:g}")
