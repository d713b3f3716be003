"""The plots and tables of an ensemble, on the page and in a report."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from warplens import assets
from warplens.analysis.curves import curves_of
from warplens.analysis.ensembles.branches import Branches
from warplens.analysis.ensembles.errors import Alignments
from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.analysis.ensembles.tables import branch_table, particle_table
from warplens.analysis.ensembles.words import remarks
from warplens.analysis.ordered_matrix import OrderedMatrix, Ordering, PooledMatrix
from warplens.app.components import Form, Grid, Sheet
from warplens.app.fields import Field, Note
from warplens.app.plots.bundle import Bundle, Coloring, Highlights
from warplens.app.plots.distance_matrix import DistanceMatrix
from warplens.app.plots.figure import skipping_repeats
from warplens.app.plots.horizon import HorizonPlot
from warplens.app.plots.particle_dots import MeanDistances, ParticleScores, branch_legend
from warplens.app.plots.ribbons import BranchFlows, BranchTree
from warplens.app.plots.style import BRANCHES, GREY, WORST, A, swatch
from warplens.app.sheet_fields import Table
from warplens.app.state import State
from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.scaling import z_normalized

_LISTED_PARTICLES = 100


@dataclass(frozen=True, eq=False)
class Picture:
    """A study, laid out for drawing. The bundle has B's particles, then A's, then the mean.

    Attributes:
        rows, columns: The trajectories of the matrix.
    """

    study: EnsembleStudy
    coloring: Coloring
    highlights: Highlights
    matrix: OrderedMatrix
    rows: tuple[Trajectory, ...]
    columns: tuple[Trajectory, ...]


def picture_of(study: EnsembleStudy, keys: tuple[str, str], between: bool) -> Picture:
    """The matrix is `between` A and B, or else among B's particles."""
    x, y, measure, found = study.x, study.y, study.distances.measure, study.branches
    runs = [*y, *x, *([study.mean.trajectory] if study.mean else [])]
    drawn = [z_normalized(run) for run in runs] if measure.z_normalize else runs
    layers = np.zeros(len(runs), np.int64)
    layers[: len(y)] = 1 + found.labels % len(BRANCHES)
    coloring = Coloring(curves_of(drawn, measure.local_metric, keys), layers, (A, *BRANCHES))
    highlights = [(len(runs) - 1, GREY)] * bool(study.mean) + [(study.farthest, WORST)]
    highlights += [(len(y), A)] * (len(x) == 1)

    facts, far = study.comparison.diagnostics, study.comparison.distances_y
    title = f"Distance ({facts['units']['value']})".removesuffix(" ()")
    if between:
        distances = study.distances.between(x.particles, y.particles)
        down = _ordering("A", study.branches_x, np.arange(len(x)), study.comparison.distances_x)
        across, rows, columns = _ordering("B", found, np.arange(len(y)), far), x, y
    else:
        distances, down = found.matrix, _ordering("B", found, found.clustered, far)
        across, rows, columns = down, *[y.taking(found.clustered)] * 2
    matrix = OrderedMatrix(distances, down, across, title)
    return Picture(study, coloring, tuple(highlights), matrix, rows.particles, columns.particles)


def _ordering(side: str, found: Branches, places: Ints, distances: Floats) -> Ordering:
    labels = found.labels[places]
    return Ordering(
        f"{side}’s particles, by branch", np.lexsort([distances[places], labels]), labels
    )


