"""The menus that choose a plot's two coordinates."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from warplens.analysis.projection import coordinate_names, default_keys
from warplens.app.fields import Select
from warplens.data import Trajectory

_MOST_LISTED_AXES = 1024


def axis_keys(
    run: Trajectory, x: str | None, y: str | None, usual: tuple[str, str] | None = None
) -> tuple[str, str]:
    """One that was not chosen, or that these trajectories lack, gives way to the usual one."""
    names, usual = coordinate_names(run), usual or default_keys(run.dim)
    return x if x in names else usual[0], y if y in names else usual[1]


def axis_menus(
    run: Trajectory, keys: tuple[str, str], change: Callable[[str, str], None], prefix: str = ""
) -> Iterator[Select]:
    """`change` gets a menu's name, which is x or y after the prefix, and the chosen key."""
    names = coordinate_names(run)
    listed = dict(islice(names.items(), _MOST_LISTED_AXES))
    for axis, key in zip("xy", keys, strict=True):
        name, titles = prefix + axis, listed | {key: names[key]}
        yield Select(name=name, label=axis, options=titles, value=key, change=partial(change, name))
