"""A study made from a table in memory, as the reader would have made it."""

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