class Views:
    """Without a state they are a report's, which has no controls and opens no pair."""

    def __init__(
        self, state: State | None, open_pair: Callable[[Trajectory, Trajectory], None]
    ) -> None:
        self._open_pair = open_pair
        self._picture: Picture | None = None
        self._pooled: PooledMatrix | None = None
        self.axes, self.errors, self.sides = (Form(arrangement="inline") for _ in range(3))
        self._bundle = Bundle(state, self._open_curve, heading="Particles", controls=self.axes)
        self._tree, self._horizon = BranchTree(self._open_places), HorizonPlot(self.errors)
        self._matrix = DistanceMatrix(
            state, self._open_cell, heading="Distance matrix", controls=self.sides
        )
        self._scores, self._mean = ParticleScores(self._open), MeanDistances(self._open)
        self._flows = BranchFlows(self._open_places)
        self._branches, self._particles = Sheet(), Sheet()
        self._opens = state is not None
        self._show_tables = skipping_repeats(self._draw_tables)

        above = self._bundle.card, self._tree.card, self._horizon.card
        self._below = grid("ensemble-plots")
        tables = grid("ensemble-tables", self._branches, self._particles)
        self.parts = [grid("ensemble-answer", *above), tables, self._below]

    def compute(self, picture: Picture | None) -> None:
        self._picture = picture
        self._bundle.compute(picture.coloring if picture else None)
        self._pooled = self._matrix.compute(picture.matrix if picture else None)

    def draw(self, aligned: Alignments | None, is_aligned: bool, failed: bool = False) -> None:
        picture = self._picture
        study = picture.study if picture else None
        self._bundle.show(
            picture and picture.coloring, picture and picture.highlights, failed=failed
        )
        self._tree.show(study, failed=failed)
        errors = (aligned and aligned.errors) if is_aligned else (study and study.errors)
        self._horizon.show(study, errors, failed=failed)
        self._show_tables(study)
        is_between = picture and picture.rows is not picture.columns
        self._matrix.show(self._pooled, (A,) if is_between else BRANCHES, BRANCHES, failed=failed)
        self._scores.show(study, aligned, failed=failed)
        self._mean.show(study, failed=failed)
        self._flows.show(study if study and len(study.x) > 1 else None, failed=failed)
        if study:
            legend = [["a", "A"], *branch_legend(study), [swatch(WORST), "Farthest"]]
            self._bundle.card.legend = legend + [[swatch(GREY), "Mean"]] * bool(study.mean)
            below = [self._matrix, self._scores, self._mean, *[self._flows] * (len(study.x) > 1)]
            if len(below) != len(self._below.items):
                self._below.items = [view.card for view in below]

    def _draw_tables(self, study: EnsembleStudy | None) -> None:
        branches: list[Field] = [Field(name="branches_heading", label="B’s branches")]
        particles: list[Field] = [Field(name="particles_heading", label="Farthest particles")]
        if study:
            heads, rows = branch_table(study)
            pick = self._open_branch if self._opens else None
            branches.append(
                Table(name="branches", columns=heads, rows=rows, text_columns=3, pick=pick)
            )
            branches.append(Note(name="remarks", lines=list(remarks(study))))
            heads, rows = particle_table(study, _LISTED_PARTICLES)
            pick, words = self._open_id if self._opens else None, heads.index("Branch")
            particles.append(
                Table(name="particles", columns=heads, rows=rows, text_columns=words, pick=pick)
            )
        self._branches.present(branches)
        self._particles.present(particles)

    def _open(self, place: int) -> None:
        if self._picture:
            self._open_places(int(self._picture.study.partners[place]), place)

    def _open_places(self, i: int, j: int) -> None:
        if self._picture:
            self._open_pair(self._picture.study.x[i], self._picture.study.y[j])

    def _open_curve(self, k: int) -> None:
        if self._picture:
            study = self._picture.study
            if (i := k - len(study.y)) < 0:
                self._open(k)
            elif i < len(study.x):
                self._open_places(
                    i, int(study.plan[i].argmax()) if len(study.x) > 1 else study.farthest
                )

    def _open_cell(self, i: int, j: int) -> None:
        if self._picture:
            self._open_pair(self._picture.rows[i], self._picture.columns[j])

    def _open_id(self, cell: str) -> None:
        if self._picture and cell in (ids := self._picture.study.y.ids):
            self._open(ids.index(cell))

    def _open_branch(self, cell: str) -> None:
        for k, own in enumerate(self._picture.study.branches if self._picture else (), 1):
            if cell == str(k):
                self._open(own.medoid)


def grid(arrangement: str, *items: object) -> Grid:
    return Grid(
        arrangement=arrangement, items=list(items), stylesheets=[assets.text("ensemble.css")]
    )
