"""Performance in parts of a study: pairs of classes, subgroups, and beside an existing test."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.outcomes import outcome_of
from rocpanel.validation.statistics.intervals import paired_interval
from rocpanel.validation.statistics.scored import Estimate, Predictions, Rate


def pair_table(predictions: Predictions) -> pd.DataFrame:
    """A row for each pair of classes, where there are several, the hardest to tell apart first."""
    labels, rows = predictions.labels, []
    for (low, high), weights in labels.outcome.class_pairs().items():
        names = labels.outcome.classes[low], labels.outcome.classes[high]
        pair = predictions.among(np.isin(labels.strata, (low, high)))
        two = replace(pair.labels, outcome=outcome_of(names), y=(pair.labels.strata == high) * 1)
        scores = [
            tested._replace(scores=tested.scores @ weights[:, None]) for tested in pair.test_sets
        ]
        value, interval = replace(pair, labels=two, test_sets=tuple(scores)).estimate()
        rows.append((*names, value, *interval))
    table = pd.DataFrame(rows, columns=["first", "second", "auc", "auc_low", "auc_high"])
    return table.sort_values("auc_low", kind="stable", ignore_index=True)


def subgroup_table(predictions: Predictions, columns: Mapping[str, pd.Categorical]) -> pd.DataFrame:
    """A row for each level of each column."""
    return pd.DataFrame(row for item in columns.items() for row in _levels(predictions, *item))


def comparison_table(predictions: Predictions, tests: Mapping[str, Floats]) -> pd.DataFrame:
    """A row for each existing test, on the samples that have a value for it."""
    return pd.DataFrame(_comparison(predictions, name, values) for name, values in tests.items())


def _levels(
    predictions: Predictions, name: str, column: pd.Categorical
) -> Iterator[dict[str, Any]]:
    strata, outcome = predictions.labels.strata, predictions.labels.outcome
    for level in column.categories:
        members = np.asarray(column == level)
        counts = np.bincount(strata[members], minlength=len(outcome.classes))
        # Only cases have a stage, so a class that a level lacks is taken whole.
        lacks = (counts == 0) & outcome.classes_are_fixed
        compared = predictions.among(members | lacks[strata])
        row = {"column": name, "level": level, **_columns("auc", compared.estimate())}
        row |= {f"n_{each}": n for each, n in zip(outcome.classes, counts, strict=True)}
        for rate, code in outcome.rates.items():
            row |= _columns(rate, predictions.among(members).rate(code))
        yield row


def _comparison(predictions: Predictions, name: str, values: Floats) -> dict[str, Any]:
    known = predictions.among(~np.isnan(values))
    labels, values = known.labels, values[~np.isnan(values)]
    # Which way it runs is decided on these samples, which can only favour it.
    falls = labels.outcome.measure(labels.y, values[:, None]) < labels.outcome.chance
    rival = (-values if falls else values)[:, None]
    own = known.figures()
    other = replace(
        known, test_sets=tuple(t._replace(scores=rival[t.rows]) for t in known.test_sets)
    ).figures()
    row = {"test": name, "n": len(values), "direction": "down" if falls else "up"}
    if known.test_to_train is None:
        outcome, scores = labels.outcome, known.pooled.scores
        theirs, ours = outcome.measure(labels.y, rival), outcome.measure(labels.y, scores)
        figures = (
            theirs,
            ours,
            ours - theirs,
            *outcome.cohort_gain(labels.y, scores, rival, labels.groups),
        )
    elif len(own):
        gains = own - other
        figures = (
            other.mean(),
            own.mean(),
            gains.mean(),
            *paired_interval(gains, known.test_to_train),
        )
    else:
        figures = (np.nan,) * 5
    return row | dict(zip(("auc", "panel_auc", "difference", "low", "high"), figures, strict=True))


def _columns(name: str, estimate: Estimate | Rate) -> dict[str, float]:
    low, high = estimate.interval
    return {name: estimate.value, f"{name}_low": low, f"{name}_high": high}
