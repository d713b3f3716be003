"""A study of an ensemble as a report."""

from collections.abc import Mapping

from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.analysis.ensembles.tables import figures
from warplens.analysis.ensembles.words import remarks
from warplens.app.components import Verdict
from warplens.app.pages.ensemble_options import Options
from warplens.app.pages.ensemble_views import Picture, Views, picture_of
from warplens.app.report.document import contract_card, report_html
from warplens.app.terminal import describe


def ensemble_report(study: EnsembleStudy) -> str:
    """As the page would open."""
    picture = picture_of(study, Options().axis_keys(study.y[0]), between=len(study.x) > 1)
    return study_report(picture, {"measure": describe(study.distances.measure)})


def study_report(picture: Picture, snippets: Mapping[str, str]) -> str:
    study, views = picture.study, Views(None, lambda a, b: None)
    views.compute(picture)
    views.draw(study.alignments, is_aligned=False)
    verdict = Verdict(sentence=study.sentence, figures=figures(study))
    contract = contract_card(study.comparison.diagnostics, list(snippets.values()))
    text = " ".join([study.sentence, *remarks(study)])
    return report_html(f"An ensemble of {len(study.y):,}", [verdict, *views.parts, contract], text)
