"""Each marker of a panel in each cohort, on its own."""

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.model import LockedPanel
from rocpanel.validation import ValidationResult
from rocpanel.validation.statistics.cohorts import Forest

_COLUMNS = ["marker", "cohort", "auc", "auc_low", "auc_high", "heterogeneity_p"]


def markers_by_cohort(model: LockedPanel, terms: Floats, result: ValidationResult) -> pd.DataFrame:
    """A row for each marker in each cohort that was tested. A marker runs the way of its weight."""
    if result.cohorts is None:
        return pd.DataFrame(columns=_COLUMNS)
    labels, rows = result.labels, []
    forest = Forest(labels, [tested.rows for tested in result.predictions.test_sets])
    parts = [(labels.take(own), own) for own in forest.members]
    weights = model.formula.weights[:, model.formula.measured]
    for marker, term, weight in zip(model.markers, terms.T, weights.T, strict=True):
        scores = np.outer(term, weight)
        figures = np.array([p.outcome.measure(p.y, scores[own], p.batches) for p, own in parts])
        differ = forest.heterogeneity(figures)
        each = zip(result.cohorts.left_out.index, figures, forest.intervals(figures), strict=True)
        rows += [(marker, name, auc, *ends, differ and differ.p_value) for name, auc, ends in each]
    return pd.DataFrame(rows, columns=_COLUMNS)
