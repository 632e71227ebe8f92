"""Small biomarker panels chosen by smoothed ROC AUC, with honest validation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.version import __version__

if TYPE_CHECKING:
    from rocpanel.analysis import analyse
    from rocpanel.estimators import (
        GeneFilter,
        PanelClassifier,
        PTIFSClassifier,
        SurvivalPanel,
        SurvivalTGDR,
        TGDRClassifier,
    )
    from rocpanel.inspection import inspect_study
    from rocpanel.model import load_model
    from rocpanel.model.planning import plan_study
    from rocpanel.readers import read_study
    from rocpanel.sites import transfer
    from rocpanel.validation import evaluate, validate

__all__ = [
    "GeneFilter",
    "InputError",
    "PTIFSClassifier",
    "PanelClassifier",
    "PanelWarning",
    "SurvivalPanel",
    "SurvivalTGDR",
    "TGDRClassifier",
    "__version__",
    "analyse",
    "evaluate",
    "inspect_study",
    "load_model",
    "plan_study",
    "read_study",
    "transfer",
    "validate",
]

# Imported on first use, so that `--help` and `score` never load scikit-learn or the compiler.
_HOMES = {
    "GeneFilter": "estimators",
    "PTIFSClassifier": "estimators",
    "PanelClassifier": "estimators",
    "SurvivalPanel": "estimators",
    "SurvivalTGDR": "estimators",
    "TGDRClassifier": "estimators",
    "analyse": "analysis",
    "evaluate": "validation",
    "inspect_study": "inspection",
    "load_model": "model",
    "plan_study": "model.planning",
    "read_study": "readers",
    "transfer": "sites",
    "validate": "validation",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"rocpanel.{_HOMES[name]}"), name)
    if name in ("plots", "report", "roc", "simulate"):
        return import_module(f"rocpanel.{name}")
    raise AttributeError(f"module 'rocpanel' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
