"""The scikit-learn classes: check the input, tune, and lock."""

from rocpanel.estimators.base import BasePanel
from rocpanel.estimators.gene_filter import GeneFilter
from rocpanel.estimators.panel import LassoClassifier, PanelClassifier
from rocpanel.estimators.ptifs import PTIFSClassifier
from rocpanel.estimators.survival import SurvivalPanel, SurvivalTGDR
from rocpanel.estimators.tgdr import TGDRClassifier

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
