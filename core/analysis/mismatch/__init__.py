"""Where, when and in which dimensions two trajectories differ."""

from warplens.analysis.mismatch.explanation import Explanation, explain
from warplens.analysis.mismatch.segments import Segment

__all__ = ["Explanation", "Segment", "explain"]
