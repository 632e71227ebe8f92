"""Smoothed ROC objectives: scores in, a value and a gradient for each sample out."""

from rocpanel.objectives.chains import Objective, build_objective, evaluate
from rocpanel.objectives.maximise import maximise

__all__ = ["Objective", "build_objective", "evaluate", "maximise"]
