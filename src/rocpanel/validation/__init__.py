"""Honest estimates: repeated splits, permutations, intervals, baselines, and outside cohorts."""

from rocpanel.validation.external import evaluate
from rocpanel.validation.repeated import validate
from rocpanel.validation.results.evaluation import Evaluation
from rocpanel.validation.results.performance import Performance
from rocpanel.validation.results.validation import ValidationResult
from rocpanel.validation.results.verdict import Verdict
from rocpanel.validation.statistics.batches import BatchEffects

__all__ = [
    "BatchEffects",
    "Evaluation",
    "Performance",
    "ValidationResult",
    "Verdict",
    "evaluate",
    "validate",
]
