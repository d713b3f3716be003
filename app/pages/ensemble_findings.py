"""Computing what the Ensemble page shows: a first answer soon, and then the whole one."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from warplens.analysis.ensembles import groups
from warplens.analysis.ensembles.branches import MOST_CLUSTERED
from warplens.analysis.ensembles.comparison import TAIL
from warplens.analysis.ensembles.distances import Distances
from warplens.analysis.ensembles.errors import Alignments
from warplens.analysis.ensembles.study import EnsembleStudy, studied
from warplens.app.jobs import Job
from warplens.app.long_jobs import LongJob
from warplens.app.pages.ensemble_options import Options
from warplens.app.pages.ensemble_views import Picture, picture_of
from warplens.app.selection import Selection
from warplens.app.state import ASIDE, State
from warplens.app.workload import check_affordable, pair_work
from warplens.data import Ensemble
from warplens.errors import InputError
from warplens.measures.recipe import have_one_size

_BUDGET = 8e9  # Cells × dimensions of a first answer: a few tenths of a second.
_FEWEST_SAMPLED, _MOST_SAMPLED = 24, 300
_MOST_EPISODES = 500


class Subject(NamedTuple):
    """Equal for as long as the particles and the measure stay, whichever pair is selected."""

    a: str
    b: str
    x: Ensemble
    y: Ensemble
    distances: Distances
    work: float  # Of one pair.

    @property
    def affordable(self) -> int:
        """How many particles a first answer can take all the distances of; 0 if too few."""
        pairs = _BUDGET / self.work
        most = min(math.isqrt(int(pairs * (2 if len(self.x) == 1 else 0.5))), _MOST_SAMPLED)
        is_enough = most >= min(_FEWEST_SAMPLED, self.size) and len(self.y) <= 4 * pairs
        return most if is_enough else 0

    @property
    def size(self) -> int:
        return max(len(self.x), len(self.y))


class Episode(NamedTuple):
    branches: int
    tail_mean: float


@dataclass
class Findings:
    """What is still being computed is None."""

    subject: Subject | None = None
    picture: Picture | None = None
    aligned: Alignments | None = None


class Finder:
    def __init__(self, state: State) -> None:
        self._choosing: Job[Subject] = state.new_job()
        self._first: Job[EnsembleStudy] = state.new_job()
        self.whole: LongJob[EnsembleStudy] = LongJob(state)
        self._picturing: Job[Picture] = state.new_job()
        self._aligning: Job[Alignments] = state.new_job(ASIDE)
        self._surveying: Job[dict[str, Episode]] = state.new_job(ASIDE)
        self._ensembles = lru_cache(1)(groups.ensembles_of)
        self._distances: Distances | None = None
        self._measured: object = None
        self._picture: Picture | None = None
        self._pictured: tuple[Subject, str] | None = None

    def find(self, selection: Selection, options: Options) -> Findings:
        chosen = options.a, options.b, options.weights, options.match_by
        if (subject := self._choosing(self._subject, selection, *chosen)) is None:
            return Findings()
        study, most, method = None, subject.affordable, options.method or "pairwise"
        if most:
            study = self._first(_study, subject, method, most)
        if most < subject.size and (study or not most):
            study = self.whole(_study, subject, method, MOST_CLUSTERED) or study
        # A first answer stays on the page until the whole one is ready to draw.
        if self._pictured != (subject, method):
            self._pictured, self._picture = (subject, method), None
        if study:
            keys, is_between = options.axis_keys(study.y[0]), options.matrix != "within"
            picture = self._picturing(picture_of, study, keys, is_between and len(study.x) > 1)
            self._picture = picture or self._picture
        if self._picture is None:
            return Findings(subject)
        aligned = self._aligning(getattr, self._picture.study, "alignments")
        return Findings(subject, self._picture, aligned)

    def survey(self, selection: Selection) -> dict[str, Episode] | None:
        return self._surveying(
            _survey, selection, key=(selection.readings, selection.flat_settings)
        )

    def _subject(
        self, selection: Selection, a: str | None, b: str | None, *more: str | None
    ) -> Subject:
        runs, others = selection.runs, selection.others
        a, b = (
            a or str(selection.a.id),
            b or groups.usual_group(runs, selection.a, others, selection.b),
        )
        x, y = self._ensembles(runs, a, others, b, *more)
        measure = (selection if have_one_size((*x, *y)) else selection.for_any_pair()).measure
        assert measure is not None
        # Other weights, or another method, need no new distances.
        measured = measure.describe(), x.particles, y.particles
        if self._distances is None or measured != self._measured:
            self._distances, self._measured = Distances(measure), measured
        return Subject(a, b, x, y, self._distances, pair_work(measure, [*x, *y]))


def _study(subject: Subject, method: str, most: int) -> EnsembleStudy:
    pairs = math.comb(min(len(subject.x), most) + min(len(subject.y), most), 2)
    particles = [*subject.x, *subject.y]
    check_affordable(subject.distances.measure, particles, particles, pairs)
    return studied(subject.x, subject.y, subject.distances, method, TAIL, most).completed()


def _survey(selection: Selection) -> dict[str, Episode]:
    """The first episodes of a file, for as many as are quick to look at."""
    assert selection.measure is not None
    runs, others = selection.runs, selection.others
    found, left = {}, _BUDGET
    for a, b in list(groups.episodes(runs, others).items())[:_MOST_EPISODES]:
        try:
            x, y = groups.ensembles_of(runs, a, others, b)
            work = pair_work(selection.measure, [*x, *y]) * len(y) ** 2 / 2
            if (left := left - work - 100 * len(others)) < 0:
                break
            study = studied(x, y, Distances(selection.measure), "pairwise", TAIL)
        except InputError:  # Opening that episode says why.
            continue
        found[a] = Episode(len(study.branches), study.comparison.tail_mean)
    return found
