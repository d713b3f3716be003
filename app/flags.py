"""Command-line flags, derived from the declarations of measures and of `load`."""

import inspect
from collections.abc import Callable
from functools import wraps
from itertools import product
from typing import Annotated, Any

import param
import typer

from warplens.analysis.health import CHECKS
from warplens.analysis.space_map import METHODS
from warplens.io import load_options
from warplens.measures.settings import CHOICES, LEARNED, MEASURES, all_settings

Flags = dict[str, Any]
Command = Callable[..., None]
_LISTED_FOR_B = ("key", "space")

File = Annotated[str, typer.Argument(help="A file, folder or zip, or sample:NAME.")]
SecondFile = Annotated[str | None, typer.Argument(help="A second file, if B is not in the first.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing output.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Compute on the workers of this Dask scheduler."),
]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: every core.")]


def with_flags(**groups: list[inspect.Parameter]) -> Callable[[Command], Command]:
    """Show each group as flags, and hand the command those that were given as one dictionary."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**values: Any) -> None:
            for group, flags in groups.items():
                taken = {each.name: values.pop(each.name) for each in flags}
                values[group] = {name: value for name, value in taken.items() if value is not None}
            command(**values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        parameters = own + [each for flags in groups.values() for each in flags]
        vars(gather)["__signature__"] = inspect.Signature(parameters)
        gather.__annotations__ = {each.name: each.annotation for each in parameters}
        return gather

    return decorate


def measure_flags() -> list[inspect.Parameter]:
    flags = [flag("measure", str, f"One of: {', '.join(MEASURES | LEARNED)}.", "Measure")]
    flags.append(flag("model", str, "A file from `warplens train`, as the measure.", "Measure"))
    for name, owners in all_settings().items():
        first = next(iter(owners.values()))
        selectors = [each for each in owners.values() if type(each) is param.Selector]
        choices = dict.fromkeys(
            CHOICES.get(name) or (o for each in selectors for o in each.objects)
        )
        text = first.doc + (f" One of: {', '.join(choices)}." if choices else "")
        if name == "window":
            text += " Or none, or a band's radius."
        if owners.keys() != MEASURES.keys():
            text += f" For: {', '.join(owners)}."
        panel = "Measure" if owners.keys() & MEASURES.keys() else "Windows and local metrics"
        flags.append(flag(name, bool if isinstance(first, param.Boolean) else str, text, panel))
    return flags


def reading_flags(*, pair: bool = True) -> list[inspect.Parameter]:
    """The options of `load` and the remedies; for a `pair` of files, also each for one side."""
    reading, preparing = "Reading files", "Preparing the data"
    flags = [flag(name, own.kind, own.help, reading) for name, own in load_options().items()]
    remedies = f"A remedy that `warplens inspect` offers. One of: {', '.join(CHECKS)}."
    flags.append(flag("fix", list[str], remedies, preparing))
    if pair:
        for (name, own), side in product(load_options().items(), "ab"):
            text = f"--{name} for B alone. Every flag here also takes -a or -b in this way."
            is_listed = side == "b" and name in _LISTED_FOR_B
            flags.append(flag(f"{name}_{side}", own.kind, text, reading, hidden=not is_listed))
        mapping = "Bring B's file into A's space by a map fitted on the ids that both have."
        flags.append(flag("map", str, f"{mapping} One of: {', '.join(METHODS)}.", preparing))
        fitting = "The ids to fit the map on; the others are held out. `*` matches any text."
        flags.append(flag("map_on", list[str], fitting, preparing))
    return flags


def flag(name: str, kind: Any, text: str, panel: str, hidden: bool = False) -> inspect.Parameter:
    option = typer.Option(help=text, rich_help_panel=panel, show_default=False, hidden=hidden)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )
