"""Refusing what is passed in a measure's place."""

from warplens.errors import InputError
from warplens.measures.base import Measure


def check_measure(value: object) -> None:
    if not isinstance(value, Measure):
        raise InputError(f"{value!r:.60} is not a measure. Give one, such as wl.measure('dtw').")
