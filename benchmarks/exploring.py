"""TRACLUS, clustering and review, and the Explore page on 1.4 million points."""

import math
import statistics
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import warplens as wl
from benchmarks.timing import Job, Row, at_most
from tests.browser import Server, Visitor, chromium

_BUNDLE = "All trajectories"
_RASTER = "plot.model.renderers.find(({glyph}) => glyph.type === 'Image').data_source.data.dw[0]"
_INTERACTIVE = 1000  # Milliseconds.


def run(data: Path | None) -> Iterator[Row]:
    harbour = wl.load("sample:harbour")
    wl.traclus(harbour), wl.cluster(harbour, _measure(harbour), sample=200)
    if data:
        for name, file, target in (
            ("hurricanes", "traclus/hurricane1950_2006.tra", 1),
            ("Porto", "gps/porto_trips.csv", 30),
        ):
            seconds = _seconds(partial(wl.traclus, wl.load(data / file)))
            yield at_most(f"TRACLUS, {name}, choosing ε", seconds, target, "s")
    with tempfile.TemporaryDirectory() as folder:
        path = data / "gps/shenzhen_taxi_trips.parquet" if data else _made_up_trips(Path(folder))
        trips = wl.load(path)
        size, measure = f"{len(trips):,} {'Shenzhen' if data else 'made-up'} trips", _measure(trips)
        for name, job in (
            ("TRACLUS", partial(wl.traclus, trips)),
            ("Hierarchical clusters", partial(wl.cluster, trips, measure)),
            ("Review", partial(wl.review, trips, measure)),
        ):
            yield Row(f"{name}, {size}", f"{_seconds(job):.3g} s", "none", True)
        yield from page_rows(path, size)


def page_rows(path: Path, size: str) -> Iterator[Row]:
    with chromium() as browser, Server.panel(path) as server:
        visitor = Visitor(browser)
        page = visitor.page
        start = time.perf_counter()
        visitor.go(server.url, page="explore")
        page.locator(f".card[aria-label='{_BUNDLE}'][data-status=ready]").wait_for()
        _await_raster(visitor)
        page.locator("h1:not(.waiting)").wait_for()
        job = f"Explore, {size}: all drawn and a sample clustered"
        yield Row(job, f"{time.perf_counter() - start:.3g} s", "none", True)
        visitor.field("save").wait_for(timeout=0)
        yield Row("Explore: all clustered", f"{time.perf_counter() - start:.3g} s", "none", True)

        def zoom() -> None:
            before = visitor.plot(_BUNDLE, _RASTER)
            visitor.card(_BUNDLE).hover()
            page.keyboard.down("Control")
            page.mouse.wheel(0, -120)
            page.keyboard.up("Control")
            _await_raster(visitor, before)

        def sort() -> None:
            head = visitor.field("listing").locator("th", has_text="Steps")
            after = "descending" if head.get_attribute("aria-sort") == "ascending" else "ascending"
            head.locator("button").dispatch_event("click")
            head.and_(page.locator(f"[aria-sort={after}]")).wait_for()

        def choose() -> None:
            before = page.locator("h1").inner_text()
            visitor.field("a").locator("input").fill(wanted := ids.pop())
            visitor.field("a").get_by_role("option", name=wanted).first.click()
            page.locator("h1:not(.waiting)").filter(has_not_text=before).wait_for()

        yield _median("zoom, to the new raster", zoom)
        yield _median("sort the table", sort)
        ids = wl.load(path).ids[1000::3000]
        visitor.field("explore_view").get_by_role("button", name="Neighbours").click()
        page.get_by_text("The nearest to A").wait_for()
        yield _median("choose another A, to its neighbours", choose)
        assert not visitor.faults


def _await_raster(visitor: Visitor, other_than: float | None = None) -> None:
    deadline = time.monotonic() + 60
    while visitor.plot(_BUNDLE, _RASTER) in (None, other_than):
        assert time.monotonic() < deadline, "No new raster came."
        time.sleep(0.02)


def _median(what: str, job: Job) -> Row:
    milliseconds = 1000 * statistics.median(_seconds(job) for _ in range(5))
    return at_most(f"Explore: {what}", math.ceil(milliseconds), _INTERACTIVE, "ms")


def _seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _measure(runs: wl.Collection) -> wl.Measure:
    return wl.recommended(runs[0], runs[1]).replace(window=None).fit(runs)


def _made_up_trips(folder: Path) -> Path:
    """Noisy drives along 300 winding roads."""
    rng = np.random.default_rng(0)
    roads = rng.normal(0, 2e-4, (300, 53, 2)).cumsum(1).cumsum(1) + rng.uniform(0, 0.4, (300, 1, 2))
    trips = roads[rng.integers(300, size=26_448)] + rng.normal(0, 1e-4, (26_448, 53, 2))
    np.savez(path := folder / "trips.npz", states=trips, geometry="geographic")
    return path
