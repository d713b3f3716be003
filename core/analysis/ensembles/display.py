"""How the results for ensembles show themselves in a notebook."""

import numpy as np

from warplens.analysis.ensembles.comparison import EnsembleComparison
from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.analysis.ensembles.tables import branch_table, comparison_figures, particle_table
from warplens.analysis.ensembles.words import remarks
from warplens.analysis.notebook import display_html, profile_html, table_html

_LISTED_PARTICLES = 5


def comparison_html(found: EnsembleComparison) -> str:
    sizes = " against ".join(f"{count:,}" for count in found.diagnostics["particles"])
    sentence = f"{found.diagnostics['title']}, {sizes}; the worst particle is {found.worst.id}."
    return display_html(sentence, [_figures(found)], (), found.diagnostics)


def study_html(study: EnsembleStudy) -> str:
    facts, steps = study.comparison.diagnostics, study.branches.horizon.steps
    parts = [_figures(study.comparison)]
    for heads, rows in branch_table(study), particle_table(study, _LISTED_PARTICLES):
        parts.append(table_html([heads, *rows]))
    for k, own in enumerate(study.branches):
        marked = [(at := int(np.searchsorted(steps, own.split_step or 0)), at)] * bool(
            own.split_step
        )
        title = f"Branch {k + 1}’s median error at each step"
        parts.append(profile_html(title, study.errors.medians[k], study.error_unit, marked))
    return display_html(study.sentence, parts, list(remarks(study)), facts)


def _figures(found: EnsembleComparison) -> str:
    shown = comparison_figures(found)
    return table_html([[f["label"] for f in shown], [f"{f['text']} {f['unit']}" for f in shown]])
