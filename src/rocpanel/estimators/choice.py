"""A classifier from the name of its method."""

from typing import Any

from rocpanel.common.errors import InputError
from rocpanel.estimators.base import BasePanel
from rocpanel.estimators.panel import PanelClassifier
from rocpanel.estimators.ptifs import PTIFSClassifier
from rocpanel.estimators.tgdr import TGDRClassifier

METHODS: dict[str, type[BasePanel]] = {
    "panel": PanelClassifier,
    "tgdr": TGDRClassifier,
    "ptifs": PTIFSClassifier,
}


def classifier_for(method: str, **options: Any) -> BasePanel:
    """Refuses an option that would have no effect."""
    for option in options:
        takers = [name for name, kind in METHODS.items() if option in kind().get_params()]
        if method not in takers:
            raise InputError(
                f"--{option.replace('_', '-')} is an option of --method {' and '.join(takers)}, "
                f"not of {method}. Leave it out, or change the method."
            )
    if options.keys() >= {"n_markers", "max_markers"}:
        raise InputError("--n-markers fixes the size and --max-markers caps a tuned one. Give one.")
    return METHODS[method](**options)
