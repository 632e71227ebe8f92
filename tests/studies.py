"""A study made from a table in memory, as the reader would have made it."""

import numpy as np
import pandas as pd

from rocpanel.outcomes import outcome_of
from rocpanel.study import Design, Schema, Study


def study_from(X, y, classes, *, ordered=False, groups=None, batches=None, covariates=(), **fields):
    return Study(
        X,
        pd.Series(y, X.index, name="label"),
        outcome_of(classes, ordered),
        Design.of(len(X), groups=groups, batches=batches),
        Schema().with_covariates(X, covariates),
        **fields,
    )


def tied_follow_up():
    """Events, times and scores of 60 samples, with many ties in each and times of 0."""
    rng = np.random.default_rng(7)
    x = rng.normal(size=60)
    due, lost = np.floor(6 * rng.exponential(np.exp(-x))), np.floor(rng.uniform(0, 14, 60))
    return due <= lost, np.minimum(due, lost), (x + rng.normal(size=60)).round()


def comparable(event, time, batches):
    """Samples x samples: whether the second is known to have outlived the first's event."""
    later = (time > time[:, None]) | (time == time[:, None]) & ~event
    return event[:, None] & later & (batches == batches[:, None])
