"""The findings, the gate and the report on the command line."""

import json
from pathlib import Path

import numpy as np
import pytest
import typer

import warplens as wl
from warplens.app.gate import enforce

PAIR = "sample:teaching --a route --b spike"


def test_findings_are_printed_and_added_to_the_json(run):
    runs = wl.load("sample:teaching")
    found = wl.explain(runs["route"], runs["spike"], among=runs)
    out = run(f"compare {PAIR}")[1]
    assert out.startswith(found.sentence) and found.standing.sentence in out
    assert "Spike  20 (2 s)" in out and "--measure=discrete_frechet" in out
    record = json.loads(run(f"compare {PAIR} --json")[1])
    expected = json.loads(json.dumps(found.to_dict()))
    assert {key: record[key] for key in expected} == expected
    assert record["value"] == found.result.value and record["segments"][0]["kind"] == "spike"


def test_the_gate_has_a_status_of_its_own_and_still_prints(run):
    value = json.loads(run("compare a.npy b.npy --json")[1])["value"]
    assert run(f"compare a.npy b.npy --fail-above {value!r}")[0] == 0
    code, out, err = run(f"compare a.npy b.npy --json --fail-above {np.nextafter(value, 0)}")
    assert (code, json.loads(out)["value"]) == (3, value) and "Failed" in err
    assert run("compare a.npy flat.npy --fail-above 1")[0] == 1
    assert run("compare a.npy b.npy --fail-above nan")[0] == 2
    with pytest.raises(typer.Exit):
        enforce(np.inf, "DTW", np.nan)


def test_a_report_replaces_nothing_unasked(run):
    Path("r.html").write_text("mine")
    code, _, err = run("report a.npy b.npy -o r.html")
    assert (code, Path("r.html").read_text()) == (1, "mine") and "--force" in err
    assert run("report a.npy flat.npy -o r.html --force")[0] == 1
    assert Path("r.html").read_text() == "mine"
    assert run("report a.npy b.npy -o a.npy --force")[0] == 1

    assert run("report a.npy b.npy -o r.html --force --measure lcss --epsilon 0")[0] == 0
    html = Path("r.html").read_text()
    assert "&#34;measure&#34;: &#34;lcss&#34;" in html and "<script src" not in html
