"""Tables about the samples: how each fared while it was held out, and who the participants were."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rocpanel.readers.samples.columns import levels_in, numbers_in
from rocpanel.study import Study
from rocpanel.validation import ValidationResult

# A sample is flagged where it was called wrongly this often, in at least this many splits.
_NEARLY_ALWAYS, _FEWEST_TESTS = 0.9, 5
_MOST_LEVELS = 12
_MOST_NUMBERED_LEVELS = 5
_MOST_COLUMNS = 30


def held_out_by_sample(study: Study, result: ValidationResult) -> pd.DataFrame:
    """A row a sample, with its commonest call and its means over the splits that tested it."""
    tested, outcome, y = result.predictions.pooled, result.outcome, result.labels.y
    classes, truth = np.array(outcome.call_names, dtype=object), outcome.label_columns(y)
    calls = np.zeros((len(study.X), len(classes)), dtype=int)
    np.add.at(calls, (tested.rows, tested.calls), 1)
    n_tested, rows = calls.sum(axis=1), np.arange(len(calls))
    misses = pd.Series(outcome.wrong_calls(y[tested.rows], tested.calls))
    wrong = misses.groupby(tested.rows).mean().reindex(rows)
    means = (
        result.held_out.drop(columns=["split", "sample", "call", *truth])
        .groupby(tested.rows)
        .mean()
    )
    table = pd.DataFrame(
        {
            **truth,
            "call": np.where(n_tested, classes[calls.argmax(axis=1)], ""),
            **means.reindex(rows),
            "n_tested": n_tested,
        }
    )
    if wrong.notna().any():  # a risk group is neither right nor wrong
        assert tested.probabilities is not None
        # With every class as likely beforehand, so that the rarest is not likeliest to look wrong.
        odds = tested.probabilities / _class_shares(study, result)
        own = pd.Series(odds[np.arange(len(odds)), study.strata[tested.rows]] / odds.sum(axis=1))
        table["probability_of_label"], table["wrong_share"] = own.groupby(tested.rows).mean(), wrong
        table["nearly_always_wrong"] = (wrong >= _NEARLY_ALWAYS) & (n_tested >= _FEWEST_TESTS)
    return table.set_axis(study.X.index.rename("sample"))


def _class_shares(study: Study, result: ValidationResult) -> np.ndarray:
    """Those at which the probabilities hold."""
    if result.prevalence is not None:
        return np.array([1 - result.prevalence, result.prevalence])
    return np.bincount(study.strata) / len(study.X)


def participants(study: Study) -> pd.DataFrame:
    """The descriptive columns by class: a median with its quartiles, or a count with its share.

    The columns are `characteristic`, and then the position of each class.
    """
    given = [getattr(study.y, "name", None), *(f.column for f in study.design.factors.values())]
    columns = [study.X[name] for name in study.covariates]
    columns += [column for name, column in study.metadata.items() if name not in given]
    rows = [row for column in columns[:_MOST_COLUMNS] for row in _describe(column, study.strata)]
    return pd.DataFrame(rows, columns=["characteristic", *range(len(study.classes))])


def _describe(column: pd.Series, strata: np.ndarray) -> Iterator[list[str]]:
    numbers = numbers_in(column)
    if numbers is not None and pd.Series(numbers).nunique() > _MOST_NUMBERED_LEVELS:
        blank = np.isnan(numbers)
        quartiles = pd.Series(numbers).groupby(strata).quantile([0.5, 0.25, 0.75]).unstack()
        quartiles = quartiles.reindex(range(strata.max() + 1))
        cells = (
            "" if np.isnan(q[0]) else "{:.4g} ({:.4g} to {:.4g})".format(*q)
            for q in quartiles.to_numpy()
        )
        yield [str(column.name), *cells]
    elif 0 < len((levels := levels_in(column)).categories) <= min(_MOST_LEVELS, len(column) / 2):
        blank = levels.codes < 0
        for level in levels.categories:
            yield [f"{column.name}: {level}", *_counts(levels == level, strata)]
    else:
        return
    if blank.any():
        yield [f"{column.name}, no value", *_counts(blank, strata)]


def _counts(members: np.ndarray, strata: np.ndarray) -> list[str]:
    counts, sizes = np.bincount(strata, members), np.bincount(strata).clip(1)
    return [f"{count:,.0f} ({count / size:.0%})" for count, size in zip(counts, sizes, strict=True)]
