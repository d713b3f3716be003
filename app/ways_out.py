"""What a page offers when it refuses to give a number."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from warplens.analysis.space_map import POOR_RESIDUAL, SpaceMap, fit_map
from warplens.app.components import Verdict
from warplens.app.files import Reading
from warplens.app.jobs import Job
from warplens.app.state import ASIDE, State
from warplens.errors import InputError

MAP_TITLES = {"procrustes": "Procrustes", "linear": "Linear"}

_MAP_LABELS = {"procrustes": "Rotate B into A’s space (Procrustes)", "linear": "Map B linearly"}


@dataclass(frozen=True)
class _Way:
    label: str
    take: Callable[[], None]
    note: str = ""


class WaysOut:
    """The buttons in a verdict's refusal. Maps are tried first, to show how well each would do."""

    def __init__(self, state: State, verdict: Verdict) -> None:
        self._state, self._verdict = state, verdict
        self._fitting: Job[list[SpaceMap] | str] = state.new_job(ASIDE)
        self._maps: list[SpaceMap] | str | None = None
        self._ways: dict[str, _Way] = {}
        verdict.on_msg(lambda event: self._take(event.data["label"]))

    def compute(self) -> None:
        selection = self._state.selection
        is_needed = selection and selection.opened.conflict
        self._maps = self._fitting(_maps, *selection.readings) if selection and is_needed else None

    def draw(self) -> None:
        self._ways = {way.label: way for way in self._offered()}
        self._verdict.param.update(
            advice=self._advice(), ways_out=[[way.label, way.note] for way in self._ways.values()]
        )

    def _take(self, label: str) -> None:
        if label in self._ways:
            self._ways[label].take()

    def _advice(self) -> str:
        if not self._fitting.is_wanted:
            return ""
        if not isinstance(self._maps, list):
            return self._maps or "Trying maps on the episodes that both files have…"
        fitted, held_out = len(self._maps[0].fitted_on), len(self._maps[0].held_out)
        return (
            f"The files share {fitted + held_out:,} episodes, so a map can be fitted on {fitted:,} "
            f"and tested on {held_out:,}. Its residual is 0% if it is exact, and 100% if it is no "
            "better than A’s mean state."
        )

    def _offered(self) -> Iterator[_Way]:
        state = self._state
        if self._fitting.is_wanted:
            for found in self._maps if isinstance(self._maps, list) else ():
                poor = ", which is poor" * (found.residual > POOR_RESIDUAL)
                take = partial(state.prepare, map=found.method)
                note = f"Held-out residual {found.residual:.0%}{poor}"
                yield _Way(_MAP_LABELS[found.method], take, note)
            yield _Way("Take B from A’s file", partial(state.open_b, None))
        elif state.choices.settings:
            yield _Way("Use the recommended recipe", partial(state.choose, settings={}))


def _maps(first: Reading, second: Reading) -> list[SpaceMap] | str:
    """One for each method, or why there can be none."""
    try:
        return [fit_map(second.original, first.original, method) for method in MAP_TITLES]
    except InputError as error:
        return str(error)
