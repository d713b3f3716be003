"""Acting on an alignment: transfer, retime, blend, splice and average, and checking the result."""

from warplens.edit.averaging import Barycenter, barycenter
from warplens.edit.blending import blend
from warplens.edit.plausibility import Feasibility, Transitions, exemplar, feasibility
from warplens.edit.retiming import retime
from warplens.edit.splicing import cut_points, splice
from warplens.edit.transferring import transfer

__all__ = [
    "Barycenter",
    "Feasibility",
    "Transitions",
    "barycenter",
    "blend",
    "cut_points",
    "exemplar",
    "feasibility",
    "retime",
    "splice",
    "transfer",
]
