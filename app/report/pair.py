"""The report on one pair: the Compare page, as it stands without a server."""

import json
from collections.abc import Iterable, Sequence

from warplens import assets
from warplens.analysis.cost_raster import cost_raster
from warplens.analysis.free_space import FreeSpace
from warplens.analysis.mismatch.explanation import explain_result
from warplens.analysis.mismatch.standing import sample_background
from warplens.analysis.projection import default_keys, project
from warplens.app.components import Component, Form, Grid, Player, Verdict
from warplens.app.pages.compare_findings import drawn_under
from warplens.app.pages.compare_mismatches import Mismatches, inspect
from warplens.app.pages.compare_options import Options
from warplens.app.pages.compare_words import figures, walk_columns
from warplens.app.plots.cost_matrix import CostMatrix, margin_coordinate
from warplens.app.plots.free_space import FreeSpaceDiagram
from warplens.app.plots.plane import Plane
from warplens.app.plots.profiles import CostProfile, LagProfile
from warplens.app.plots.routes import Routes
from warplens.app.report.document import contract_card, report_html
from warplens.app.terminal import comparison_text
from warplens.data import Trajectory
from warplens.measures import Measure

_PIXELS = (700, 700)


def pair_report(
    a: Trajectory,
    b: Trajectory,
    measure: Measure,
    runs: Iterable[Trajectory] = (),
    others: Iterable[Trajectory] | None = None,
    *,
    code: Sequence[str] = (),
) -> str:
    """The HTML. The value is ranked among the pairs of `runs`, or of those and `others`."""
    drawn = drawn_under(measure, a, b)
    result, space = measure.compare(a, b), FreeSpace(drawn, a, b)
    found, trail = explain_result(result, measure, a, b)
    found = found.ranked(sample_background(measure, runs, others))
    pairing = result if trail else space.frechet
    axes = project(a, b, drawn.local_metric, default_keys(a.dim), measure.z_normalize)
    plane, whole = Plane(), Options().viewport(a, b, _PIXELS)
    plane.frame(whole, whole)

    diagram, routes = FreeSpaceDiagram(plane, Form()), Routes(Form())
    diagram.show(pairing, space, space.raster(space.distance, whole))
    diagram.card.caption = "At ε = the Fréchet distance"
    routes.show(pairing, space.frechet, axes)
    views: list[Component] = [Grid(arrangement="centre", items=[routes.card, diagram.card])]
    if trail:
        matrix, cost, lag = CostMatrix(plane, Form()), CostProfile(), LagProfile()
        raster = cost_raster(measure, a, b, whole, Options().table(measure))
        matrix.show(result, raster, margin_coordinate(axes))
        cost.show(result)
        lag.show(result)
        mismatches = Mismatches(plane=[matrix, diagram], profile=[cost, lag], routes=[routes])
        mismatches.show(found, inspect(trail, found, None))
        styles = [assets.text("mismatches.css")]
        views = [
            Grid(arrangement="centre", items=[matrix.card, diagram.card]),
            mismatches.layout,
            Grid(arrangement="along", items=[routes.card, cost.card, lag.card], stylesheets=styles),
        ]
    parts = [
        Verdict(sentence=found.sentence, figures=figures(result, space.frechet, found.standing)),
        *views,
        contract_card(result.diagnostics, code),
        Player(alignment=walk_columns(pairing)),
    ]
    contract = json.dumps(result.diagnostics, indent=1)
    return report_html(f"A: {a.id} · B: {b.id}", parts, f"{comparison_text(found)}\n\n{contract}")
