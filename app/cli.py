"""The `warplens` command."""

import atexit
import gc
import sys
from pkgutil import iter_modules, resolve_name

import typer

from warplens.app import commands, terminal
from warplens.errors import InputError

app = typer.Typer(
    help="See how trajectories differ, where, and whether to trust the number.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in iter_modules(commands.__path__):
    app.command()(resolve_name(f"{commands.__name__}.{module.name}:{module.name}"))


def main() -> None:
    atexit.register(gc.freeze)  # A last collection would hold up the exit, and Ctrl-C.
    try:
        app()
    except (InputError, OSError) as error:
        terminal.note(f"Error: {error}")
        sys.exit(1)
