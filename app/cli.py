"""The `warplens` command."""

import atexit
import gc
import sys
from pkgutil import iter_modules, resolve_name
from typing import TYPE_CHECKING

from warplens.app import commands
from warplens.errors import InputError
from warplens.interrupts import ending_on_ctrl_c

if TYPE_CHECKING:
    from typer import Typer


def main() -> None:
    atexit.register(gc.freeze)  # A last collection would hold up the exit.
    with ending_on_ctrl_c():
        from warplens.app import terminal  # Ctrl-C is to be quiet during the imports too.

        try:
            program_for(sys.argv[1:])()
        except (InputError, OSError) as error:
            terminal.note(f"Error: {error}")
            sys.exit(1)


def program_for(arguments: list[str]) -> "Typer":
    """With only the command that is named, if one is: each has imports and a hundred flags."""
    from typer import Typer

    program = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @program.callback()
    def warplens() -> None:
        """See how trajectories differ, where, and whether to trust the number."""

    names = [module.name for module in iter_modules(commands.__path__)]
    for name in {*arguments[:1]} & {*names} or names:
        program.command()(resolve_name(f"{commands.__name__}.{name}:{name}"))
    return program
