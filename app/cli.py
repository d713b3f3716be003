"""The `warplens` command."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import Flags, measure_flags, reading_flags, with_flags
from warplens.app.inputs import load_pair
from warplens.app.inspect_command import inspect
from warplens.io.matrices import check_target, write_csv, write_matrix
from warplens.measures.settings import expand_shorthand, from_settings, to_settings
from warplens.sample_data import SAMPLES

app = typer.Typer(
    help="See how trajectories differ, where, and whether to trust the number.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

File = Annotated[str, typer.Argument(help="A file, folder or zip, or sample:NAME.")]
SecondFile = Annotated[str | None, typer.Argument(help="A second file, if B is not in the first.")]


@app.command()
def serve(
    files: Annotated[list[str] | None, typer.Argument(help="Files to offer to visitors.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 5006,
    address: Annotated[str, typer.Option(help="The interface to listen on.")] = "127.0.0.1",
    show: Annotated[bool, typer.Option(help="Open a browser tab.")] = False,
) -> None:
    """Serve the app."""
    from warplens.app.serve import serve as start  # Panel takes a second to import.

    start(files or [], port=port, address=address, show=show)


@app.command()
@with_flags(settings=measure_flags(), reading=reading_flags())
def compare(
    file: File,
    file_b: SecondFile = None,
    a: Annotated[str | None, typer.Option(help="The id, or else position, of A.")] = None,
    b: Annotated[str | None, typer.Option(help="The id, or else position, of B.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compare two trajectories. Without --measure, flags adjust the recommended recipe."""
    runs, others = load_pair(file, file_b, reading)
    usual_a, usual_b = _obvious_pair(file, runs, others or (runs if file_b else None))
    first = _pick(runs, usual_a if a is None else a, "--a")
    second = _pick(others or runs, usual_b if b is None else b, "--b")
    measure = _fitted(settings, wl.recommended(first, second), runs, others)
    result = measure.compare(first, second)
    if as_json:
        print(json.dumps(terminal.as_record(result), indent=2))
    else:
        terminal.print_comparison(result, measure)


@app.command()
@with_flags(settings=measure_flags(), reading=reading_flags())
def matrix(
    file: File,
    file_b: SecondFile = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .npy file. Default: print CSV.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing output.")] = False,
    threads: Annotated[int | None, typer.Option(min=1, help="Default: every core.")] = None,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compute all distances. Without --measure: the recommended recipe, with no window."""
    if output is not None:
        check_target(output, replace=force)
    runs, others = load_pair(file, file_b, reading)
    recipe = wl.recommended(runs[0], (others or runs)[0]).replace(window=None)
    measure = _fitted(settings, recipe, runs, others)
    terminal.note(terminal.describe(measure))
    distances = measure.pairwise(runs, others, threads=threads)
    if output is None:
        write_csv(sys.stdout, distances, runs.ids, (others or runs).ids)
    else:
        write_matrix(output, distances, runs.ids, (others or runs).ids)


app.command()(inspect)


def main() -> None:
    try:
        app()
    except (wl.InputError, OSError) as error:
        terminal.note(f"Error: {error}")
        sys.exit(1)


def _obvious_pair(
    file: str, runs: wl.Collection, others: wl.Collection | None
) -> tuple[str | None, str | None]:
    if others is not None:
        only_a, only_b = (each.ids[0] if len(each) == 1 else None for each in (runs, others))
        return only_a, only_b
    if file.startswith("sample:"):
        pair = SAMPLES[file.removeprefix("sample:")].pair
        if all(id in runs for id in pair):
            return pair
    if len(runs) == 1:
        raise wl.InputError(f"{file} holds one trajectory. Name a second file to compare it with.")
    return (runs.ids[0], runs.ids[1]) if len(runs) == 2 else (None, None)


def _pick(runs: wl.Collection, which: str | None, flag: str) -> wl.Trajectory:
    if which is None:
        raise wl.InputError(
            f"There are {len(runs):,} trajectories to choose from. Name one, as in "
            f"{flag}={runs.ids[0]!r}, or use `warplens matrix` for all pairs."
        )
    by_position = which not in runs and which.isdecimal() and int(which) < len(runs)
    return runs[int(which)] if by_position else runs[which]


def _fitted(
    given: Flags, recipe: wl.Measure, runs: wl.Collection, others: wl.Collection | None
) -> wl.Measure:
    settings: dict[str, Any] = expand_shorthand(given)
    if "measure" not in settings:
        settings = _still_applying(recipe, settings) | settings
    return from_settings(settings).fit([*runs, *(others or ())])


def _still_applying(recipe: wl.Measure, given: Flags) -> Flags:
    """The recipe's settings, without the window or local metric that the flags rule out."""
    usual = to_settings(recipe)
    finds_own_window = "multiscale_radius" in given or given.get("boundary") == "subsequence"
    if given.get("window", None if finds_own_window else usual["window"]) != usual["window"]:
        recipe = recipe.replace(window=None)
    if given.get("local_metric", usual["local_metric"]) != usual["local_metric"]:
        recipe = recipe.replace(local_metric="euclidean")
    return to_settings(recipe)
