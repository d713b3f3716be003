"""The errors that warplens raises on purpose."""


class InputError(ValueError):
    """The data or a parameter cannot be used; the message names the cause and the remedy."""


class Cancelled(Exception):
    """The computation was stopped through `warplens.runtime.cancellable`."""
