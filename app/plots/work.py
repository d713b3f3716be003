"""Where a plot that samples itself afresh for each view does that work."""

from collections.abc import Callable
from typing import Any

from warplens.app.state import State


def worker(state: State | None, delay: float = 0) -> Callable[..., Any]:
    """A job on a page. A report has no state, and does the work at once."""
    return state.new_job(delay) if state else lambda work, *arguments, key=None: work(*arguments)
