"""Honest estimates: repeated splits, permutations, intervals, baselines, and outside cohorts."""

from rocpanel.validation.external import evaluate
from rocpanel.validation.repeated import validate
from rocpanel.validation.results.evaluation import Evaluation
from rocpanel.validation.results.performance import Performance
from rocpanel.validation.results.validation import ValidationResult
from rocpanel.validation.results.verdict import Verdict
from rocpanel.validation.statistics.batches import BatchEffects
from rocpanel.validation.statistics.cohorts import CohortEffects

__all__ = [
    "BatchEffects",
    "CohortEffects",
    "Evaluation",
    "Performance",
    "ValidationResult",
    "Verdict",
    "evaluate",
    "validate",
]
