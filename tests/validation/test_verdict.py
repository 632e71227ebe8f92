from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.validation.studies import run, study


@pytest.fixture(scope="module")
def verdict():
    """The verdict of a good result, once some of its figures are changed."""
    good = run(*study(shift=2))

    def changed(low, p, n_permutations=200, **fields):
        shuffles = np.zeros(n_permutations)
        fields |= {"auc_interval": (low, 0.99), "p_value": p, "permutation_means": shuffles}
        return replace(good, **fields).verdict

    return changed


def results(verdict):
    return {check.name: check.result for check in verdict.checks}


@pytest.mark.parametrize(
    ("low", "p", "n_permutations", "level", "checks"),
    [
        (0.6, 0.05, 19, "evidence", ("passed", "passed")),
        (0.6, 0.051, 200, "no_evidence", ("passed", "failed")),
        (0.5, 0.005, 200, "no_evidence", ("failed", "passed")),
        (0.6, None, 0, "untested", ("passed", "not_tested")),
        (0.6, 1 / 19, 18, "untested", ("passed", "not_tested")),
        (0.4, None, 0, "no_evidence", ("failed", "not_tested")),
    ],
)
def test_evidence_needs_both_the_test_and_the_interval(
    verdict, low, p, n_permutations, level, checks
):
    found = verdict(low, p, n_permutations)
    assert (found.level, (results(found)["chance"], results(found)["permutation"])) == (
        level,
        checks,
    )


def test_the_low_end_decides_how_well(verdict):
    assert verdict(0.81, 0.01).headline == "The panel separates 1 from 0 well in held-out samples."
    assert "better than chance" in verdict(0.79, 0.01).headline


def test_the_headline_has_every_caveat(verdict):
    columns = ["auc", "difference", "low", "high", "auc_low"]
    rows = {"One": (0.9, -0.1, -0.2, -0.01, 0.8), "Two": (0.95, -0.15, -0.4, 0.1, 0.6)}
    baselines = pd.DataFrame.from_dict(rows, "index", columns=columns)
    found = verdict(0.7, 0.01, baselines=baselines, sensitivity=0.04)
    assert found.headline.endswith(
        "but the one does better and the sensitivity at its cut-off is only 4%."
    )
    assert results(verdict(0.7, 0.01, baselines=baselines[1:]))["baselines"] == "passed"


def test_the_weakest_finding_gives_the_level(verdict):
    assert verdict(0.7, 0.01, doubts=("Drift.",)).level == "conditional"
    assert verdict(0.4, 0.01, doubts=("Drift.",)).level == "no_evidence"


def test_no_evidence_comes_with_the_figure_that_would_have_been_some():
    small, large = (run(*study((n, n), shift=0)) for n in (15, 150))
    assert 0.5 < large.detectable_auc < 0.6 < small.detectable_auc < 0.85
    assert f"only one above {small.detectable_auc:.2f}" in small.verdict.details[0]
    found = [run(*study(shift=0.9, seed=seed)) for seed in range(8)]
    clear = [result.auc_interval[0] > 0.5 for result in found]
    assert 0 < sum(clear) < 8
    assert clear == [result.auc > result.detectable_auc for result in found]
