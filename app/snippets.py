"""Code that reproduces a selection's number outside the app."""

import shlex

from warplens.app.files import Reading
from warplens.app.selection import Selection
from warplens.measures.settings import from_settings, to_flags, to_python


def snippets(selection: Selection | None) -> dict[str, str]:
    """By what each is; none until there is a measure."""
    if selection is None or selection.measure is None:
        return {}
    return {"Python": as_python(selection), "command": as_command(selection)}


def as_python(selection: Selection) -> str:
    names = ["runs", "others"][: len(selection.readings)]
    reference = "runs" if len(names) == 1 else "[*runs, *others]"
    pair = f"{names[0]}[{selection.a.id!r}], {names[-1]}[{selection.b.id!r}]"
    return "\n".join(
        [
            "import warplens as wl",
            "",
            *map("{} = {}".format, names, map(_load_call, selection.readings)),
            f"measure = {to_python(from_settings(selection.flat_settings))}",
            f"result = measure.fit({reference}).compare({pair})",
            "print(result.value)",
        ]
    )


def as_command(selection: Selection) -> str:
    first, last = selection.readings[0], selection.readings[-1]
    flags = {"a": selection.a.id, "b": selection.b.id, "key": first.key}
    if last.key != first.key:
        flags["key_b"] = last.key or ""
    words = [shlex.quote(reading.file.source) for reading in selection.readings]
    words += [
        f"--{name.replace('_', '-')}={shlex.quote(str(value))}"
        for name, value in flags.items()
        if value is not None
    ]
    words += map(shlex.quote, to_flags(from_settings(selection.flat_settings)))
    return " ".join(["warplens compare", *words])


def _load_call(reading: Reading) -> str:
    key = "" if reading.key is None else f", key={reading.key!r}"
    return f"wl.load({reading.file.source!r}{key})"
