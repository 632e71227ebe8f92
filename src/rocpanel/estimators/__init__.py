"""The scikit-learn classes."""

from rocpanel.estimators.base import BasePanel
from rocpanel.estimators.classifiers import (
    LassoClassifier,
    PanelClassifier,
    PTIFSClassifier,
    TGDRClassifier,
)
from rocpanel.estimators.gene_filter import GeneFilter
from rocpanel.estimators.survival import SurvivalPanel, SurvivalTGDR

__all__ = [
    "BasePanel",
    "GeneFilter",
    "LassoClassifier",
    "PTIFSClassifier",
    "PanelClassifier",
    "SurvivalPanel",
    "SurvivalTGDR",
    "TGDRClassifier",
]
