"""The Python and the flags that read and prepare files as the app has."""

from collections.abc import Iterator
from typing import Any

from warplens.app.opening import Opened
from warplens.app.overrides import Overrides
from warplens.names import as_flag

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
        yield f"{variable} = wl.load({source}{keywords_of(options)})"
    if preparation.map:
        fit_on = keywords_of({"fit_on": preparation.map_on} if preparation.map_on else {})
        yield f"others = wl.fit_map(others, runs, {preparation.map!r}{fit_on}).apply(others)"
    if remedies := ", ".join(map(repr, preparation.fix)):
        together = f"runs, others = fix_together([runs, others], {remedies})"
        yield together if is_pair else f"runs = wl.fix(runs, {remedies})"


def loading_words(opened: Opened) -> Iterator[str]:
    """The files and their flags, unquoted."""
    yield from (reading.file.source for reading in opened.readings)
    sides = _options(opened)
    shared = {name: value for name, value in sides[0].items() if sides[-1].get(name) == value}
    own = {
        f"{name}_{side}": value
        for side, options in zip("ab", sides, strict=False)
        for name, value in options.items()
        if name not in shared
    }
    yield from flags_of(shared | own | vars(opened.choices.preparation))


def flags_of(options: Overrides) -> Iterator[str]:
    """One for each value of a tuple, and none for None."""
    for name, value in options.items():
        if isinstance(value, bool):
            yield as_flag(name if value else f"no_{name}")
        else:
            values = value if isinstance(value, tuple) else [value]
            yield from (f"{as_flag(name)}={each}" for each in values if each is not None)


def _options(opened: Opened) -> list[Overrides]:
    given = opened.choices.overrides, opened.choices.overrides_b
    return [{**each.file.implied, **own} for each, own in zip(opened.readings, given, strict=False)]


def keywords_of(options: Overrides) -> str:
    """Each follows a comma."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return value[0] if len(value) == 1 else list(value)
        return value

    return "".join(f", {name}={plain(value)!r}" for name, value in options.items())
