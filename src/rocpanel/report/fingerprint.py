"""A provenance for a result from Python, where there is no command and no file to hash."""

import hashlib
from collections.abc import Sequence

import pandas as pd

from rocpanel.analysis import Analysis
from rocpanel.report.provenance import Provenance
from rocpanel.report.summary import plain, validation_settings
from rocpanel.validation import Evaluation

_COLUMNS_AT_A_TIME = 1000


def of_analyses(analyses: Sequence[Analysis]) -> Provenance:
    digest = hashlib.sha256()
    for study in (analysis.study for analysis in analyses):
        n_features = study.n_features
        digest.update(repr((study.X.columns.tolist(), study.classes)).encode())
        for start in range(0, n_features, _COLUMNS_AT_A_TIME):
            part = study.X.iloc[:, start : min(start + _COLUMNS_AT_A_TIME, n_features)]
            digest.update(part.to_numpy(dtype=float, na_value=float("nan")).tobytes())
        design = (study.y, study.groups, study.batches, *(study.X[c] for c in study.covariates))
        design += () if study.cohorts is None else (study.cohorts,)
        digest.update(repr([None if c is None else pd.Series(c).tolist() for c in design]).encode())
    classifier = analyses[0].classifier
    options = {"classifier": type(classifier).__name__, **classifier.options()}
    options |= validation_settings(analyses[0].validation)
    return Provenance(None, plain(options), {"values and labels, as read": digest.hexdigest()})


def of_evaluation(evaluation: Evaluation) -> Provenance:
    digest = hashlib.sha256(evaluation.scores.to_csv(index=False).encode())
    return Provenance(inputs={"scores and labels": digest.hexdigest()})
