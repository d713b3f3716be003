"""Long CSV files, as programs write them and as people save them."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from warplens import InputError
from warplens.io import load
from warplens.io.csv_files import HEAD_LINES
from warplens.io.csv_rows import regular_rows

HEADER = "traj_id,t,x,y,label"
ROWS = [
    "007,0,1.5,-2,walk",
    "007,0.5,1200.25,3,walk",
    "007,1,0.125,4,walk",
    "1389341371620000625,0,5.5,6,café",
    "1389341371620000625,2,7.5,8,café",
]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def load_text(text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return load(io.BytesIO(content), name="runs.csv", **options)


def said(runs):
    return " ".join(runs.reading)


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "blanks around cells": CLEAN.replace(",", " , "),
    "semicolons and decimal commas": SEMICOLONS,
    "grouped thousands": SEMICOLONS.replace("1200", "1.200"),
    "quoted thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "titles": "Walks, second batch\nRate,2\n\n" + CLEAN,
    "padded title": "Walks;;;;\n;;;;\n" + SEMICOLONS,
    "header as a comment": "# " + CLEAN,
    "empty rows": CLEAN.replace("walk\n", "walk\n\n,,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "other names": CLEAN.replace(HEADER, "Episode,Time (s),X,Y,CLASS"),
    "index column": "\n".join([f",{HEADER}", *(f"{k},{row}" for k, row in enumerate(ROWS))]),
    "interleaved and unsorted": "\n".join([HEADER, *(ROWS[k] for k in (2, 4, 0, 3, 1))]),
    "label in another case": CLEAN.replace("4,walk", "4,Walk"),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_give_the_clean_result(text):
    runs = load_text(text)
    assert runs.ids == ["007", "1389341371620000625"]
    assert runs.labels == ["walk", "café"]
    assert runs[0].states.tolist() == [[1.5, -2], [1200.25, 3], [0.125, 4]]
    assert runs[1].states.tolist() == [[5.5, 6], [7.5, 8]]
    assert [run.times.tolist() for run in runs] == [[0, 0.5, 1], [0, 2]]


def test_the_reading_says_what_was_done():
    assert "'traj_id', giving 2 trajectories" in said(load_text(CLEAN))
    assert "sorted" not in said(load_text(CLEAN))
    assert "sorted by 't'" in said(load_text(SPELLINGS["interleaved and unsorted"]))
    assert "above the table: 2 lines" in said(load_text(SPELLINGS["titles"]))
    changing = load_text(CLEAN.replace("4,walk", "4,run"))
    assert changing.labels == [None, "café"] and "No label for '007'" in said(changing)


@pytest.mark.parametrize(
    ("text", "options", "states"),
    [
        ("1,2\n3,4\n", {}, [[1, 2], [3, 4]]),
        ("1.5\n2.5\n", {}, [[1.5], [2.5]]),
        ("1,5;2\n3;4,5\n", {}, [[1.5, 2], [3, 4.5]]),
        ("# saved by numpy\n1e0,2e0\n3e0,4e0\n", {}, [[1, 2], [3, 4]]),
        ("# y x\n1 2\n3 4\n", {}, [[2, 1], [4, 3]]),
        ("0,1,2\n0.5,1,2\n", {}, [[0.5, 1, 2]]),
        (",0,1\n0,5,6\n1,7,8\n", {}, [[5, 6], [7, 8]]),
        ("0,1\n0.5,2\n", {"header": False}, [[0, 1], [0.5, 2]]),
        ("0,1\n0.5,2\n", {"header": True}, [[0.5, 2]]),
        ("x\n1,5\n2,5\n", {"decimal": ","}, [[1.5], [2.5]]),
        ("x;y\n1,234;1\n2,345;2\n", {"decimal": ","}, [[1.234, 1], [2.345, 2]]),
        ("id,z10,z2\n1,1,2\n2,3,4\n", {}, [[2, 1], [4, 3]]),
        ("é,x\n1,2\n".encode("cp1252"), {"encoding": "cp1252"}, [[1, 2]]),
    ],
)
def test_a_table_without_ids_is_one_trajectory(text, options, states):
    (run,) = load_text(text, **options)
    assert (run.id, run.states.tolist()) == ("runs", states)


def test_numbers_that_are_no_coordinates_stay_out():
    runs = load_text(
        "id,vehicle_id,trip_id,timestamp,latitude,longitude,bearing,route\n"
        "1,40,9,10,53.1,-2.1,,14\n2,40,9,20,53.2,-2.2,71,14\n3,40,8,30,53.3,-2.3,72,15\n"
    )
    assert runs.ids == ["9", "8"]
    assert runs[0].states.tolist() == [[-2.1, 53.1], [-2.2, 53.2]]
    assert runs[0].metadata == {"vehicle_id": "40", "route": 14}
    assert "Not read: 'id', 'bearing'" in said(runs)


def test_particles_steps_actions_and_rewards():
    rows = [f"0,{p},{k},{p + k},{k / 2},{-k}" for p in (0, 1) for k in (1, 0)]
    runs = load_text("\n".join(["episode,particle,step,z0,action,reward", *rows]))
    run = runs["0/1"]
    assert (run.states.tolist(), run.times) == ([[1], [2]], None)
    assert (run.actions.tolist(), run.rewards.tolist()) == ([[0], [0.5]], [0, -1])


def test_overrides():
    text = "who,when,a1,a2,b\n01,2,1,2,3\n01,1,4,5,6\nNA,1,7,8,9\n"
    runs = load_text(text, id_column="WHO", time_column="when", state_columns=["b", "a*"])
    assert runs.ids == ["01", "NA"]
    assert runs[0].states.tolist() == [[6, 4, 5], [3, 1, 2]]
    (whole,) = load_text(CLEAN, id_column="", time_column="")
    assert (len(whole), whole.times) == (5, None)


def test_empty_cells_are_masked_or_dropped_and_reported():
    runs = load_text("id,t,x,y\na,0,1,2\na,1,,3\na,,5,5\na,2,4,n/a\na,3,6,7\nb,0,,\n")
    assert runs.ids == ["a"]
    assert runs[0].mask.tolist() == [True, False, False, True]
    for sentence in ("2 steps, from line 3", "no time: 1 row, from line 4", "whole state: 'b'"):
        assert sentence in said(runs)


@pytest.mark.parametrize(
    ("name", "first", "second", "options"),
    [
        ("time", "2024-03-12 23:59:30", "2024-03-13 00:00:30", {}),
        ("time", "2024-03-12T23:59:30Z", "2024-03-13T01:00:30+01:00", {}),
        ("time", "12/03/2024 23:59:30", "13/03/2024 00:00:30", {}),
        ("time", "3/12/2024 11:59:30 PM", "3/13/2024 12:00:30 AM", {}),
        ("time", "12.03.2024 23:59:30", "2024-03-13 00:00:30", {}),
        ("time", "12 Mar 2024 23:59:30", "13 March 2024 00:00:30", {}),
        ("time", "20240312235930", "20240313000030", {"date_format": "%Y%m%d%H%M%S"}),
        ("date,time", "2024-03-12,23:59:30", "2024-03-13,00:00:30", {}),
        ("timestamp", "1710287970000", "1710288030000", {}),
        ("time", "45363.9996527778", "45364.0003472222", {}),
        ("time_min", "28504799.5", "28504800.5", {}),
    ],
)
def test_time_spellings(name, first, second, options):
    (run,) = load_text(f"{name},x\n{first},1\n{second},2\n", **options)
    assert_allclose(run.times, [1710287970, 1710288030], rtol=0, atol=1e-6)


def test_numbers_that_may_be_seconds_or_days():
    text = "t,x\n45000,1\n45001,2\n"
    assert load_text(text, time_unit="s")[0].times.tolist() == [45000, 45001]
    for runs in load_text(text, time_unit="spreadsheet"), load_text(text.replace("t", "date")):
        assert runs[0].times.tolist() == [1678838400, 1678924800]


def test_clock_times_count_from_midnight():
    assert load_text("t,x\n00:00:01.5,1\n01:00:00,2\n")[0].times.tolist() == [1.5, 3600]


def test_rows_beyond_those_that_are_sampled_are_checked():
    rows = "".join(f"{k};{k}\n" for k in range(500))
    assert load_text(f"t;x\n{rows}500;0,5\n")[0].states[-1] == np.array([0.5])
    with pytest.raises(InputError, match="line 502, column 'x': 'oops'"):
        load_text(f"t;x\n{rows}500;oops\n")
    with pytest.raises(InputError, match="do not form a table"):
        load_text(f"t;x\n{rows}500;1;2\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + ROWS[1], "'007' has t = 0.5 twice, on lines 3 and 7"),
        ("t,x,bird\n0,1,a\n0,2,b\n", "differ in 'bird'.*id_column="),
        ("x,bird\n1,a\n2,a\n3,b\n4,b\n", "'bird' may tell trajectories apart"),
        ("traj_id,x1,x2\na,1,2\nb,3,4\n", "one row for each trajectory"),
        (CLEAN.replace("1200.25", "#DIV/0!"), "line 3, column 'x': '#DIV/0!' is not a number"),
        ("a,b\n(1.5),1\n(2.5),2\n", "line 2, column 'a'"),
        (CLEAN.replace("1200.25", "inf"), "line 3, column 'x': 'inf' is not finite"),
        (CLEAN.replace("007,1,", ",1,"), "line 4, column 'traj_id'.*empty id"),
        ("x;y\n1,234;1\n2,345;2\n", "'1,234'.*decimal="),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "beyond the header"),
        ("x\n1,5\n2,5\n", "decimal=','"),
        ("0,1\n0.5,2\n", "header=True or header=False"),
        ("t,x\n01/02/2024,1\n01/03/2024,2\n", "'01/02/2024' may start with the day"),
        ("t,x\n10:30,1\n10:31,2\n", "hours and minutes, or minutes and seconds"),
        ("t,x\n2024-01-01,1\nsoon,2\n", "line 3, column 't': 'soon' is not a date"),
        ("t,x\ns,m\n0,1\n1,2\n2,3\n", "line 2, column 't': 's' is not a number"),
        ("t,x\n45000,1\n45001,2\n", "seconds or a spreadsheet's day number.*time_unit"),
        ("x,x\n1,2\n", "several columns are named 'x'"),
        ("t,x,y\n0,1,\n1,,2\n", "no row has a time and a whole state"),
        ("id,t\na,1\na,2\n", "none of the columns"),
        (HEADER, "no rows of numbers"),
        ("\n\n", "holds no table"),
        (CLEAN.encode("cp1252"), "not UTF-8.*encoding="),
    ],
)
def test_doubtful_tables_name_the_cause(text, message):
    with pytest.raises(InputError, match=f"^runs.csv: .*{message}"):
        load_text(text)


@pytest.mark.parametrize(
    ("name", "cells", "elapsed"),
    [
        ("time (msec)", ["0", "500"], [0, 0.5]),
        ("time [milliseconds]", ["0", "500"], [0, 0.5]),
        ("t_usec", ["0", "500"], [0, 5e-4]),
        ("time (\N{GREEK SMALL LETTER MU}s)", ["0", "500"], [0, 5e-4]),
        ("date", ["20240131", "20240201"], [0, 86400]),
        ("time", ["23:59:58", "23:59:59", "00:00:01"], [0, 1, 3]),
        ("time", ["11:59:59 PM", "12:00:01 AM"], [0, 2]),
    ],
)
def test_units_and_calendars_keep_the_order_and_the_durations(name, cells, elapsed):
    rows = [f"{id},{cell},{k}.5" for id in "ab" for k, cell in enumerate(cells)]
    a, b = load_text("\n".join([f"id,{name},x", *rows]))
    assert_allclose(a.states[:, 0], np.arange(len(cells)) + 0.5)
    assert_allclose(a.times - a.times[0], elapsed)
    assert_allclose(b.times, a.times)


def test_geojson_under_the_wrong_ending_is_no_table():
    with pytest.raises(InputError, match="JSON or XML"):
        load_text('{"type": "LineString", "coordinates": [[0, 1, 2], [3, 4, 5], [6, 7, 8]]}')


def long_table(late=""):
    """More rows than settle the columns' types, and then a `late` one."""
    rows = [f"00{k // 50},{k},{k / 7!r},-{k}e-3,NA,sun,False" for k in range(2 * HEAD_LINES)]
    header = "traj_id,t,x,y,label,weather,done"
    return "\n".join([header, *rows, *[late] * bool(late), "9,1,2.5,3.5,b,rain,True"])


