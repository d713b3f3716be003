"""Is this measure right for my data?"""

from warplens.analysis.audit.twins import TwinStudy, twin_ranks

__all__ = ["TwinStudy", "twin_ranks"]
