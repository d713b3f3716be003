"""Code that reproduces a selection's number outside the app."""

import shlex

from warplens.app.loading_code import VARIABLES, loading_lines, loading_words
from warplens.app.selection import Selection
from warplens.measures.settings import from_settings, to_flags, to_python


def snippets(selection: Selection | None) -> dict[str, str]:
    """By what each is; none until there is a measure, and no command for a metric in code."""
    if selection is None or selection.measure is None:
        return {}
    python = {"Python": as_python(selection)}
    return python if _supplied_name(selection) else python | {"command": as_command(selection)}


def as_python(selection: Selection) -> str:
    names = VARIABLES[: len(selection.readings)]
    reference = "runs" if len(names) == 1 else "[*runs, *others]"
    pair = f"{names[0]}[{selection.a.id!r}], {names[-1]}[{selection.b.id!r}]"
    return "\n".join(
        [
            *loading_lines(selection.opened),
            *_measure_lines(selection),
            f"result = measure.fit({reference}).compare({pair})",
            "print(result.value)",
        ]
    )


def as_command(selection: Selection) -> str:
    words = list(loading_words(selection.opened))
    words += map(shlex.quote, to_flags(from_settings(selection.flat_settings)))
    return " ".join(["warplens compare", *words])


def _measure_lines(selection: Selection) -> list[str]:
    measure = from_settings(selection.flat_settings, selection.metrics)
    if (name := _supplied_name(selection)) is None:
        return [f"measure = {to_python(measure)}"]
    return [
        "# Define `metrics` as it was given to serve(..., metrics=metrics).",
        f"measure = {to_python(measure, local_metric=f'metrics[{name!r}]')}",
    ]


def _supplied_name(selection: Selection) -> str | None:
    name: str = selection.flat_settings["local_metric"]
    return name if name in selection.metrics else None
