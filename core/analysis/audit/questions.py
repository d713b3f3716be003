"""The questions that decide a measure, and what each answer asks of one."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from warplens.analysis.audit.expectations import expectations
from warplens.analysis.audit.records import MeasureAudit
from warplens.analysis.audit.sensitivity import LARGE, NOTICEABLE
from warplens.analysis.audit.transforms import TRANSFORMS
from warplens.errors import InputError
from warplens.measures import Measure, TimestampWindow


class Question(NamedTuple):
    """The first option is the default, except for "ignore", which takes any number of them."""

    text: str
    options: Mapping[str, str]


QUESTIONS = {
    "kind": Question(
        "What is a trajectory here?",
        {
            "sequence": "A sequence of states",
            "curve": "A curve through its samples",
            "state_action": "States with their actions",
            "distribution": "One draw from a distribution",
        },
    ),
    "ignore": Question(
        "What should make no difference?",
        {
            "speed": "Changes of speed",
            "sampling": "Sampling density",
            "outliers": "Outliers",
            "gaps": "Missing stretches",
            "order": "Order",
            "scale": "Scale",
        },
    ),
    "dimensions": Question(
        "How do two states compare?",
        {
            "auto": "As suits the data",
            "euclidean": "Dimensions share a scale",
            "standardized": "Dimensions differ in scale",
            "mahalanobis": "Dimensions move together",
            "cosine": "Only direction counts",
        },
    ),
    "alignment": Question(
        "Which states may be paired?",
        {
            "any": "Any, start to end",
            "lockstep": "Simultaneous ones",
            "partial": "A with part of B",
        },
    ),
    "aggregation": Question(
        "What should the number say?",
        {
            "any": "No preference",
            "mean": "The average deviation",
            "total": "The total deviation",
            "worst": "The worst deviation",
            "matches": "How many states match",
        },
    ),
    "constraint": Question(
        "What else must hold?",
        {
            "none": "Nothing",
            "metric": "A true metric, for indexing",
            "times": "Timestamps matter",
            "gradient": "A gradient, for training",
        },
    ),
}
_TRANSFORM_OF = dict(
    zip(
        QUESTIONS["ignore"].options,
        ("warp", "resampling", "outlier", "gap", "reversal", "scaling"),
        strict=True,
    )
)


def complete(given: Mapping[str, Any]) -> dict[str, Any]:
    """An answer to every question; "ignore" holds a tuple."""
    answers: dict[str, Any] = {key: next(iter(each.options)) for key, each in QUESTIONS.items()}
    answers["ignore"] = ()
    for key, answer in given.items():
        if key not in QUESTIONS:
            raise InputError(f"There is no question {key!r}. Choose from: {', '.join(QUESTIONS)}.")
        is_several = key == "ignore" and isinstance(answer, list | tuple | set)
        options = list(QUESTIONS[key].options)
        for each in (picked := list(answer) if is_several else [answer]):
            if each not in options:
                raise InputError(f"{key} cannot be {each!r}. Choose from: {', '.join(options)}.")
        answers[key] = tuple(o for o in options if o in picked) if key == "ignore" else answer
    return answers


def needs(
    measure: Measure, answers: Mapping[str, Any], evidence: MeasureAudit | None
) -> Iterator[tuple[bool, str]]:
    """For each thing that the answers ask, whether the measure offers it, and that in words."""
    values, expected = measure.values(), expectations(measure)

    def response(transform: str) -> tuple[float | None, str]:
        observed = evidence.sensitivity[transform].observed if evidence else ()
        most = max((each for each in observed if not math.isnan(each)), default=None)
        if most is None:
            return None, ""
        return most, f" (sensitivity {most:.2f})"

    for answer in answers["ignore"]:
        what = QUESTIONS["ignore"].options[answer].lower()
        most, seen = response(transform := _TRANSFORM_OF[answer])
        should = expected[transform] not in ("reacts", None)
        does = should if most is None else most < (LARGE if should else NOTICEABLE)
        yield does, f"{'Overlooks' if does else 'Reacts to'} {what}{seen}"
    if "order" not in answers["ignore"]:
        sees = expected["reversal"] != "ignores"
        yield sees, "Respects order" if sees else "Is blind to order"
    asked = {_TRANSFORM_OF[answer] for answer in answers["ignore"]} | {"reversal"}
    if free := [
        t.title for k, t in TRANSFORMS.items() if expected[k] == "ignores" and k not in asked
    ]:
        yield True, f"Ignores {', '.join(free).lower()}"
    if answers["kind"] == "curve":
        yield _either(measure.needs_euclidean, "the lines between samples", "Measures", "Ignores")
    if answers["alignment"] == "lockstep":
        yield _either(measure.key == "pointwise", "states in lock-step", "Keeps", "Does not keep")
    if answers["alignment"] == "partial":
        is_partial = values.get("boundary") == "subsequence" or measure.key == "lcss"
        yield _either(is_partial, "A with a part of B", "Can match", "Cannot match")
    if (wanted := answers["aggregation"]) != "any":
        own, asked_for = (
            QUESTIONS["aggregation"].options[k].lower() for k in (_aggregation(measure), wanted)
        )
        yield own == asked_for, f"Gives {own}" + f", not {asked_for}" * (own != asked_for)
    if answers["constraint"] == "metric":
        yield _either(measure.is_metric, "a true metric", "Is", "Is not")
    if answers["constraint"] == "times":
        is_timed = measure.compares_times or isinstance(values.get("window"), TimestampWindow)
        yield _either(is_timed or measure.key == "pointwise", "timestamps", "Heeds", "Ignores")
    if answers["constraint"] == "gradient":
        yield _either(hasattr(measure, "value_and_gradient"), "gradient", "Has a", "Has no")


def _either(holds: bool, what: str, yes: str, no: str) -> tuple[bool, str]:
    return holds, f"{yes if holds else no} {what}"


def _aggregation(measure: Measure) -> str:
    values = measure.values()
    if "epsilon" in values:
        return "matches"
    if measure.aggregation == "maximum":
        return "worst"
    is_mean = "mean" in measure.aggregation or values.get("normalize", "none") not in (
        "none",
        "root",
    )
    return "mean" if is_mean else "total"
