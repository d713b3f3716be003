"""The Ensemble page's controls, and the code that does what they say."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial

from warplens.analysis.ensembles import groups
from warplens.analysis.ensembles.comparison import METHODS
from warplens.app.fields import Field, Note, Select
from warplens.app.loading_code import (
    flags_of,
    keywords_of,
)
from warplens.app.pages.ensemble_findings import Episode, Subject
from warplens.app.pages.ensemble_options import Options
from warplens.app.selection import Selection
from warplens.app.sheet_fields import Text
from warplens.app.snippets import (
    code_for,
    collection_code,
    fitting_lines,
)

_GROUP_HELP = "An id, a pattern with *, or label:NAME."


class Controls:
    def __init__(self, look: Callable[..., None], open_episode: Callable[[str], None]) -> None:
        self._look, self._open_episode = look, open_episode
        self._offered, self.episodes = lru_cache(2)(groups.offered), lru_cache(1)(groups.episodes)

    def fields(
        self,
        selection: Selection,
        options: Options,
        subject: Subject | None,
        survey: Mapping[str, Episode],
    ) -> Iterator[Field]:
        runs, others = selection.runs, selection.others
        a, b = (subject.a, subject.b) if subject else (options.a or "", options.b or "")
        if episodes := self.episodes(runs, others):
            chosen = a if episodes.get(a) == b else ""
            titles = {} if chosen else {"": "–"}
            for id in episodes:
                count = survey[id].branches if id in survey else 1
                titles[id] = id.rpartition("/")[2] + f" · {count} branches" * (count > 1)
            change = self._open_episode
            yield Select(
                name="episode", label="Episode", options=titles, value=chosen, change=change
            )
        choices_of_a = [str(selection.a.id), *self._offered(runs)]
        yield self._text(options, "a", "A", a, _GROUP_HELP, choices_of_a)
        yield self._text(options, "b", "B", b, _GROUP_HELP, self._offered(others))
        yield Select(
            name="ensemble_method",
            label="Method",
            options=METHODS,
            value=options.method or "pairwise",
            change=lambda method: self._look(method=None if method == "pairwise" else method),
        )
        particles = subject.y.particles if subject else (selection.b,)
        if options.method == "matched":
            known = {"": "Not declared", groups.IN_ORDER: "Their order"}
            yield Select(
                name="match_by",
                label="Match by",
                help="Which particles of A and B correspond, as they do if they share seeds.",
                options=known | {name: name for name in particles[0].metadata},
                value=options.match_by or "",
                change=lambda name: self._look(match_by=name or None),
            )
        fields = [groups.EQUAL, *groups.numeric_fields(particles)]
        weights = options.weights or groups.usual_weights(particles)
        help = "A field of the file, or a number for each of B’s particles, with commas."
        yield self._text(options, "weights", "Weights", weights, help, fields)
        if subject and _lacks_window(selection, subject):
            yield Note(name="no_window", lines=["No window, since the particles’ lengths differ."])

    def _text(
        self, options: Options, name: str, label: str, value: str, help: str, known: list[str]
    ) -> Text:
        return Text(
            name=f"ensemble_{name}",
            label=label,
            help=help,
            value=value,
            candidates=known,
            is_set=getattr(options, name) is not None,
            change=lambda text: self._look(**{name: text.strip() or None}),
            reset=partial(self._look, **{name: None}),
        )


def ensemble_snippets(selection: Selection, options: Options, subject: Subject) -> dict[str, str]:
    selection = selection.without_window() if _lacks_window(selection, subject) else selection
    (runs, others), method = collection_code(selection), options.method or "pairwise"
    given = {name: text for name in ("weights", "match_by") if (text := getattr(options, name))}
    python = [
        "from warplens.analysis.ensembles.groups import ensembles_of\n",
        *fitting_lines(selection),
        f"x, y = ensembles_of({runs}, {subject.a!r}, {others}, {subject.b!r}{keywords_of(given)})",
        f"study = wl.study_ensembles(x, y, measure, {method!r})",
        "print(study.comparison.value)",
    ]
    flags = flags_of({"a": subject.a, "b": subject.b, "method": method} | given)
    return code_for(selection, python, ["ensemble", *flags])


def _lacks_window(selection: Selection, subject: Subject) -> bool:
    """Whether the sidebar has one that does not suit all the particles."""
    has_one = selection.without_window() is not selection
    return has_one and subject.distances.measure.values().get("window") is None
