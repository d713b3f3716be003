"""The Learn page's response in Chromium, from a pointer's move to the frame with new figures."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, at_most
from tests.browser import Server, Visitor, chromium
from warplens.analysis.lessons.boards import PLANE
from warplens.analysis.lessons.course import LESSONS

_MOVES = 40
_TARGET = 100.0

_TIME_CHANGES = """async (control, count) => {
    const article = control.closest("article"), times = [];
    const box = control.getBoundingClientRect();
    const change = (k) => {
        if (control.type === "range") {
            control.value = k % 2 ? control.min : control.max;
            return new Event("input");
        }
        return new PointerEvent("pointermove", {clientX: box.x + k, clientY: box.y + 2 * k});
    };
    for (let k = 1; k <= count; k++) {
        await new Promise((resolve) => setTimeout(resolve, 20));
        const start = performance.now();
        control.dispatchEvent(change(k));
        if (article.ariaBusy !== "true") throw new Error("The change was not sent");
        while (article.ariaBusy === "true") await new Promise(requestAnimationFrame);
        await new Promise((resolve) => {
            const {port1, port2} = new MessageChannel();
            port1.onmessage = resolve;
            port2.postMessage(null);
        });
        times.push(performance.now() - start);
    }
    return times;
}"""


def run(data: Path | None) -> Iterator[Row]:
    points = np.random.default_rng(0).uniform(0, PLANE.height, (2, PLANE.most, 2))
    scribble = ":".join("/".join(f"{x:.2f},{y:.2f}" for x, y in curve) for curve in points)
    drawings = {"the opening curves": PLANE.opening, f"{PLANE.most} random points each": scribble}
    with chromium() as browser, Server.panel() as server:
        visitor = Visitor(browser)
        page = visitor.page

        # This comes first because it also loads every kernel.
        visitor.go(server.url, page="learn")
        medians = []
        for key, lesson in LESSONS.items():
            page.get_by_role("link", name=lesson.title).click()
            slider = page.locator(f"[data-lesson={key}][aria-busy=false] input")
            medians.append(statistics.median(slider.evaluate(_TIME_CHANGES, 7)))
        yield at_most("Learn: slider to repaint, the slowest lesson", max(medians), _TARGET, "ms")

        for name, drawing in drawings.items():
            visitor.go(server.url, page="learn", drawing=drawing)
            handle = page.locator("[aria-busy=false] .handles > g").last
            handle.hover()
            page.mouse.down()
            tenths = statistics.quantiles(handle.evaluate(_TIME_CHANGES, _MOVES), n=10)
            page.mouse.up()
            for which, tenth in (("median", 4), ("90th percentile", 8)):
                yield at_most(
                    f"Learn: drag to repaint, {name}, {which}", tenths[tenth], _TARGET, "ms"
                )
