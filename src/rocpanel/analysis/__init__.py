"""The whole job on one study: inspect it, validate the procedure, and fit and lock the panel."""

from rocpanel.analysis.pairs import PairwiseAnalysis, analyse_pairs, class_pairs
from rocpanel.analysis.whole import Analysis, analyse

__all__ = ["Analysis", "PairwiseAnalysis", "analyse", "analyse_pairs", "class_pairs"]
