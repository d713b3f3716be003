"""What Ctrl-C does: end the process on the spot, or raise `KeyboardInterrupt` as usual."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


def ending_on_ctrl_c() -> AbstractContextManager[None]:
    """For a command. An exception would wait for the compiler or a solver, or get lost in them."""
    return _handling(signal.SIG_DFL, instead_of=signal.default_int_handler)


def unwinding_on_ctrl_c() -> AbstractContextManager[None]:
    """For the part of a command that has something to clear away."""
    return _handling(signal.default_int_handler, instead_of=signal.SIG_DFL)


@contextmanager
def _handling(handler: Any, instead_of: Any) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) != instead_of:
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, instead_of)
