"""From the files and flags of a command line to the trajectories and the measure to use."""

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import Flags
from warplens.app.measure_settings import AppliedSettings
from warplens.app.overrides import OPTIONS
from warplens.app.preparation import Preparation
from warplens.measures.settings import (
    LEARNED,
    NOTHING,
    expand_shorthand,
    from_settings,
)
from warplens.sample_data import SAMPLES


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
        terminal.note(f"{name}: {' '.join(runs.reading) or 'Just as it was saved.'}")
    return sides[0], sides[1] if len(sides) > 1 else None


def obvious_pair(
    file: str, runs: wl.Collection, others: wl.Collection | None
) -> tuple[str | None, str | None]:
    if others is not None:
        only_a, only_b = (each.ids[0] if len(each) == 1 else None for each in (runs, others))
        return only_a, only_b
    if file.startswith("sample:"):
        pair = SAMPLES[file.removeprefix("sample:")].pair
        if all(id in runs for id in pair):
            return pair
    if len(runs) == 1:
        raise wl.InputError(f"{file} holds one trajectory. Name a second file to compare it with.")
    return (runs.ids[0], runs.ids[1]) if len(runs) == 2 else (None, None)


def pick(runs: wl.Collection, which: str | None, flag: str) -> wl.Trajectory:
    if which is None:
        raise wl.InputError(
            f"There are {len(runs):,} trajectories to choose from. Name one, as in "
            f"{flag}={runs.ids[0]!r}, or use `warplens matrix` for all pairs."
        )
    by_position = which not in runs and which.isdecimal() and int(which) < len(runs)
    return runs[int(which)] if by_position else runs[which]


def collection_measure(
    given: Flags, runs: wl.Collection, others: wl.Collection | None = None
) -> wl.Measure:
    """For many pairs, where no one window need suit them all. What it is goes to stderr."""
    measure = fitted_measure(given, runs[0], (others or runs)[0], runs, others, windowed=False)
    terminal.note(terminal.describe(measure))
    return measure


def fitted_measure(
    given: Flags,
    a: wl.Trajectory,
    b: wl.Trajectory,
    runs: wl.Collection,
    others: wl.Collection | None,
    *,
    windowed: bool = True,
) -> wl.Measure:
    """Without --measure, flags adjust the recipe for A and B, as settings do in the app."""
    if "model" in given or given.get("measure") in LEARNED:
        return _learned_measure(given)
    settings = expand_shorthand(given)
    if "measure" not in settings:
        asked = settings if windowed else {"window": NOTHING} | settings
        applied = AppliedSettings(asked, a, b, {})
        # A flag never gives way: if the app would overrule one, the measure is left to refuse it.
        usual = {"measure": applied.measure.key} if applied.overruled else applied.values()
        settings = usual | settings
    return from_settings(settings).fit([*runs, *(others or ())])


def _learned_measure(given: Flags) -> wl.Measure:
    """The file says which kind it is, so --measure may be left out."""
    measure, model = given.get("measure"), given.get("model")
    if measure not in (None, *LEARNED):
        raise wl.InputError(f"--model is for the measures {' and '.join(LEARNED)}, not {measure}.")
    for name in sorted(given.keys() - {"measure", "model"}):
        raise wl.InputError(f"{name} has no meaning for a learned measure. Leave it out.")
    return wl.measure(measure, model=model) if measure else wl.open_model(given["model"])


def _options(flags: Flags, ending: str = "") -> Flags:
    return {name: flags[name + ending] for name in OPTIONS if name + ending in flags}


def _preparation(flags: Flags) -> Preparation:
    fix, map_on = (tuple(flags.get(name, ())) for name in ("fix", "map_on"))
    return Preparation(fix, flags.get("map", "procrustes" if map_on else None), map_on)
