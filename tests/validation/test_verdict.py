import pandas as pd
import pytest

from rocpanel.outcomes import outcome_of
from rocpanel.validation.results.verdict import judge


def verdict(low, p, n_permutations=200, baselines=None):
    table = pd.DataFrame.from_dict(baselines or {}, "index", columns=["difference", "low", "high"])
    return judge(outcome_of(("well", "ill")), (low, 0.99), p, n_permutations, table, False)


@pytest.mark.parametrize(
    ("low", "p", "n_permutations", "level"),
    [
        (0.6, 0.05, 19, "evidence"),
        (0.6, 0.051, 200, "no_evidence"),
        (0.5, 0.005, 200, "no_evidence"),
        (0.6, None, 0, "untested"),
        (0.6, 1 / 19, 18, "untested"),
        (0.4, None, 0, "no_evidence"),
    ],
)
def test_evidence_needs_both_the_test_and_the_interval(low, p, n_permutations, level):
    assert verdict(low, p, n_permutations).level == level


def test_the_low_end_decides_how_well():
    assert "separates ill from well well" in verdict(0.81, 0.01).headline
    assert "better than chance" in verdict(0.79, 0.01).headline


def test_baselines_are_named_unless_the_panel_is_ahead():
    baselines = {"One": (-0.1, -0.2, -0.01), "Two": (0, -0.1, 0.1), "Three": (0.05, -0.1, 0.2)}
    text = " ".join(verdict(0.7, 0.01, baselines=baselines).details)
    assert "beaten by the one" in text
    assert "no better than the two" in text
    assert "three" not in text
