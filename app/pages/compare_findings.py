"""Computing what the Compare page shows. Each step reruns only if its own input has changed."""

from dataclasses import dataclass
from functools import lru_cache

from warplens.analysis.context import Context, sample_context
from warplens.analysis.cost_raster import CostRaster, cost_raster
from warplens.analysis.free_space import FreeSpace, FreeSpaceRaster, frechet_beside
from warplens.analysis.mismatch.explanation import Explanation, explain_result
from warplens.analysis.mismatch.standing import Background, Standing, sample_background
from warplens.analysis.mismatch.trail import Trail
from warplens.analysis.projection import Coordinate, project
from warplens.analysis.summary import summarize
from warplens.app.jobs import Job
from warplens.app.limits import check_interactive, slowness
from warplens.app.pages.compare_options import Options
from warplens.app.plots.zoom import Size
from warplens.app.selection import Selection
from warplens.app.state import State
from warplens.data import Trajectory
from warplens.measures import Measure, TrajectoryComparison, recommended
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.settings import to_settings

_CONTEXT_DELAY = 0.4  # Seconds, so that sampling never competes with a slider being dragged.
_QUICKLY_EXPLAINED = 15_000  # Values in both. The first plots do not wait for a larger pair.
_EXPLANATION_DELAY = 0.25


@dataclass
class Findings:
    """Everything here belongs to the current choices. What is still being computed is None."""

    result: TrajectoryComparison | None = None
    costs: CostRaster | None = None
    axes: tuple[Coordinate, ...] | None = None
    space: FreeSpace | None = None
    free: FreeSpaceRaster | None = None
    context: Context | None = None
    explanation: Explanation | None = None
    trail: Trail | None = None
    background: Background | None = None

    @property
    def sentence(self) -> str:
        """A plain summary stands in until a long pair is explained."""
        if self.explanation:
            return self.explanation.sentence
        return summarize(self.result) if self.result else ""

    @property
    def standing(self) -> Standing | None:
        return (
            self.background.standing(self.result.value) if self.background and self.result else None
        )

    @property
    def is_unaligned(self) -> bool:
        """Whether the measure gives a value, but pairs no states."""
        return self.result is not None and self.result.alignment is None

    @property
    def pairing(self) -> TrajectoryComparison | None:
        """What the routes and the cursor follow: the result, or else the Fréchet distance's."""
        frechet = self.space.frechet if self.space else None
        return frechet if self.is_unaligned else self.result


class Finder:
    def __init__(self, state: State) -> None:
        self._state = state
        self._result: Job[TrajectoryComparison] = state.new_job()
        self._costs: Job[CostRaster] = state.new_job()
        self._axes: Job[tuple[Coordinate, ...]] = state.new_job()
        self._space: Job[FreeSpace] = state.new_job()
        self._free: Job[FreeSpaceRaster] = state.new_job()
        self._context: Job[Context] = state.new_job(_CONTEXT_DELAY)
        self._explanation: Job[tuple[Explanation, Trail | None]] = state.new_job()
        self._background: Job[Background] = state.new_job(_CONTEXT_DELAY)
        self._has_first_plot = False
        self._drawn_under = lru_cache(1)(drawn_under)  # Jobs must see the same measure each time.

    def find(self, options: Options, costs_pixels: Size, free_pixels: Size) -> Findings:
        selection, found = self._state.selection, Findings()
        if selection is None or (measure := selection.measure) is None:
            return found
        a, b = selection.a, selection.b
        metric = self._drawn_under(measure, a, b).local_metric
        found.result = self._result(_compare, measure, a, b)
        # On a cold start, compiling the free space's kernels would hold up the first plot.
        if self._has_first_plot:
            self._find_free_space(found, selection, options, free_pixels)
        if found.result is None:
            return Findings()

        cells = options.viewport(a, b, costs_pixels).cells(len(a), len(b))
        if not found.is_unaligned:
            found.costs = self._costs(cost_raster, measure, a, b, cells, options.table(measure))
        is_quick = (len(a) + len(b)) * a.dim <= _QUICKLY_EXPLAINED
        self._explanation.delay = 0 if is_quick else _EXPLANATION_DELAY
        if explained := self._explanation(explain_result, found.result, measure, a, b):
            found.explanation, found.trail = explained
        found.axes = self._axes(project, a, b, metric, options.axis_keys(a), measure.z_normalize)
        if (found.costs or found.is_unaligned) and not self._has_first_plot:
            self._has_first_plot = True
            self._find_free_space(found, selection, options, free_pixels)
        # Sampling other pairs would take a core from a browser that is still loading the page.
        if found.space is not None and self._state.has_loaded:
            same_context = selection.readings, selection.flat_settings
            found.context = self._context(_context, measure, selection, key=same_context)
            sides = (reading.runs for reading in selection.readings)
            found.background = self._background(
                sample_background, measure, *sides, key=same_context
            )
        return found

    def _find_free_space(
        self, found: Findings, selection: Selection, options: Options, pixels: Size
    ) -> None:
        assert selection.measure is not None
        a, b = selection.a, selection.b
        measure = self._drawn_under(selection.measure, a, b)
        same_space = a, b, measure.local_metric, to_settings(frechet_beside(measure))
        found.space = space = self._space(_free_space, measure, a, b, key=same_space)
        if space is not None:
            epsilon = space.distance if options.leash is None else options.leash
            viewport = options.viewport(a, b, pixels)
            found.free = self._free(FreeSpace.raster, space, epsilon, viewport)


def drawn_under(measure: Measure, a: Trajectory, b: Trajectory) -> Measure:
    """An embedding has no local metric of its own, so its plots take the recipe's."""
    if isinstance(measure, EmbeddingMeasure):
        return recommended(a, b).replace(window=None).fit([a, b])
    return measure


def _free_space(measure: Measure, a: Trajectory, b: Trajectory) -> FreeSpace:
    check_interactive(frechet_beside(measure), a, b)
    return FreeSpace(measure, a, b)


def _compare(measure: Measure, a: Trajectory, b: Trajectory) -> TrajectoryComparison:
    check_interactive(measure, a, b)
    return measure.compare(a, b)


def _context(measure: Measure, selection: Selection) -> Context:
    xs, *others = (list(reading.runs) for reading in selection.readings)
    ys = others[0] if others else None
    return sample_context(measure, xs, ys, slowness(measure, selection.a, selection.b))
