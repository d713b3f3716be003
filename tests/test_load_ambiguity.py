"""An ambiguous file lists the answers that settle it, and a broken one lists none."""

import io

import numpy as np
import pytest

import warplens as wl
from warplens.io import ReadError


def as_npz(**arrays):
    np.savez(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


AMBIGUOUS = {
    "decimal": {"a.csv": b"t;x\n0;1,234\n1;2,345\n"},
    "date_format": {"a.csv": b"time,x\n01/02/2024 10:30,1\n02/03/2024 11:30,2\n"},
    "time_unit": {"a.csv": b"time,x\n45000,1\n45001,2\n"},
    "header": {"a.csv": b"0,1\n0.5,1.5\n0.7,1.9\n"},
    "repeated_times": {"a.csv": b"t,x\n0,1\n1,2\n1,3\n"},
    "id_column": {"a.csv": b"bird,x\nu,1\nu,2\nv,3\nv,5\n"},
    "key": {"a.npz": as_npz(left=np.ones((2, 9, 3)), right=np.ones((3, 9, 4)))},
    "axes": {"a.npz": as_npz(states=np.ones((2, 9, 3, 2, 2)))},
    "files": {"a.csv": b"x,y\n1,2\n3,4\n", "b.csv": b"x\n1\n2\n"},
}


@pytest.mark.parametrize("option", AMBIGUOUS)
def test_every_answer_opens_the_file(option):
    with pytest.raises(ReadError) as refusal:
        wl.load(AMBIGUOUS[option])
    answers = refusal.value.answers
    assert len(answers[option]) > 1
    for name, values in answers.items():
        for value in values:
            assert len(wl.load(AMBIGUOUS[option], **{name: value}))


@pytest.mark.parametrize("content", [b"", b"t,x\n0,1\n1,2\n2,oops\n"])
def test_a_broken_file_has_no_answers(content):
    with pytest.raises(ReadError) as refusal:
        wl.load({"a.csv": content})
    assert refusal.value.answers == {}
