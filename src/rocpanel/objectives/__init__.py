"""Smoothed ROC objectives: scores in, a value and a gradient for each sample out."""

from rocpanel.objectives.linear import combine, loosen, products
from rocpanel.objectives.maximise import maximise
from rocpanel.objectives.smoothed import Objective

__all__ = ["Objective", "combine", "loosen", "maximise", "products"]
