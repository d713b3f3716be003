"""`load`: one door for every format, which names the file in every error."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from warplens.data import Collection, LatentSpace
from warplens.data.choice import Choice
from warplens.data.selection import cut_before
from warplens.errors import AmbiguityError, InputError
from warplens.io import limits, spaces
from warplens.io.folders import read_folder
from warplens.io.in_memory import from_memory
from warplens.io.options import Names, ReadOptions, as_names
from warplens.io.source import holds_files, name_of, opened
from warplens.names import counted


class ReadError(InputError):
    """`load` failed.

    Attributes:
        choices: The options that apply, with their candidates.
        answers: If the file is ambiguous rather than broken: each option that would settle it,
            with the values that would.
    """

    def __init__(
        self,
        message: str,
        choices: dict[str, Choice] | None = None,
        answers: dict[str, tuple[Any, ...]] | None = None,
    ) -> None:
        super().__init__(message)
        self.choices, self.answers = choices or {}, answers or {}


def load(
    source: Any,
    *,
    key: Names | None = None,
    name: str | None = None,
    axes: str | None = None,
    max_steps: int | None = None,
    files: Names | None = None,
    layout: str | None = None,
    id_column: Names | None = None,
    time_column: Names | None = None,
    label_column: str | None = None,
    state_columns: Names | None = None,
    dimensions: int | None = None,
    time_unit: str | None = None,
    repeated_times: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    space: LatentSpace | Names | None = None,
) -> Collection:
    """Read trajectories from files or from memory. Nothing in a file is ever executed.

    The result's `reading` and `choices` say how it was understood; the options override that.

    Args:
        source: A file, folder or zip, "sample:NAME", or a binary file object; several files, as a
            list of those or of (name, bytes), or as {name: bytes}; a DataFrame, xarray object,
            array or tensor, or a list or dict of arrays.
        key: The array or arrays that hold the states; `*` matches any text.
        name: The file name of a file object. Its ending tells the format.
        axes: A letter for each axis, such as "TND": N trajectories, P particles, T steps,
            D dimensions. Several D axes are flattened.
        max_steps: Start a new trajectory after this many steps, where a file marks no time-outs.
        files: The files of a folder to read; `*` matches any text.
        layout: "long" for a table with a row for each point, "wide" for one with a row for each
            trajectory.
        id_column: The column or columns that tell trajectories apart; "" for none.
        time_column: The column that orders the points, or a date and a time column; "" for none.
        label_column: The column of labels; "" for none.
        state_columns: The columns that make a state, in order; `*` matches any text.
        dimensions: How many columns of a wide table make one step.
        time_unit: The unit of numeric times: s, ms, us, ns, min, h, days, or spreadsheet for days
            since 1899-12-30.
        repeated_times: Which of a trajectory's rows with one time to keep: first, last or refuse.
        header: Whether the table's first row names the columns.
        separator: The character between the cells of a text table.
        decimal: The decimal mark, "." or ",".
        date_format: The `strptime` format of the time column.
        encoding: The text encoding, if it is not UTF-8.
        space: What is known about the latent space, as FIELD=VALUE, such as "model=vae-3". It
            replaces what the file declares; an empty value withdraws that.

    Raises:
        ReadError: An `InputError`. The file is missing, broken, too large or ambiguous.
    """
    options = ReadOptions(
        key=as_names(key) or None,
        axes=axes or None,
        max_steps=max_steps,
        files=as_names(files) or None,
        layout=layout or None,
        id_column=id_column,
        time_column=time_column,
        label_column=label_column,
        state_columns=as_names(state_columns) or None,
        dimensions=dimensions,
        time_unit=time_unit or None,
        repeated_times=repeated_times or None,
        header=header,
        separator=separator or None,
        decimal=decimal or None,
        date_format=date_format or None,
        encoding=encoding or None,
    )
    name = name or name_of(source)
    try:
        runs = _read(source, name, options)
        runs = spaces.declare(runs, space) if space else runs
    except AmbiguityError as error:
        answers = {
            option: values or options.choices[option].candidates
            for option, values in error.answers.items()
        }
        raise ReadError(f"{name}: {error}", options.choices, answers) from None
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"it cannot be read ({error.strerror or error}). Check the path."
    except MemoryError:
        cause = "it does not fit in memory. Save a smaller part."
    else:
        declared = [f"{field}={text}" for field, text in spaces.as_text(runs[0].space).items()]
        is_shared = len({run.space for run in runs}) == 1
        options.choices["space"] = Choice(declared if declared and is_shared else None)
        runs.choices = options.choices
        return runs
    raise ReadError(f"{name}: {cause}", options.choices)


@dataclass(frozen=True)
class Option:
    """How flags and widgets ask for an option: `kind` is str, int, bool or list[str]."""

    kind: Any
    help: str


def load_options() -> dict[str, Option]:
    """The options of `load`, from its signature and docstring."""
    documented = re.findall(r"^    (\w+): (.+(?:\n {8}.+)*)", inspect.getdoc(load) or "", re.M)
    helps = {name: " ".join(text.split()) for name, text in documented}
    kinds = {"Sequence": list[str], "bool": bool, "int": int, "str": str}
    return {
        name: Option(next(kinds[k] for k in kinds if k in str(own.annotation)), helps.get(name, ""))
        for name, own in inspect.signature(load).parameters.items()
        if name not in ("source", "name")
    }


def _read(source: Any, name: str, options: ReadOptions) -> Collection:
    for option in ("max_steps", "dimensions"):
        count = getattr(options, option)
        if count is not None and not (isinstance(count, int | np.integer) and count > 0):
            raise InputError(f"{option}={count!r} is no count. Pass a whole number from 1.")
    if holds_files(source):
        with opened(source, name) as folder:
            runs = read_folder(folder, options)
    else:
        runs = from_memory(source, options)
    if not len(runs):
        raise InputError("it holds no trajectory. Save at least one.")
    options.offer("max_steps")
    for option in options.given().keys() - options.choices.keys():
        raise InputError(f"{option} does not apply to it. These do: {', '.join(options.choices)}.")
    return runs if options.max_steps is None else _cut(runs, options.max_steps)


def _cut(runs: Collection, steps: int) -> Collection:
    count = sum(-(-len(run) // steps) for run in runs)
    limits.refuse_beyond(limits.MAX_TRAJECTORIES, count, "trajectories")
    pieces = [piece for run in runs for piece in cut_before(run, np.arange(steps, len(run), steps))]
    sentence = f"Cut after {counted(steps, 'step')}, giving {counted(len(pieces), 'trajectory')}."
    return runs.noting(sentence, trajectories=pieces)
