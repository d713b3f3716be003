"""TRACLUS's parameters. Lengths are in the local metric's unit, which is metres for GPS."""

from typing import Any

import param

from warplens.declared import Declared


def _length(doc: str, *, may_be_zero: bool = True, **more: Any) -> Any:
    return param.Number(
        None, bounds=(0, 1e140), inclusive_bounds=(may_be_zero, True), doc=doc, **more
    )


class CorridorSettings(Declared):
    """One that is None is taken from the data, so that it follows the data's scale."""

    key, title = "traclus", "TRACLUS"
    from_data = "epsilon", "min_lines", "min_trajectories", "resolution", "min_length"

    epsilon = _length("The largest distance between neighbouring segments.", may_be_zero=False)
    min_lines: Any = param.Integer(
        None, bounds=(1, 2**31), doc="The segments that make a neighbourhood dense (MinLns)."
    )
    min_trajectories: Any = param.Integer(
        None, bounds=(1, 2**31), doc="The trajectories that a corridor must draw on."
    )
    resolution = _length("Lengths below this (δ) cost no bits.", may_be_zero=False)
    allowance = param.Number(
        10.0, bounds=(0, 1e140), doc="The bits that a chord may cost above its steps (β)."
    )
    min_length = _length("Shorter segments are left out.")
    smoothing = _length("The least spacing of a representative's points.")
    directed = param.Boolean(True, doc="Opposite directions are different corridors.")
    perpendicular_weight = param.Number(1.0, bounds=(0, 1e6), doc="Of the offset to the side.")
    parallel_weight = param.Number(1.0, bounds=(0, 1e6), doc="Of the offset between ends.")
    angle_weight = param.Number(1.0, bounds=(0, 1e6), doc="Of the difference in direction.")