@pytest.mark.parametrize(
    ("text", "is_regular"),
    [
        (long_table(), True),
        ("\ufeffA title\r\n\r\n" + long_table().replace("\n", "\r\n") + "\r\n\r\n", True),
        (long_table().replace(",", ";").replace(".", ","), True),
        (long_table('"8,a",0,n/a,,,null,True'), True),
        (long_table("8,,1,inf,café,,\n"), True),
        (long_table("8,0.5,1,2,a,sun,True"), False),
        (long_table("8,0,1 m,2,a,sun,True"), False),
        (long_table("8,0,1,2,a,sun,yes"), False),
        (long_table("8,0,1,2"), False),
        (long_table("8,0,1,2,a,sun,True,3"), False),
        (long_table('8,0,1,2,"two\nlines",sun,True'), False),
        (long_table('8,0,1,2,a,sun,"True').replace("False", "no"), False),
        (long_table().replace(",", ", "), False),
        (long_table("8,0,1,2,café,sun,True").encode("cp1252"), False),
    ],
    ids=lambda value: "" if isinstance(value, str | bytes) else None,
)
def test_the_quick_parser_reads_as_the_general_one_does(monkeypatch, text, is_regular):
    def outcome(parser):
        monkeypatch.setattr("warplens.io.csv_files.regular_rows", parser)
        try:
            runs = load_text(text)
        except InputError as error:
            return str(error), []
        told = [(run.id, run.label, run.metadata, run.steps.tolist()) for run in runs]
        return (runs.reading, told), np.vstack([np.c_[r.clock, r.valid_states] for r in runs])

    def quick(*arguments):
        tables.append(regular_rows(*arguments))
        return tables[-1]

    tables = []
    monkeypatch.setattr("warplens.io.csv_files.LONG_COLUMN_BYTES", 0)
    (words, numbers), expected = outcome(quick), outcome(lambda *_: None)
    assert words == expected[0] and any(table is not None for table in tables) == is_regular
    assert_array_equal(numbers, expected[1])


@pytest.mark.parametrize("rows", [100, 3000])
@pytest.mark.parametrize("spelled", ["0,{!r}", "0, {!r}", "0,−{!r}"])
def test_decimals_are_read_to_the_last_bit(rng, rows, spelled):
    values = (rng.random(rows) * 10.0 ** rng.integers(-12, 12, rows)).tolist()
    runs = load_text("\n".join(["x,y", *map(spelled.format, values)]))
    assert_array_equal(abs(runs[0].states[:, 1]), values)
