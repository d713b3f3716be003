"""What in the collection is unlike everything, and what is there twice?"""

import math
from dataclasses import replace
from functools import partial

from warplens.analysis.clusters import Review, review
from warplens.analysis.curves import Curves
from warplens.app.catalogue import Handling, Rows, Save
from warplens.app.pages.explore_subject import Population, Subject
from warplens.app.pages.explore_view import COMPARE, Options, Scene, View, figure, waiting
from warplens.app.plots.style import GREY, TEAL, WORST, A, B, swatch
from warplens.app.plots.traced_bundle import Trace
from warplens.app.state import State
from warplens.app.workload import check_affordable, refusing_if_slow

_HEADING = "Review queue"
_COLORS = {"outlier": WORST, "duplicate": TEAL}
_MOST_DRAWN = 300
_PAIRS_EACH = 50  # About the fewest that finding a trajectory's neighbours takes.
_ABSENCE = "Nothing stands out. An outlier ratio of 1 lists the least typical, worst first."


class ReviewView(View):
    def __init__(self, state: State, options: Options) -> None:
        super().__init__(state, options)
        self._spared: dict[str | None, set[str]] = {}  # By file, so they outlast a new measure.

    def scene(self, subject: Subject, curves: Curves | None, keys: tuple[str, str]) -> Scene:
        ratio, box = self.options["ratio"], self.options.box("ratio", "Outlier ratio", None)
        if (result := self.job(_review, subject.population, ratio)) is None:
            return Scene(waiting(_HEADING), fields=[box])
        found, rows = result
        queue, spared = found.queue, self._spared.setdefault(subject.selection.choices.file, set())
        kept = [flag.id for flag in queue if flag.id in spared]
        found = replace(found, spared=frozenset(kept))

        def act(row: int, button: str) -> None:
            if button in ("", COMPARE):
                self.choose_pair(queue[row].id, queue[row].other, compare=bool(button))
            else:
                (spared.add if button == "Keep" else spared.discard)(queue[row].id)
                self.state.refresh()

        handling = Handling(
            act,
            buttons=lambda row: ["Drop" if queue[row].id in spared else "Keep", COMPARE],
            badge=lambda row: subject.badge(queue[row].id),
            color=lambda row: GREY if queue[row].id in spared else _COLORS[queue[row].kind],
        )
        dropped = [flag for flag in queue if flag.id not in spared]
        chosen = next((flag for flag in queue if flag.id == subject.a.id), None)
        positions = subject.population.positions
        call = f"wl.review(runs, measure{f', outlier_ratio={ratio!r}' * bool(ratio)})"
        flags = [f"--outlier-ratio={ratio!r}"] * bool(ratio)
        return Scene(
            rows,
            handling,
            found.sentence,
            [
                figure("To drop", len(dropped), "unless you press Keep"),
                figure(
                    "To keep",
                    len(found.ids) - len(dropped),
                    f"{len(kept):,} of them by your choice",
                ),
                figure("Outliers", len(found.outliers), f"by {subject.population.measure.label}"),
                figure("Duplicates", len(found.duplicates), "the first of each set stays"),
            ],
            [
                box,
                *(
                    Save(
                        name=f"save_{title.lower()}",
                        label=title,
                        file_name=subject.file_name(f"_review{suffix}"),
                        text=partial(found.text, suffix),
                    )
                    for suffix, title in ((".csv", "CSV"), (".json", "JSON"))
                ),
            ],
            found.notes,
            subject.snippets(
                f"review = {call}{f'.keeping(*{kept!r})' * bool(kept)}",
                "print(review.drop)",
                command=["cluster", "--review", *flags, *(f"--keep={id}" for id in kept)],
            ),
            highlights=((positions[chosen.other], B), (chosen.index, A)) if chosen else (),
            traces=tuple(Trace(flag.index, _COLORS[flag.kind]) for flag in dropped[:_MOST_DRAWN]),
            legend=[
                (swatch(WORST), "Outliers to drop"),
                (swatch(TEAL), "Duplicates to drop"),
                *[("a", "A"), ("b", "Its nearest")] * bool(chosen),
            ],
        )


def _review(population: Population, ratio: float | None) -> tuple[Review, Rows]:
    count = len(runs := list(population.runs))
    check_affordable(population.measure, runs, runs, min(math.comb(count, 2), _PAIRS_EACH * count))
    with refusing_if_slow(f"A review of {count:,} trajectories"):
        found = review(population.runs, population.measure, outlier_ratio=ratio)
    columns = {
        "Id": [flag.id for flag in found.queue],
        "Kind": [flag.kind.capitalize() for flag in found.queue],
        "Reason": [flag.reason for flag in found.queue],
    }
    return found, Rows(_HEADING, columns, _ABSENCE)
