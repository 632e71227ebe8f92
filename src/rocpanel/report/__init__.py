"""The folder that a run leaves: a page to read, and the files that a script or a journal needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rocpanel.report.provenance import Provenance

if TYPE_CHECKING:
    from rocpanel.report.folders import write_evaluation, write_pairwise, write_run

__all__ = ["Provenance", "write_evaluation", "write_pairwise", "write_run"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a Provenance costs neither pandas nor matplotlib.
    if name in __all__:
        return getattr(import_module("rocpanel.report.folders"), name)
    raise AttributeError(f"module 'rocpanel.report' has no attribute {name!r}")
