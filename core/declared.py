"""Declare once: the base of measures, windows and local metrics.

Widgets, flags, URL state, `diagnostics` and copied code all derive from a class's parameters.
"""

import hashlib
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import param

from warplens.errors import InputError

LARGEST_PRICE = 1e100  # Sums of prices, and costs times a weight, must stay finite.
_LARGEST_LISTED_ARRAY = 64 * 64


def price(default: float | None, doc: str, most: float = LARGEST_PRICE, **more: Any) -> Any:
    """A parameter that is finite and not negative."""
    return param.Number(default, bounds=(0, most), doc=doc, **more)


class Numbers(param.Parameter):  # type: ignore[type-arg]
    """Finite numbers, given as one, as a sequence, or as text with commas between them."""

    def parse(self, value: Any) -> tuple[float, ...]:
        numbers = np.array(value.split(",") if isinstance(value, str) else value, float, ndmin=1)
        if numbers.ndim > 1 or not (np.abs(numbers) <= LARGEST_PRICE).all():
            raise ValueError(
                f"{self.name} must be finite numbers up to {LARGEST_PRICE:g}, not {value!r}."
            )
        return tuple(numbers.tolist())


class Declared(param.Parameterized):
    """An immutable object whose parameters carry their own bounds and help."""

    key: ClassVar[str]  # Its name in `measure(...)`, flags and URLs.
    title: ClassVar[str]  # Its name for people.

    def __init__(self, **values: Any) -> None:
        parameters = self.parameters()
        for name, value in values.items():
            if name not in parameters:
                known = ", ".join(parameters) or "none"
                raise InputError(f"{self.title} has no parameter {name!r}. It has: {known}.")
            if isinstance(value, np.generic):
                values[name] = value = value.item()
            # `param` takes True for 1, and calls a function whenever its value is read.
            if (isinstance(value, bool) or callable(value)) and isinstance(
                parameters[name], param.Number
            ):
                raise InputError(f"{name} must be a number, not {value!r}.")
        try:
            for name in values:
                if isinstance(parameters[name], Numbers):
                    values[name] = parameters[name].parse(values[name])
            super().__init__(**values)  # type: ignore[no-untyped-call]
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(str(error)) from None
        self._frozen = True

    def __setattr__(self, name: str, value: object) -> None:
        if vars(self).get("_frozen") and name in self.parameters():
            raise AttributeError(f"{type(self).__name__} is frozen; use .replace({name}=...).")
        super().__setattr__(name, value)

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        """The declared `param.Parameter` of each name."""
        return {name: found for name, found in cls.param.objects(False).items() if name != "name"}

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters()}

    def replace(self, **changes: Any) -> Self:
        """A copy with some parameters changed."""
        return type(self)(**{**self.values(), **changes})

    def describe(self) -> dict[str, Any]:
        """The key and every parameter, ready for JSON."""
        return {"name": self.key} | {name: _plain(value) for name, value in self.values().items()}

    def __repr__(self) -> str:
        shown = (
            f"{name}=<array {value.shape}>"
            if isinstance(value, np.ndarray)
            else f"{name}={value!r}"
            for name, value in self.values().items()
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    __str__ = __repr__


Kind = TypeVar("Kind", bound=Declared)


def registry(*kinds: type[Kind]) -> dict[str, type[Kind]]:
    return {kind.key: kind for kind in kinds}


def look_up(kinds: Mapping[str, type[Kind]], key: object, what: str) -> type[Kind]:
    if not isinstance(key, str) or key not in kinds:
        raise InputError(f"There is no {what} {key!r}. Choose from: {', '.join(kinds)}.")
    return kinds[key]


def name_of(function: object) -> str:
    """What a user's function, or callable object, is called."""
    return str(getattr(function, "__name__", type(function).__name__))


def _plain(value: Any) -> Any:
    if isinstance(value, Declared):
        return value.describe()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if callable(value):
        return name_of(value)
    if not isinstance(value, np.ndarray):
        return value
    if value.size <= _LARGEST_LISTED_ARRAY and np.isfinite(value).all():
        return value.tolist()
    return {"shape": list(value.shape), "sha256": hashlib.sha256(value.tobytes()).hexdigest()}
