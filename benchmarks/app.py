"""The app's response times in Chromium, up to the frame that shows the result."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from playwright.sync_api import Browser

from benchmarks.timing import at_most
from tests.browser import Server, Visitor, chromium

Row = tuple[str, float, float | None, str]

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
# Two times. The first counts all five plots of the pair, including those that are scrolled out of
# view. The second adds what follows on purpose: the two plots of a stretch, which have a clock,
# the other pairs of the file, and every figure and table that waits for them.
_REPAINT = f"""async (control, value) => {{ {_HELPERS}
    const repaint = (plot) => new Promise((resolve) => {{
        const old = track(plot);
        plot.repainted.connect(() => track(plot) !== old && isReady(plot) && resolve());
    }});
    const ofPair = plots().filter((plot) => !track(plot).clock).map(repaint);
    const ofStretch = plots().filter((plot) => track(plot).clock).map(repaint);
    const parts = [...Bokeh.index.all_views()].flatMap(({{container}}) => container ?? []);
    const isWaiting = (part) => part.dataset.status === "pending"
        || part.matches(".verdict") && part.querySelector(".figures").textContent.includes("…");
    const start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("change"));
    await Promise.all(ofPair);
    await afterThisFrame();
    const pairIsPainted = performance.now();
    await Promise.all(ofStretch);
    while (parts.some(isWaiting)) await nextFrame();
    await afterThisFrame();
    return [pairIsPainted - start, performance.now() - start];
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


class Times(NamedTuple):
    """Milliseconds from a change."""

    repaint: float
    whole: float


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
            changes = {"band": _change_band(visitor, steps), "metric": _change_metric(visitor)}
            for change, times in changes.items():
                yield f"App: {change} to repaint, {size}", times.repaint, target, "ms"
                yield f"App: {change} to the whole page current, {size}", times.whole, None, "ms"
            hover = statistics.quantiles(visitor.page.evaluate(_HOVER), n=10)[-1]
            yield f"App: hover, 90th percentile, {size}", hover, 16.0, "ms"
            visitor.close()

        visitor = Visitor(browser).open(server.url, file=files[300].name)
        alone = _change_band(visitor, 300).repaint
        other = Visitor(browser).open(server.url, file=files[_LONG_JOB_STEPS].name)
        other.field("local_metric").locator("select").evaluate(_KEEP_BUSY)
        other.page.locator(".card[data-status=pending]").first.wait_for()
        slowdown = _change_band(visitor, 300).repaint / alone
        yield "App: repaint beside another visitor’s long job", slowdown, 2.0, "×"


def _change_band(visitor: Visitor, steps: int) -> Times:
    radii = [str(steps // 5 + k + 1) for k in range(_REPEATS + 1)]
    return _median_times(visitor, "[data-field=radius] > input", radii)


def _change_metric(visitor: Visitor) -> Times:
    """The dearest change: nothing of the last result can be kept."""
    metrics = [("euclidean", "standardized")[k % 2] for k in range(_REPEATS + 1)]
    return _median_times(visitor, "[data-field=local_metric] select", metrics)


def _median_times(visitor: Visitor, selector: str, values: list[str]) -> Times:
    """There is a value to spare, as the control may have the first already."""
    control = visitor.page.locator(selector)
    changes = values[1:] if control.input_value() == values[0] else values[:-1]
    times = [control.evaluate(_REPAINT, value) for value in changes]
    return Times(*np.median(times, axis=0).tolist())


def _write_pair(folder: Path, steps: int) -> Path:
    """One random walk at two speeds, each with noise of its own."""
    rng = np.random.default_rng(steps)
    route = rng.normal(size=(steps, _DIMENSIONS)).cumsum(axis=0)
    warped = route[np.rint(np.linspace(0, 1, steps) ** 1.3 * (steps - 1)).astype(int)]
    pair = np.stack([route, warped]) + rng.normal(size=(2, steps, _DIMENSIONS))
    np.save(path := folder / f"pair_{steps}.npy", pair.astype(np.float32))
    return path


if __name__ == "__main__":
    for figures in run():
        print("{:<60}{:>9}  {}".format(*at_most(*figures)))
