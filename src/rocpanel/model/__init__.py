"""The locked panel: scoring, saving and loading. Needs neither scikit-learn nor the compiler."""

from rocpanel.model.file_format import FORMAT_VERSION
from rocpanel.model.formula import Formula
from rocpanel.model.locked import LockedPanel, Term
from rocpanel.model.matching import MarkerMatch, match_markers
from rocpanel.model.new_samples import read_for_evaluation, read_for_scoring
from rocpanel.model.storage import load_model, save_model

__all__ = [
    "FORMAT_VERSION",
    "Formula",
    "LockedPanel",
    "MarkerMatch",
    "Term",
    "load_model",
    "match_markers",
    "read_for_evaluation",
    "read_for_scoring",
    "save_model",
]
