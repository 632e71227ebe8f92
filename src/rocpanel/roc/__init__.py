"""ROC statistics on labels and scores.

Arguments come as `(y, scores)`, with `y` 1 or True for a case. A higher score always means a
case, and a sample is called one where its score is above the cut-off. All take n log n time.
Those of a time to an event take `(event, time, scores)`.
"""

from rocpanel.roc.area import auc, partial_auc, within_batch_auc
from rocpanel.roc.concordance import concordance, uno_concordance
from rocpanel.roc.curve import RocCurve, roc_curve
from rocpanel.roc.cutoffs import (
    OperatingPoint,
    cost_cutoff,
    sensitivity_at,
    sensitivity_cutoff,
    specificity_cutoff,
    youden_cutoff,
)
from rocpanel.roc.delong import AucComparison, AucInterval, delong_interval, delong_test
from rocpanel.roc.follow_up import SurvivalCurve, kaplan_meier, time_dependent_auc
from rocpanel.roc.intervals import exact_interval, score_interval
from rocpanel.roc.multiclass import one_versus_rest_auc, vus
from rocpanel.roc.probabilities import CalibrationLine, calibration_line, net_benefit
from rocpanel.roc.table import (
    PredictiveValues,
    TwoByTwo,
    predictive_intervals,
    predictive_values,
    two_by_two,
)

__all__ = [
    "AucComparison",
    "AucInterval",
    "CalibrationLine",
    "OperatingPoint",
    "PredictiveValues",
    "RocCurve",
    "SurvivalCurve",
    "TwoByTwo",
    "auc",
    "calibration_line",
    "concordance",
    "cost_cutoff",
    "delong_interval",
    "delong_test",
    "exact_interval",
    "kaplan_meier",
    "net_benefit",
    "one_versus_rest_auc",
    "partial_auc",
    "predictive_intervals",
    "predictive_values",
    "roc_curve",
    "score_interval",
    "sensitivity_at",
    "sensitivity_cutoff",
    "specificity_cutoff",
    "time_dependent_auc",
    "two_by_two",
    "uno_concordance",
    "vus",
    "within_batch_auc",
    "youden_cutoff",
]
