"""One tuned fit, from raw rows to a formula with a cut-off. `fit` and `validate` share it."""

from rocpanel.fitting.labels import Labels
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.task import Task
from rocpanel.fitting.tuning import Fit, tune

__all__ = ["Fit", "Labels", "Plan", "Task", "tune"]
