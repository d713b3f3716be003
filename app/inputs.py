"""From the files and flags of a command line to collections that are ready to compare."""

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import Flags
from warplens.app.overrides import OPTIONS
from warplens.app.preparation import Preparation


def load_one(file: str, flags: Flags) -> wl.Collection:
    return _preparation(flags).apply([wl.load(file, **_options(flags))]).sides[0]


def load_pair(
    file: str, file_b: str | None, flags: Flags
) -> tuple[wl.Collection, wl.Collection | None]:
    """A's collection, and B's if it is another one. How each was read goes to stderr."""
    for_a, for_b = (_options(flags) | _options(flags, ending) for ending in ("_a", "_b"))
    loaded = [wl.load(file, **for_a)]
    if file_b not in (None, file) or for_b != for_a:
        loaded.append(wl.load(file_b or file, **for_b))
    sides = _preparation(flags).apply(loaded).sides
    for name, runs in zip((file, file_b or file), sides, strict=False):
        terminal.note(f"{name}: {' '.join(runs.reading)}")
    return sides[0], sides[1] if len(sides) > 1 else None


def _options(flags: Flags, ending: str = "") -> Flags:
    return {name: flags[name + ending] for name in OPTIONS if name + ending in flags}


def _preparation(flags: Flags) -> Preparation:
    fix, map_on = (tuple(flags.get(name, ())) for name in ("fix", "map_on"))
    return Preparation(fix, flags.get("map", "procrustes" if map_on else None), map_on)
