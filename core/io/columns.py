"""What the columns of a long table mean, going by their usual names."""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

import pandas as pd

from warplens.errors import InputError
from warplens.io.cells import holds_numbers
from warplens.io.options import ReadOptions, as_names
from warplens.io.time_units import SECONDS_IN
from warplens.names import REMEMBERED_NAMES, choose, letters, listed, numbers, words


def _ids_of(things: str) -> str:
    endings = ("id", "index", "idx", "no", "number", "name", "")
    return " ".join(thing + ending for thing in things.split() for ending in endings)


TRAJECTORY_IDS = _ids_of(
    "trajectory traj trip track episode ep rollout run demo sequence seq trial"
)
MOVER_IDS = _ids_of("series particle agent vehicle mmsi taxi object animal user subject")
# Names are compared in lower case, without punctuation or a unit. Earlier ones take precedence.
USUAL_NAMES = {
    "id": f"{TRAJECTORY_IDS} id {MOVER_IDS}",
    "time": "timestamp time t datetime basedatetime timestamps times ts unixtime seconds secs "
    "elapsed elapsedtime date",
    "step": "step timestep frame frameindex frameid stepindex tick index idx",
    "label": "label class category",
    "source": "source",
    "longitude": "longitude lon lng long",
    "latitude": "latitude lat",
    "reward": "reward rewards",
    "bookkeeping": "taskindex done terminal terminated truncated success split seed fold",
    "beside_position": "speed bearing heading course accuracy hdop sog cog",
}
ROLES = {name: role for role, names in USUAL_NAMES.items() for name in names.split()}
PRECEDENCE = {name: rank for rank, name in enumerate(ROLES)}
# It makes a column a state, whatever the rest of its name would mean.
STATE_PREFIX = "state:"
OBSERVATION_PREFIX = "observation:"
EVENTS_COLUMN, SEGMENTS_COLUMN = "marks:events", "marks:segments"


@lru_cache(REMEMBERED_NAMES)
def role_of(name: str) -> str | None:
    if name.startswith(STATE_PREFIX):
        return None
    if name.lower().startswith(OBSERVATION_PREFIX):
        return "observation"
    if role := ROLES.get(_plain(name)):
        return role
    parts = letters(name)
    if parts[:1] in (("unnamed",), ("meta",)) or name.startswith("__index_level_"):
        return "bookkeeping"
    if parts[:1] in (("action",), ("actions",)):
        return "action"
    return "other_id" if parts[-1:] == ("id",) else None


def with_role(names: Iterable[str], role: str) -> list[str]:
    found = [name for name in names if role_of(name) == role]
    return sorted(found, key=lambda name: PRECEDENCE.get(_plain(name), 0))


def is_kept_as_text(name: str, options: ReadOptions) -> bool:
    """Ids and labels are never parsed: "007" is not 7, and floats cannot hold 19 digits."""

    def is_among(wanted: list[str]) -> bool:
        return any(name == w or fnmatchcase(name.lower(), w.strip().lower()) for w in wanted)

    if is_among(as_names(options.state_columns) + as_names(options.time_column)):
        return is_among(as_names(options.id_column))
    is_named = is_among(as_names(options.id_column) + as_names(options.label_column))
    return is_named or role_of(name) in ("id", "other_id", "label")


def refuse_repeated(names: list[str]) -> list[str]:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"several columns are named {listed(repeated)}. Give each its own name.")
    return names


def id_columns(table: pd.DataFrame, options: ReadOptions) -> list[str]:
    """Those asked for, or else the ones that may tell trajectories apart, likeliest first."""
    if options.id_column is not None:
        return choose(as_names(options.id_column), table.columns, "column")
    names = with_role(table.columns, "id") or with_role(table.columns, "other_id")
    return [name for name in names if name not in as_names(options.state_columns)]


def label_column(names: Iterable[str], options: ReadOptions) -> str | None:
    if options.label_column is None:
        return next(iter(with_role(names, "label")), None)
    return next(iter(choose(as_names(options.label_column), names, "column")), None)


def std_columns(states: list[str], names: Iterable[str]) -> list[str]:
    """The uncertainty of each state column, such as "x_std"; nothing unless all have one."""
    by_words = {words(name): name for name in names}
    for before, after in (((), ("std",)), (("std",), ())):
        wanted = [(*before, *words(state), *after) for state in states]
        if all(name in by_words for name in wanted):
            return [by_words[name] for name in wanted]
    return []


def time_columns(table: pd.DataFrame, options: ReadOptions) -> list[str]:
    """The column that orders the rows; two where the date and the time of day are apart."""
    if options.time_column is not None:
        return choose(as_names(options.time_column), table.columns, "column")[:2]
    filled = [
        name
        for role in ("time", "step")
        for name in with_role(table.columns, role)
        if name not in as_names(options.state_columns) and table[name].notna().any()
    ]
    by_name = {_plain(name): name for name in filled}
    if by_name.keys() >= {"date", "time"} and filled[0] == by_name["time"]:
        first_time = str(table[by_name["time"]].dropna().iloc[0])
        if re.match(r"\d+:", first_time):
            return [by_name["date"], by_name["time"]]
    return filled[:1]


def state_columns(table: pd.DataFrame, options: ReadOptions, taken: list[str]) -> list[str]:
    if options.state_columns is not None:
        return choose(as_names(options.state_columns), table.columns, "column")
    free = [name for name in table.columns if name not in taken]
    if marked := [name for name in free if name.startswith(STATE_PREFIX)]:
        return marked
    longitude, latitude = with_role(free, "longitude"), with_role(free, "latitude")
    if longitude and latitude:
        return [longitude[0], latitude[0]]
    plain = {_plain(name) for name in free}
    allowed = (None, "longitude", "latitude", *([] if {"x", "y"} <= plain else ["beside_position"]))
    states = [
        name
        for name in free
        if role_of(name) in allowed and (_plain(name) in ("x", "y") or holds_numbers(table[name]))
    ]
    measured = [name for name in states if "std" not in words(name)]
    if std_columns(measured, states):
        states = measured
    if not states:
        raise InputError(
            f"none of the columns {listed(table.columns)} holds states. Give one row for each "
            "point and one column of numbers for each dimension, or pass state_columns=."
        )
    # x, y, z and z0, z1, … mean the same in whatever order a file has them.
    if {_plain(name) for name in states} <= {"x", "y", "z"}:
        return sorted(states, key=_plain)
    return in_numbered_order(states)


def in_numbered_order(names: list[str]) -> list[str]:
    """Those that differ only in their numbers go by them; any others stay as they are."""
    return sorted(names, key=numbers) if len(set(map(letters, names))) == 1 else names


@lru_cache(REMEMBERED_NAMES)
def _plain(name: str) -> str:
    parts = words(re.sub(r"[(\[].*", "", name))
    if len(parts) > 1 and parts[-1] in SECONDS_IN and ROLES.get("".join(parts[:-1])) == "time":
        parts = parts[:-1]
    return "".join(parts)
