"""Smoothed ROC objectives: scores in, a value and a gradient for each sample out."""

from rocpanel.objectives.maximise import combine, maximise
from rocpanel.objectives.smoothed import Objective

__all__ = ["Objective", "combine", "maximise"]
