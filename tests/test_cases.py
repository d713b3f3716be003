"""Small inputs that trip other libraries. The right values come from 60-digit arithmetic."""

import json
from pathlib import Path

import numpy as np
import pytest

import warplens as wl

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())

DOORS = {
    "distance": lambda measure, a, b: measure.distance(a, b),
    "swapped": lambda measure, a, b: measure.distance(b, a),
    "compare": lambda measure, a, b: measure.compare(a, b).value,
    "pairwise": lambda measure, a, b: measure.pairwise([a], [b])[0, 0],
    "batch": lambda measure, a, b: measure.pairwise([a, b] * 5)[2, 7],
}


def states(points, case):
    array = np.array(points, dtype=float).astype(case.get("dtype", "float64"))
    match case.get("layout"):
        case "fortran":
            return np.asfortranarray(array)
        case "strided":
            return np.repeat(array, 2, axis=1)[:, ::2]
        case "readonly":
            array.flags.writeable = False
    return array


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case, door):
    a, b = states(case["a"], case), states(case["b"], case)

    def run():
        return DOORS[door](wl.measure(case["measure"], **case["params"]), a, b)

    if case["expect"] == "error":
        with pytest.raises(wl.InputError):
            run()
    else:
        allowed = case.get("atol", 0) + case.get("rtol", 1e-9) * abs(case["expect"])
        assert abs(run() - case["expect"]) <= allowed
    np.testing.assert_array_equal(a, states(case["a"], case))
