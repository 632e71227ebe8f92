"""The predictions for a set of test samples: those of one split, or a whole new cohort."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting import Labels


class Scored(NamedTuple):
    """`rows` are positions in the study. A classifier may give no `probabilities`."""

    rows: Ints
    scores: Floats
    calls: Ints
    probabilities: Floats | None


def pooled(test_sets: Sequence[Scored]) -> Scored:
    """One after another, so that a sample appears once for each time that it was tested."""
    rows, scores, calls, probabilities = zip(*test_sets, strict=True)
    known = None if probabilities[0] is None else np.concatenate(probabilities)
    return Scored(np.concatenate(rows), np.concatenate(scores), np.concatenate(calls), known)


def count_calls(labels: Labels, tested: Scored) -> Ints:
    """True classes x called classes."""
    n_classes = len(labels.outcome.classes)
    cells = labels.strata[tested.rows] * n_classes + tested.calls
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)
