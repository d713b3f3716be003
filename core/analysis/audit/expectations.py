"""What each change should do to a measure, as follows from the measure's configuration."""

from typing import Literal, TypeAlias

from warplens.analysis.audit.transforms import TRANSFORMS
from warplens.measures import Measure

Behaviour: TypeAlias = Literal["ignores", "tolerates", "limited", "reacts"]
BEHAVIOURS: dict[Behaviour, str] = {
    "ignores": "Ignores it",
    "tolerates": "Fades as sampling gets finer",
    "limited": "Depends on its window or ε",
    "reacts": "Reacts",
}

_TIMING = ("resampling", "shift", "warp", "duplicates")
_WARPING = {"ignores": "shift duplicates", "tolerates": "resampling warp outlier"}
_WORST_CASE = {"ignores": "shift duplicates", "tolerates": "resampling warp"}
_LOCK_STEP = {"ignores": "resampling", "tolerates": "outlier duplicates"}
_WITHIN_EPSILON = "warp noise rigid scaling drift"
# With no window or penalty. Each measure reacts to the changes that are not listed.
_TEXTBOOK: dict[str, dict[str, str]] = {
    "dtw": _WARPING,
    "pdtw": {"tolerates": "resampling shift warp outlier duplicates"},
    "soft_dtw": {"tolerates": "outlier"},
    "soft_dtw_divergence": {"tolerates": "outlier"},
    "discrete_frechet": _WORST_CASE,
    "hausdorff": _WORST_CASE | {"ignores": "shift duplicates reversal"},
    "frechet": {"ignores": "resampling shift duplicates", "tolerates": "warp"},
    "edwp": {"ignores": "resampling shift duplicates", "tolerates": "warp"},
    "lcss": {
        "ignores": "resampling shift gap duplicates",
        "tolerates": "outlier",
        "limited": _WITHIN_EPSILON,
    },
    "edr": {"tolerates": "outlier", "limited": _WITHIN_EPSILON},
    "erp": {"tolerates": "outlier"},
    "twed": {"tolerates": "outlier"},
    "transport": {"tolerates": "resampling outlier duplicates"},
    "pointwise": _LOCK_STEP,
    "pointwise_baseline": _LOCK_STEP,
    "time_average": {"ignores": "reversal", "tolerates": "resampling noise outlier duplicates"},
    "endpoints": {"ignores": "resampling shift warp outlier gap duplicates"},
}


def expectations(measure: Measure) -> dict[str, Behaviour | None]:
    """By transform. None where nothing follows from the definition, as for a learned measure."""
    expected: dict[str, Behaviour | None] = dict.fromkeys(TRANSFORMS)
    if measure.key not in _TEXTBOOK:
        return expected
    for key in TRANSFORMS:
        listed = (b for b in BEHAVIOURS if key in _TEXTBOOK[measure.key].get(b, "").split())
        expected[key] = next(listed, "reacts")

    def weaken(keys: tuple[str, ...], to: Behaviour | None) -> None:
        """No constraint makes a measure ignore more."""
        order = [*list(BEHAVIOURS)[:-1], None, "reacts"]
        expected.update({key: max(expected[key], to, key=order.index) for key in keys})

    values, metric = measure.values(), measure.local_metric
    if measure.key.startswith("soft_dtw"):
        expected.update(dict.fromkeys(_TIMING))  # Between DTW and lock-step, by gamma.
    if values.get("time_weight") == 0:
        expected["reversal"] = "ignores"
    if values.get("boundary") in ("open_begin", "subsequence") and measure.key in ("edr", "erp"):
        expected["shift"] = "ignores"
    if values.get("window") is not None:  # It follows a change that is even from end to end.
        weaken(("shift", "warp", "gap"), "limited")
    if values.get("max_slope") or values.get("delta") is not None:
        weaken((*_TIMING, "gap"), "limited")
    if values.get("step_penalty"):
        weaken(_TIMING, "reacts")
    if values.get("simplify") or values.get("multiscale_radius") is not None:
        weaken(_TIMING, None)
    if metric.fields != ("states",):  # Velocities, actions or uncertainty change with the steps.
        weaken((*_TIMING, "noise", "outlier", "reversal", "gap"), None)
    if measure.z_normalize:
        weaken(("resampling", "duplicates"), "tolerates")
        weaken(("shift", "warp", "gap"), "limited" if "epsilon" in values else "reacts")
        expected.update(scaling="ignores", rigid=None)
    elif metric.key in ("cosine", "spherical"):
        expected["scaling"] = "ignores"
    return expected
