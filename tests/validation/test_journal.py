import sqlite3
from contextlib import closing

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from rocpanel import InputError, PanelClassifier
from rocpanel.validation.trials.job import Job
from tests.validation.studies import assert_identical, run, study


@pytest.fixture
def done(monkeypatch):
    """The trials that are run rather than read."""
    trials, run_trials = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job, new: trials.extend(new) or run_trials(job, new))
    return trials


@pytest.mark.parametrize("estimator", [PanelClassifier(), RidgeClassifier()])
def test_only_new_work_is_done(tmp_path, done, capsys, estimator):
    X, y = study()
    options = {"checkpoint": tmp_path / "work", "batches": np.arange(40) % 2}
    options["refit_shuffles"] = True
    run(X, y, estimator, n_splits=3, n_permutations=1, **options)
    done.clear()
    resumed = run(X.copy(), y, estimator, n_splits=5, n_permutations=2, progress=True, **options)
    assert len(done) == 2 + 2
    assert capsys.readouterr() == ("", "Resuming: 7 of 11 fits are done already.\n")
    fresh = run(X, y, estimator, n_splits=5, n_permutations=2, **options | {"checkpoint": None})
    assert_identical(resumed, fresh)


def test_finished_blocks_of_shuffles_are_not_done_again(tmp_path, done, monkeypatch):
    monkeypatch.setattr("rocpanel.validation.effort._LARGEST_BLOCK", 10)
    X, y = study()
    fewer = run(X, y, n_permutations=15, checkpoint=tmp_path / "work")
    done.clear()
    resumed = run(X, y, n_permutations=25, checkpoint=tmp_path / "work")
    assert {trial.permutation for trial in done} == {20, 25}
    assert_identical(resumed, run(X, y, n_permutations=25))
    np.testing.assert_allclose(resumed.permutation_means[:15], fewer.permutation_means, atol=1e-6)


def test_work_on_other_data_or_options_is_never_reused(tmp_path, done, monkeypatch):
    X, y = study()
    nudged = X.copy()
    nudged.iloc[-1, -1] += 1e-9
    same = {"X": X, "y": y, "n_splits": 2, "checkpoint": tmp_path / "work"}
    for change in (
        {},
        {"X": nudged},
        {"y": np.roll(y, 1)},
        {"case": 0},
        {"groups": np.arange(40) // 2},
        {"batches": np.arange(40) % 2},
        {"train_fraction": 0.7},
        {"random_state": 1},
        {"baselines": True},
        {"estimator": PanelClassifier(n_markers=10)},
        {"estimator": PanelClassifier(log=True)},
        {"estimator": PanelClassifier(specificity=0.9)},
        {"estimator": PanelClassifier(candidates=["m0", "m1"])},
        {"estimator": PanelClassifier(covariates="m19")},
        {"estimator": RidgeClassifier(1)},
        {"estimator": RidgeClassifier(2)},
        {"estimator": RidgeClassifier(2), "X": nudged},
    ):
        done.clear()
        run(**(same | change))
        assert len(done) == 2 + 2 * ("batches" in change), change
    done.clear()
    run(**same)
    assert not done
    monkeypatch.setattr("rocpanel.validation.execution.journal.__version__", "another")
    run(**same)
    assert len(done) == 2


def test_a_file_that_cannot_be_used_is_named_and_left_alone(tmp_path):
    table, damaged = tmp_path / "table.csv", tmp_path / "damaged"
    table.write_text("a,b\n1,2\n" * 50)
    run(*study(), n_splits=2, checkpoint=damaged)
    with closing(sqlite3.connect(damaged)) as database, database:
        database.execute("UPDATE finished SET outcomes = substr(outcomes, 1, 20)")
    for path in (table, damaged, tmp_path / "absent" / "work"):
        with pytest.raises(InputError, match=f"Cannot keep progress in .*{path.name}"):
            run(*study(), n_splits=2, checkpoint=path)
    assert table.read_text() == "a,b\n1,2\n" * 50


def test_an_estimator_that_cannot_be_told_apart_is_refused(tmp_path):
    pipeline = make_pipeline(FunctionTransformer(lambda X: X), RidgeClassifier())
    with pytest.raises(InputError, match="no lambda"):
        run(*study(), pipeline, checkpoint=tmp_path / "work")
