"""Is this measure right for my data?"""

from warplens.analysis.audit.auditor import audit
from warplens.analysis.audit.chooser import choose_measure
from warplens.analysis.audit.records import Audit
from warplens.analysis.audit.tuning import Tuned
from warplens.analysis.audit.twins import TwinStudy, twin_ranks

__all__ = ["Audit", "Tuned", "TwinStudy", "audit", "choose_measure", "twin_ranks"]
