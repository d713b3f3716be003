"""The lessons, in the order in which they are taught."""

from warplens.analysis.lessons.aggregation import REPEATS, SOFTNESS, SPIKE, THRESHOLD
from warplens.analysis.lessons.alignment import BAND, ENDS, REVERSAL, SAMPLING, SPEED
from warplens.analysis.lessons.spaces import BRANCHES, PROJECTION, UNITS

_COURSE = (
    *(SPIKE, SPEED, REVERSAL, SAMPLING, REPEATS, BAND),
    *(ENDS, THRESHOLD, SOFTNESS, UNITS, PROJECTION, BRANCHES),
)
LESSONS = {lesson.key: lesson for lesson in _COURSE}
