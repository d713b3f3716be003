"""Taking names of keys and columns apart, and putting them into sentences."""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from warplens.errors import InputError

REMEMBERED_NAMES = 2**14  # A table's are gone through many times, which a smaller cache would miss.


@lru_cache(REMEMBERED_NAMES)
def words(name: str) -> tuple[str, ...]:
    """Lower-case words and numbers: "ep3/BaseDateTime" is ep, 3, base, date, time."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


def letters(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if not word.isdecimal())


def names_weights(name: str) -> bool:
    return any(
        word in ("weight", "weights", "probability", "probabilities") for word in letters(name)[-1:]
    )


def numbers(name: str) -> tuple[int, ...]:
    return tuple(int(word[:100]) for word in words(name) if word.isdecimal())


def without(names: Iterable[str], others: Iterable[str | None]) -> list[str]:
    unwanted = set(others)
    return [name for name in names if name not in unwanted]


def choose(wanted: Iterable[str], available: Iterable[str], what: str) -> list[str]:
    """The available names that are asked for: exactly, else in any case or by a `*` pattern."""
    known = dict.fromkeys(available)
    chosen: list[str] = []
    for name in wanted:
        pattern = name.strip().lower()
        found = (
            [name]
            if name in known
            else [k for k in known if k.lower() == pattern or fnmatchcase(k.lower(), pattern)]
        )
        if not found:
            raise InputError(f"it has no {what} {name!r}. Choose from {listed(known, 20)}.")
        chosen += found
    return list(dict.fromkeys(chosen))


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a sentence, with the middle of a long list left out."""
    shown = [repr(name if type(name) is int else str(name)[:60]) for name in names]
    if len(shown) > most:
        return f"{', '.join(shown[: most - 2])}, … {shown[-1]} ({len(shown):,} in all)"
    return ", ".join(shown)


def counted(count: int, noun: str) -> str:
    if count != 1:
        noun = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun}"


def as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def followed_by(history: str | None, step: str) -> str:
    return f"{history}, then {step}" if history else step


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with "#2", "#3", … after those that repeat."""
    uses: Counter[str] = Counter()
    found: dict[str, None] = {}
    for name in names:
        spelled = name
        while spelled in found:
            uses[name] += 1
            spelled = f"{name}#{uses[name] + 1}"
        found[spelled] = None
    return list(found)


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key under which "run2" comes before "run10"."""
    parts = re.split(r"(\d{1,100})", name)
    return [(int(part) if k % 2 else 0, part) for k, part in enumerate(parts)]
