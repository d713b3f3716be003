"""The reader for the UEA and UCR archives' .ts: commas between steps, colons between dimensions."""

import re

import numpy as np
import pandas as pd

from warplens.arrays import Floats
from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.files import OpenFile
from warplens.io.options import ReadOptions
from warplens.io.text_lines import numbered_lines, numbers_on
from warplens.io.tracks import Track, from_tracks
from warplens.names import counted

COLON_OUTSIDE_BRACKETS = re.compile(r":(?![^(),]*,[^(),]*\))")
TIMED_VALUE = re.compile(r"\(([^(),]*),([^(),]*)\)")
REMEDY = "Correct that line, or copy the file again."


def read_ts(file: OpenFile, options: ReadOptions) -> Collection:
    lines, tags = numbered_lines(file, options), {}
    for _, text in lines:
        name, *values = text.split()
        if name.lower() == "@data":
            break
        tags[name.lower()] = [value.lower() for value in values]
    else:
        raise InputError("it has no @data line, so it is no UEA .ts file. Check its format.")

    def is_set(tag: str) -> bool:
        return tags.get(tag, [])[:1] == ["true"]

    tracks: list[Track] = []
    dim = next((int(n) for n in tags.get("@dimensions", [])[:1] if n.isdecimal()), None)
    for line, text in lines:
        parts = COLON_OUTSIDE_BRACKETS.split(text) if is_set("@timestamps") else text.split(":")
        label: object = None
        if is_set("@targetlabel"):
            label = float(numbers_on(line, [parts.pop()])[0])
        elif is_set("@classlabel"):
            label, known = parts.pop().strip(), tags["@classlabel"][1:]
            if known and str(label).lower() not in known:
                raise InputError(f"line {line} does not end in a label of @classLabel. {REMEDY}")
        if len(parts) != (dim := dim or max(len(parts), 1)):
            raise InputError(f"line {line} has {len(parts)} dimensions, not {dim}. {REMEDY}")
        points, times = (
            _timed(line, parts) if is_set("@timestamps") else (_plain(line, parts), None)
        )
        if is_set("@equallength") and tracks and len(points) != len(tracks[0].points):
            raise InputError(f"line {line} differs in length, despite @equalLength. {REMEDY}")
        tracks.append(Track(str(len(tracks)), points, times, label))
    columns = [f"dim_{k}" for k in range(tracks[0].points.shape[1] if tracks else 0)]
    has_labels = is_set("@classlabel") or is_set("@targetlabel")
    note = f"UEA .ts: {counted(len(tracks), 'case')}{', each with its label' * has_labels}."
    return from_tracks(tracks, columns, options, [note])


def _plain(line: int, parts: list[str]) -> Floats:
    series = [numbers_on(line, part.split(",")) for part in parts]
    if len(set(map(len, series))) > 1:
        raise InputError(f"the dimensions on line {line} differ in length. {REMEDY}")
    return np.column_stack(series)


def _timed(line: int, parts: list[str]) -> tuple[Floats, list[str]]:
    """Dimensions are matched by time; one without a value leaves that step incomplete."""
    series = []
    for part in parts:
        if TIMED_VALUE.sub("", part).strip(", "):
            raise InputError(f"line {line} holds something other than (time,value). {REMEDY}")
        pairs = TIMED_VALUE.findall(part)
        times = pd.Index([time.strip() for time, _ in pairs])
        if times.has_duplicates:
            raise InputError(f"a time repeats in one dimension of line {line}. {REMEDY}")
        series.append(pd.Series(numbers_on(line, [value for _, value in pairs]), times))
    table = pd.concat(series, axis=1, sort=False)
    return table.to_numpy(np.float64), table.index.tolist()
