"""The Data page's two tables: the first trajectories, and the first steps of one."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from warplens.analysis.summary import quantity
from warplens.app.fields import Field, Note, Switch
from warplens.app.pages.data_subject import Subject
from warplens.app.sheet_fields import Table
from warplens.app.state import State
from warplens.data import Trajectory
from warplens.names import counted

TABLES = {"trajectories": "Trajectories", "steps": "Steps"}

_MOST_ROWS, _MOST_DIMENSIONS = 100, 12


def table_fields(
    state: State, subject: Subject, table: str, turn_to: Callable[[str], None]
) -> Iterator[Field]:
    yield Field(name="contents", label="Contents")
    yield Switch(name="table", help="Table", options=TABLES, value=table, change=turn_to)
    yield from _steps(subject) if table == "steps" else _trajectories(state, subject)


def _trajectories(state: State, subject: Subject) -> Iterator[Field]:
    runs = subject.reading.runs
    shown = list(islice(runs, _MOST_ROWS))
    shown[:0] = dict.fromkeys(run for run in subject.chosen.values() if run not in shown)
    words = _filled(
        Id=[run.id for run in shown],
        Label=[run.label for run in shown],
        Source=[run.source for run in shown],
    )
    numbers = _filled(
        Steps=[f"{len(run):,}" for run in shown],
        Masked=[len(run) - len(run.steps) or None for run in shown],
        Duration=[_duration(run) for run in shown],
    )
    numbers["First state"] = list(map(_first_state, shown))
    yield Table(
        name="rows",
        columns=[*words, *numbers],
        rows=list(zip(*words.values(), *numbers.values(), strict=True)),
        text_columns=len(words),
        marks=[[side, str(run.id)] for side, run in subject.chosen.items()],
        pick=lambda id: state.choose(**{subject.side: id}),
    )
    extent = _extent(len(shown), len(runs), "trajectory")
    yield Note(name="extent", lines=[f"{extent}. Click one to make it {subject.side.upper()}."])


def _steps(subject: Subject) -> Iterator[Field]:
    run = subject.first
    states = run.states[:_MOST_ROWS, :_MOST_DIMENSIONS]
    columns = {"Step": list(map(str, range(len(states))))}
    if run.times is not None:
        columns["Time (s)"] = [_number(time, 13) for time in run.times[:_MOST_ROWS]]
    names = run.columns or [f"Dim {k}" for k in range(run.dim)]
    # Digits beyond those that were stored would be noise.
    digits = {"float16": 4, "bfloat16": 3, "float32": 6}.get(run.precision or "", 9)
    is_valid = np.isin(np.arange(len(states)), run.steps)
    cells = [
        [_number(value, digits) if valid else "masked" for value in row]
        for row, valid in zip(states, is_valid, strict=True)
    ]
    yield Table(
        name="rows",
        columns=[*columns, *names[:_MOST_DIMENSIONS]],
        rows=[[*lead, *row] for *lead, row in zip(*columns.values(), cells, strict=True)],
    )
    steps, dimensions = map(_extent, states.shape, run.states.shape, ("step", "dimension"))
    yield Note(
        name="extent", lines=[f"{steps} and {dimensions.lower()} of {subject.side.upper()}."]
    )


def _filled(**columns: Sequence[object]) -> dict[str, list[str]]:
    """As text, without the columns that are empty throughout."""
    return {
        name: ["" if cell is None else str(cell) for cell in cells]
        for name, cells in columns.items()
        if any(cell is not None for cell in cells)
    }


def _duration(run: Trajectory) -> str | None:
    return None if run.times is None else quantity(float(run.clock[-1] - run.clock[0]), "s")


def _first_state(run: Trajectory) -> str:
    state = run.states[run.steps[0]]
    shown = [_number(value, 7 if run.dim <= 2 else 3) for value in state[:2]]
    return ", ".join(shown + ["…"] * (run.dim > 2))


def _number(value: float, digits: int) -> str:
    return f"{value:.{digits}g}".replace("-", "−")


def _extent(shown: int, total: int, noun: str) -> str:
    return counted(total, noun) if shown >= total else f"{shown:,} of {counted(total, noun)}"
