"""Smoothed ROC objectives: scores in, a value and a gradient for each sample out."""

from rocpanel.objectives.linear import combine, products
from rocpanel.objectives.maximise import maximise
from rocpanel.objectives.smoothed import Objective

__all__ = ["Objective", "combine", "maximise", "products"]
