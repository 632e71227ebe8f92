"""The figures of the report, one journal column wide and safe for colour-blind readers.

None of the functions uses pyplot or changes rcParams. They all have this form:

Parameters
----------
result : Analysis, ValidationResult, Evaluation or fitted classifier
    Whichever of them the function's signature names.

Returns
-------
Chart
    A matplotlib Figure that also carries the table behind it.
"""

from rocpanel.plots.chart import Chart
from rocpanel.plots.comparisons import baselines, batches, marker_shifts, pairs, selection_frequency
from rocpanel.plots.curves import roc_curve
from rocpanel.plots.forests import cohorts, markers_by_cohort
from rocpanel.plots.overviews import principal_components, volcano
from rocpanel.plots.paths import coefficient_path, cv_curve, largest_gradient, selection_trace
from rocpanel.plots.performance import (
    auc_by_size,
    calibration,
    decision_curve,
    permutation_test,
    split_aucs,
)
from rocpanel.plots.strips import markers_by_class, scores_by_class
from rocpanel.plots.survival import kaplan_meier

__all__ = [
    "Chart",
    "auc_by_size",
    "baselines",
    "batches",
    "calibration",
    "coefficient_path",
    "cohorts",
    "cv_curve",
    "decision_curve",
    "kaplan_meier",
    "largest_gradient",
    "marker_shifts",
    "markers_by_class",
    "markers_by_cohort",
    "pairs",
    "permutation_test",
    "principal_components",
    "roc_curve",
    "scores_by_class",
    "selection_frequency",
    "selection_trace",
    "split_aucs",
    "volcano",
]
