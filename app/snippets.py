"""Code that reproduces a selection's number outside the app."""

import shlex
from collections.abc import Iterable, Sequence

from warplens.app.loading_code import VARIABLES, loading_lines, loading_words
from warplens.app.selection import Selection
from warplens.measures import Measure
from warplens.measures.settings import from_settings, to_flags, to_python


def snippets(selection: Selection | None) -> dict[str, str]:
    """For the pair's own number; none without a measure."""
    if selection is None or selection.measure is None:
        return {}
    a, b = pair_code(selection)
    python = [
        *fitting_lines(selection),
        f"result = measure.compare({a}, {b})",
        "print(result.value)",
    ]
    return code_for(
        selection, python, ["compare", f"--a={selection.a.id}", f"--b={selection.b.id}"]
    )


def code_for(
    selection: Selection,
    python: Iterable[str],
    command: Sequence[str] | None = None,
    *,
    with_measure: bool = True,
) -> dict[str, str]:
    """Both by what they are, with the loading added. What exists only in code has no command.

    Args:
        command: Its name, and then its own flags, unquoted.
    """
    code = {"Python": "\n".join([*loading_lines(selection.opened), *python])}
    flags = _measure_flags(selection) if with_measure else []
    if command is None or flags is None or any(r.file.is_in_memory for r in selection.readings):
        return code
    name, *own = command
    words = [name, *loading_words(selection.opened), *own, *flags]
    return code | {"command": " ".join(["warplens", *map(_for_shell, words)])}


def collection_code(selection: Selection) -> tuple[str, str]:
    """The variables that hold A's collection and B's."""
    return VARIABLES[0], VARIABLES[len(selection.readings) - 1]


def pair_code(selection: Selection) -> tuple[str, str]:
    runs, others = collection_code(selection)
    return f"{runs}[{selection.a.id!r}]", f"{others}[{selection.b.id!r}]"


def fitting_lines(selection: Selection) -> list[str]:
    """Python that defines `measure`, fitted as in the app."""
    reference = "runs" if len(selection.readings) == 1 else "[*runs, *others]"
    return [*measure_lines(selection), f"measure = measure.fit({reference})"]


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


def _measure_flags(selection: Selection) -> list[str] | None:
    """None if it exists only in Python."""
    measure = _unfitted(selection)
    return None if _supplied_name(selection) or _is_unsaved(measure) else to_flags(measure)


def _for_shell(word: str) -> str:
    flag, equals, value = word.partition("=")
    return f"{flag}={_quoted(value)}" if equals and flag.startswith("--") else _quoted(word)


def _quoted(text: str) -> str:
    """Control characters are spelled out, or pasting them would act as keys do."""
    if text.replace("\n", "").isprintable():
        return shlex.quote(text)
    spelled = (
        chr(byte) if 32 <= byte < 127 and byte not in b"\\'!" else f"\\{byte:03o}"
        for byte in text.encode(errors="surrogatepass")
    )
    return f"$'{''.join(spelled)}'"


def _unfitted(selection: Selection) -> Measure:
    settings = selection.flat_settings
    return selection.models.get(settings["measure"]) or from_settings(settings, selection.metrics)


def _is_unsaved(measure: Measure) -> bool:
    model = measure.values().get("model")
    return model is not None and model.path is None


def _supplied_name(selection: Selection) -> str | None:
    name = selection.flat_settings.get("local_metric")
    return name if name in selection.metrics else None
