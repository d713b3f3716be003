"""The errors that warplens raises on purpose."""

from collections.abc import Iterable


class InputError(ValueError):
    """The data or a parameter cannot be used; the message names the cause and the remedy."""


class AmbiguityError(InputError):
    """A file could mean several things.

    Args:
        answers: Each option of `load` that would settle it, with the values that would. An empty
            list stands for all of the option's candidates.
    """

    def __init__(self, message: str, **answers: Iterable[object]) -> None:
        super().__init__(message)
        self.answers = {option: tuple(values) for option, values in answers.items()}


class Cancelled(Exception):
    """The computation was stopped through `warplens.runtime.cancellable`."""
