"""From the files and flags of a command line to collections that are ready to compare."""

import warplens as wl
from warplens.analysis.health import fix_together
from warplens.app import terminal
from warplens.app.flags import FOR_B_ALONE, Flags
from warplens.io import load_options


def load_one(file: str, flags: Flags) -> wl.Collection:
    return wl.fix(wl.load(file, **_options(flags)), *flags.get("fix", ()))


def load_pair(
    file: str, file_b: str | None, flags: Flags
) -> tuple[wl.Collection, wl.Collection | None]:
    """A's collection, and B's if it is another one. How each was read goes to stderr."""
    for_a = _options(flags)
    for_b = for_a | {name: flags[f"{name}_b"] for name in FOR_B_ALONE if f"{name}_b" in flags}
    sides = [wl.load(file, **for_a)]
    if file_b not in (None, file) or for_b != for_a:
        sides.append(wl.load(file_b or file, **for_b))
    if "map" in flags or "map_on" in flags:
        if len(sides) == 1:
            raise wl.InputError("A map needs two spaces. Name a second file, or --key-b.")
        method, fit_on = flags.get("map", "procrustes"), flags.get("map_on")
        sides[1] = wl.fit_map(sides[1], sides[0], method, fit_on=fit_on).apply(sides[1])
    sides = fix_together(sides, *flags.get("fix", ()))
    for name, runs in zip((file, file_b or file), sides, strict=False):
        terminal.note(f"{name}: {' '.join(runs.reading)}")
    return sides[0], sides[1] if len(sides) > 1 else None


def _options(flags: Flags) -> Flags:
    return {name: flags[name] for name in load_options() if name in flags}
