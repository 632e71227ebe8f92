import warnings

import numpy as np
import pandas as pd
import pytest

from benchmarks.cohorts import load_task
from rocpanel import PanelClassifier, PanelWarning
from tests.model.cohorts import counts, intensities


def warns(model, table):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.scores(table)
    return any("training scale" in str(warning.message) for warning in caught)


def share_of_single_samples(model, table):
    table = table[model.columns]
    return np.mean([warns(model, table.iloc[[row]]) for row in range(min(len(table), 20))])


@pytest.mark.parametrize("log", [np.log2, np.log10, np.log1p])
@pytest.mark.parametrize("rows", [slice(None), slice(1)])
def test_a_log_on_one_side_only_is_loud(log, rows):
    (X, y), new = intensities(), intensities(seed=1)[0].iloc[rows]
    for training, given, message in (
        (X, log(new), "These values look logged"),
        (log(X), new, "The training values look logged"),
    ):
        model = PanelClassifier(n_markers=3).fit(training, y).lock()
        with pytest.warns(PanelWarning, match=message):
            flags = model.score(given)["warning"]
        assert flags.str.startswith("values are not on the training scale").all()


def test_other_units_are_loud():
    X, y = intensities()
    for training, given in ((X, X * 1e6), (np.log(X) - 7, np.log(X) - 20)):
        with pytest.warns(PanelWarning, match="units differ"):
            PanelClassifier().fit(training, y).predict(given)


def test_logged_counts_are_loud_but_shares_of_the_library_are_fine():
    model, new = PanelClassifier().fit(*counts()).lock(), counts(seed=1)[0]
    shares = new.div(new.sum(axis=1), axis=0)
    assert warns(model, np.log2(1 + new))
    assert share_of_single_samples(model, np.log2(1 + 1e6 * shares)) == 1
    assert not any(warns(model, shares * total) for total in (1, 100, 1e6))


@pytest.mark.parametrize("level", [0.5, 3, 1000])
@pytest.mark.parametrize("n_markers", [1, 5])
def test_a_cohort_of_one_class_is_quiet(level, n_markers):
    (X, y), (new, truth) = intensities(level=level), intensities(seed=1, level=level)
    X["g0"], new["g0"] = X["g0"] * (1 + 5 * y), new["g0"] * (1 + 5 * truth)
    model = PanelClassifier(n_markers=n_markers).fit(X, y).lock()
    assert not warns(model, new[truth == 0])
    assert not warns(model, new[truth == 1])


@pytest.mark.parametrize("n_markers", [1, 3])
def test_single_small_values_do_not_pass_for_logs(n_markers):
    X = pd.DataFrame(np.random.default_rng(0).uniform(0, 3, (40, 3))).add_prefix("g")
    model = PanelClassifier(n_markers=n_markers).fit(X, X["g0"] > 1).lock()
    assert not warns(model, X.iloc[:1] * 0 + 0.1)
    assert share_of_single_samples(model, X) == 0


@pytest.mark.parametrize("name", ["colon", "estrogen", "cachexia", "gastric", "cervical"])
def test_on_real_cohorts(public_data, name):
    task = load_task(name)
    ((train, test),) = task.splits(1, 0)
    logged = pd.DataFrame(task.expert_values(), task.X.index, task.X.columns)
    for honest, other in ((task.X, logged), (logged, task.X)):
        model = PanelClassifier(n_markers=5).fit(honest.iloc[train], task.y[train]).lock()
        for rows in (test, test[task.y[test] == 0], test[task.y[test] == 1]):
            assert not warns(model, honest.iloc[rows])
            assert warns(model, other.iloc[rows])
        assert share_of_single_samples(model, honest.iloc[test]) <= 0.05
        assert share_of_single_samples(model, other.iloc[test]) >= 0.5
