import numpy as np

from rocpanel import PanelClassifier
from rocpanel.fitting.tuning import learn_values


def learned(X, y, classifier=None, rows=None, **design):
    """The task, and the term maker of its training `rows`."""
    task = (classifier or PanelClassifier()).prepare(X, y, **design)
    rows = np.arange(len(y)) if rows is None else rows
    rng = np.random.default_rng(0)
    return task, learn_values(task.matrix, rows, task.labels.take(rows), task.plan, rng)
