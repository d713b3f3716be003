"""What the command line prints."""

import operator
import sys
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import Progress

from warplens.analysis.mismatch.explanation import Explanation
from warplens.analysis.summary import summarize
from warplens.measures import Measure
from warplens.measures.settings import to_flags
from warplens.progress import reporting_to

_RECORD_FIELDS = (
    "value",
    "shape_distortion",
    "timing_distortion",
    "duration_ratio",
    "bottleneck_pair",
    "diagnostics",
)


def as_record(found: Explanation) -> dict[str, Any]:
    return {name: getattr(found.result, name) for name in _RECORD_FIELDS} | found.to_dict()


def describe(measure: Measure) -> str:
    """The number's name, the flags that give it, and what it was fitted on."""
    fitted = measure.local_metric.describe().get("fitted_on")
    fit = f", fitted on all {fitted['trajectories']:,} trajectories loaded" if fitted else ""
    return f"{measure.label}: {' '.join(to_flags(measure))}{fit}"


def print_comparison(found: Explanation, measure: Measure) -> None:
    note(describe(measure))
    print(comparison_text(found))


def comparison_text(found: Explanation) -> str:
    """The sentence, the numbers, the segments and the cautions."""
    result, facts = found.result, found.result.diagnostics
    rows = {
        "A": f"{facts['ids'][0]} ({facts['lengths'][0]:,} steps)",
        "B": f"{facts['ids'][1]} ({facts['lengths'][1]:,} steps)",
        facts["title"]: repr(result.value),
    }
    if found.standing and found.standing.sentence:
        rows["Is it large?"] = found.standing.sentence
    if result.local_costs is not None and result.bottleneck_pair is not None:
        worst, (i, j) = result.local_costs[result.bottleneck_index], result.bottleneck_pair
        rows["Worst pair"] = f"{worst:.4g}, steps {i} and {j}"
        rows["Shape"] = f"{result.shape_distortion:.4g}"
        rows["Timing"] = f"{result.timing_distortion:.4g}"
    if result.skipped and any(map(len, result.skipped)):
        rows["Left unpaired"] = "{:,} of A, {:,} of B".format(*map(len, result.skipped))
    if facts["approximation"] != "none":
        rows["Approximation"] = ", ".join(f"{k}: {v}" for k, v in facts["approximation"].items())
    blocks = [
        list(dict.fromkeys([found.sentence, summarize(result)])),
        [f"{name:<19} {text}" for name, text in rows.items()],
        aligned(found.table),
        [f"Caution: {each.sentence} {each.remedy}: {each.flags}" for each in found.cautions],
    ]
    return "\n\n".join("\n".join(map(_harmless, lines)) for lines in blocks if lines)


def aligned(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """Never wrapped or cut short, so that no figure is lost in a pipe or a narrow window."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if k in right else str.ljust for k in range(len(widths))]
    return ["  ".join(map(operator.call, pads, row, widths)).rstrip() for row in rows]


@contextmanager
def progress() -> Iterator[None]:
    """A bar on stderr for the jobs in this block, if that is a terminal."""
    console = Console(stderr=True)
    quiet = not console.is_terminal
    with Progress(console=console, transient=True, redirect_stdout=False, disable=quiet) as bars:
        console.show_cursor(True)  # Ctrl-C would leave it hidden.
        bar = bars.add_task("", total=1, visible=False)

        def show(name: str, share: float) -> None:
            if share == 0:
                bars.reset(bar, description=name, visible=True)
            bars.update(bar, completed=share)

        with reporting_to(show):
            yield


def say(text: str = "") -> None:
    print(_harmless(text))


def note(text: str) -> None:
    """Say something beside the result, where a pipe does not take it."""
    print(_harmless(text), file=sys.stderr)


def _harmless(text: str) -> str:
    """Spell out control characters, with which text from a file could drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
