"""The Python and the flags that read and prepare files as the app has."""

import shlex
from collections.abc import Iterator
from typing import Any

from warplens.app.opening import Opened
from warplens.app.overrides import Overrides

VARIABLES = ("runs", "others")


def loading_lines(opened: Opened) -> Iterator[str]:
    """They leave A's collection in `runs`, and B's in `others` if it is another one."""
    preparation, is_pair = opened.choices.preparation, len(opened.readings) == 2
    yield "import warplens as wl"
    if is_pair and preparation.fix:
        yield "from warplens.analysis.health import fix_together"
    yield ""
    if any(reading.file.expression for reading in opened.readings):
        yield "# Define `data` as it was given to serve(data)."
    for variable, reading, options in zip(
        VARIABLES, opened.readings, _options(opened), strict=False
    ):
        source = reading.file.expression or repr(reading.file.source)
        yield f"{variable} = wl.load({source}{_keywords(options)})"
    if preparation.map:
        fit_on = _keywords({"fit_on": preparation.map_on} if preparation.map_on else {})
        yield f"others = wl.fit_map(others, runs, {preparation.map!r}{fit_on}).apply(others)"
    if remedies := ", ".join(map(repr, preparation.fix)):
        together = f"runs, others = fix_together([runs, others], {remedies})"
        yield together if is_pair else f"runs = wl.fix(runs, {remedies})"


def loading_words(opened: Opened, *, with_pair: bool = True) -> Iterator[str]:
    """The files and their flags, quoted for a shell."""
    yield from (quoted(reading.file.source) for reading in opened.readings)
    sides = _options(opened)
    shared = {name: value for name, value in sides[0].items() if sides[-1].get(name) == value}
    own = {
        f"{name}_{side}": value
        for side, options in zip("ab", sides, strict=False)
        for name, value in options.items()
        if name not in shared
    }
    ids = {"a": opened.a.id, "b": opened.b.id} if with_pair else {}
    for name, value in (ids | shared | own | vars(opened.choices.preparation)).items():
        yield from _flags(name.replace("_", "-"), value)


def quoted(text: str) -> str:
    """For a shell. Control characters are spelled out, or pasting them would act as keys do."""
    if text.replace("\n", "").isprintable():
        return shlex.quote(text)
    spelled = (
        chr(byte) if 32 <= byte < 127 and byte not in b"\\'!" else f"\\{byte:03o}"
        for byte in text.encode(errors="surrogatepass")
    )
    return f"$'{''.join(spelled)}'"


def _options(opened: Opened) -> list[Overrides]:
    given = opened.choices.overrides, opened.choices.overrides_b
    return [{**each.file.implied, **own} for each, own in zip(opened.readings, given, strict=False)]


def _keywords(options: Overrides) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return value[0] if len(value) == 1 else list(value)
        return value

    return "".join(f", {name}={plain(value)!r}" for name, value in options.items())


def _flags(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    values = value if isinstance(value, tuple) else [value]
    return [f"--{name}={quoted(str(each))}" for each in values if each is not None]
