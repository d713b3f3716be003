"""`warplens inspect`: was this file read correctly, and is it fit to compare?"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import warplens as wl
from warplens.analysis.health import Finding
from warplens.analysis.overview import Overview, overview
from warplens.app import terminal
from warplens.app.flags import AsJson, File, Flags, Force, reading_flags, with_flags
from warplens.app.inputs import load_one
from warplens.io import SAVE_SUFFIXES
from warplens.io.writing import check_target
from warplens.names import as_flag, listed

PREVIEWED_TRAJECTORIES, PREVIEWED_DIMENSIONS = 5, 4
OUTPUT_HELP = f"Write the data as read and fixed, to one of: {', '.join(SAVE_SUFFIXES)}."


@with_flags(reading=reading_flags(pair=False))
def inspect(
    file: File,
    as_json: AsJson = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=OUTPUT_HELP)] = None,
    force: Force = False,
    *,
    reading: Flags,
) -> None:
    """Show how a file is read, and check its health."""
    if output is not None:
        check_target(output, SAVE_SUFFIXES, replace=force)
    runs = load_one(file, reading)
    facts, findings = overview(runs), wl.check_health(runs)
    if output is not None:
        wl.save(runs, output)
        terminal.note(f"Wrote {output}.")
    if as_json:
        record = asdict(facts) | {
            "ids": runs.ids,
            "lengths": [len(run) for run in runs],
            "reading": runs.reading,
            "choices": {name: asdict(choice) for name, choice in runs.choices.items()},
            "findings": [asdict(finding) for finding in findings],
        }
        print(json.dumps(record, indent=2))
    else:
        _print(file, runs, facts, findings)


def _print(file: str, runs: wl.Collection, facts: Overview, findings: list[Finding]) -> None:
    flags = ", ".join(as_flag(name) for name in runs.choices)
    sections = {
        f"{file}: {facts.sentence}": [
            *[f"Columns: {listed(facts.columns)}."] * bool(facts.columns),
            *[f"Labels: {listed(facts.labels)}."] * bool(facts.labels),
            *(f"Space: {space}." for space in facts.spaces[:PREVIEWED_TRAJECTORIES]),
        ],
        "First states": [_preview(run) for run in runs[:PREVIEWED_TRAJECTORIES]],
        "Reading": [*runs.reading, f"To override: {flags}."],
        "Health": [
            f"{finding.sentence} --fix={finding.remedy}: {finding.action}" for finding in findings
        ]
        or ["Nothing to report."],
    }
    for title, lines in sections.items():
        terminal.say(title)
        for line in lines:
            terminal.say(f"  {line}")


def _preview(run: wl.Trajectory) -> str:
    values = [f"{value:.6g}" for value in run.valid_states[0, :PREVIEWED_DIMENSIONS]]
    values += ["…"] * (run.dim > PREVIEWED_DIMENSIONS)
    label = "" if run.label is None else f", label {run.label}"
    return f"{run.id} ({len(run):,} steps{label}): {', '.join(values)}"
