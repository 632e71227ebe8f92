"""Honest estimates: repeated splits, permutations, intervals, baselines, and outside cohorts."""

from rocpanel.validation.external import Evaluation, evaluate
from rocpanel.validation.repeated import validate
from rocpanel.validation.results.validation import BatchEffects, ValidationResult
from rocpanel.validation.results.verdict import Verdict

__all__ = ["BatchEffects", "Evaluation", "ValidationResult", "Verdict", "evaluate", "validate"]
