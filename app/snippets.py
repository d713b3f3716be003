"""Code that reproduces a selection's number outside the app."""

import shlex

from warplens.app.loading_code import VARIABLES, loading_lines, loading_words
from warplens.app.selection import Selection
from warplens.measures import Measure
from warplens.measures.settings import from_settings, to_flags, to_python


def snippets(selection: Selection | None) -> dict[str, str]:
    """By what each is; none without a measure, and no command for what exists only in code."""
    if selection is None or selection.measure is None:
        return {}
    is_in_memory = any(reading.file.is_in_memory for reading in selection.readings)
    has_command = not is_in_memory and measure_words(selection) is not None
    return {"Python": as_python(selection)} | (
        {"command": as_command(selection)} if has_command else {}
    )


def as_python(selection: Selection) -> str:
    names = VARIABLES[: len(selection.readings)]
    reference = "runs" if len(names) == 1 else "[*runs, *others]"
    pair = f"{names[0]}[{selection.a.id!r}], {names[-1]}[{selection.b.id!r}]"
    return "\n".join(
        [
            *loading_lines(selection.opened),
            *measure_lines(selection),
            f"result = measure.fit({reference}).compare({pair})",
            "print(result.value)",
        ]
    )


def as_command(selection: Selection) -> str:
    words = [*loading_words(selection.opened), *(measure_words(selection) or ())]
    return " ".join(["warplens compare", *words])


def measure_lines(selection: Selection) -> list[str]:
    """Python that defines `measure`, unfitted."""
    measure = _unfitted(selection)
    if _is_unsaved(measure):
        position = list(selection.models).index(selection.flat_settings["measure"])
        return [
            "# Define `models` as the list that was given to serve(..., models=models).",
            f"measure = models[{position}]",
        ]
    if (name := _supplied_name(selection)) is None:
        return [f"measure = {to_python(measure)}"]
    return [
        "# Define `metrics` as it was given to serve(..., metrics=metrics).",
        f"measure = {to_python(measure, local_metric=f'metrics[{name!r}]')}",
    ]


def measure_words(selection: Selection) -> list[str] | None:
    """The measure's flags, quoted for a shell; None if it exists only in Python."""
    measure = _unfitted(selection)
    if _supplied_name(selection) or _is_unsaved(measure):
        return None
    return list(map(shlex.quote, to_flags(measure)))


def _unfitted(selection: Selection) -> Measure:
    settings = selection.flat_settings
    return selection.models.get(settings["measure"]) or from_settings(settings, selection.metrics)


def _is_unsaved(measure: Measure) -> bool:
    model = measure.values().get("model")
    return model is not None and model.path is None


def _supplied_name(selection: Selection) -> str | None:
    name = selection.flat_settings.get("local_metric")
    return name if name in selection.metrics else None
