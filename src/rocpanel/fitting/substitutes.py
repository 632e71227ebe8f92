"""Features that could stand in for a panel's markers, and the AUC that each swap costs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.task import Task
from rocpanel.fitting.tuning import learn_values, tune
from rocpanel.methods import Forward
from rocpanel.options.classifiers import ValueOptions
from rocpanel.preprocess.matrix import Matrix, read_only

LEAST_CORRELATION = 0.5
PER_MARKER = 3
_MOST_MARKERS = 30
_REPEATS = 5


def find_substitutes(
    task: Task, marker_names: np.ndarray, per_marker: int = PER_MARKER
) -> pd.DataFrame:
    """For each of the first 30 markers, the features most like it, with the AUC lost by a swap.

    The loss is between two cross-validated AUCs on the same folds, with the weights refitted and
    the markers fixed. The panel's own markers were chosen on these samples, so it runs high.
    """
    markers = task.names.features.get_indexer(marker_names[:_MOST_MARKERS])
    rows = np.arange(len(task.labels.y))
    learned = learn_values(task.matrix, rows, task.labels, task.plan, np.random.default_rng(0))
    maker, found = learned.squashing(False), learned.found
    others = task.plan.choosable(found.usable, task.matrix)
    others[markers] = False
    columns = others.nonzero()[0]
    swaps = []
    if len(columns) and len(markers):
        panel = maker.make(markers).z
        correlations = maker.products(columns, panel) / len(rows)
        before = _fixed_panel_auc(task, maker.rows, panel)
        for position, row in enumerate(correlations):
            for nearest in np.argsort(-np.abs(row), kind="stable")[:per_marker]:
                if abs(row[nearest]) >= LEAST_CORRELATION:
                    swapped = panel.copy()
                    swapped[position] = maker.make(columns[[nearest]]).z[0]
                    names = task.names.features[[markers[position], columns[nearest]]]
                    swaps.append(
                        (*names, row[nearest], before - _fixed_panel_auc(task, maker.rows, swapped))
                    )
    return pd.DataFrame(swaps, columns=["marker", "substitute", "correlation", "auc_lost"])


def _fixed_panel_auc(task: Task, order: Ints, panel: Floats) -> float:
    """`panel` is markers x samples, with the samples in this `order`."""
    matrix = Matrix(read_only(np.ascontiguousarray(panel.T[order.argsort()])), task.matrix.clinical)
    plan = Plan(
        Forward(len(panel), tune=False),
        ValueOptions(log=False, normalise="no"),
        include=tuple(range(len(panel))),
    )
    rows = np.arange(panel.shape[1])
    # The terms are on one scale already, so any cohorts are now only batches.
    labels = replace(task.labels, design=replace(task.labels.design, cohorts=None))
    fits = (tune(matrix, rows, labels, plan, np.random.default_rng(r)) for r in range(_REPEATS))
    return float(np.mean([fit.tuning.scores[fit.point] for fit in fits]))
