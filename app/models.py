"""Learned measures in the app. There are only those that the operator named at the start."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import warplens as wl
from warplens.app.declarations import Models, Setting, summary_of
from warplens.names import distinct


def opened_models(given: Any) -> Models:
    """From one or several files or results of `train`, by the names that URLs use."""
    is_one = isinstance(given, str | os.PathLike | wl.Measure)
    models = [wl.open_model(each) for each in ([given] if is_one else given)]
    return dict(zip(distinct(each.key for each in models), models, strict=True))


def with_models(settings: Sequence[Setting], models: Models, chosen: str | None) -> list[Setting]:
    """The menu of measures also lists the models. A chosen one has no other settings."""
    menu, *others = settings
    titles = zip(models, distinct(model.label for model in models.values()), strict=True)
    menu = replace(menu, options={**menu.options, **dict(titles)})
    if chosen is None or chosen not in models:
        return [menu, *others]
    return [replace(menu, value=chosen, help=summary_of(type(models[chosen])))]
