"""Agreement with R's pROC 1.18.0, on a small invented table with ties.

The expected values are from `roc(y, scores, direction = "<")`, with `var`, `ci.auc` and `roc.test`
by DeLong's method, `auc(partial.auc = c(1, 0.8))` and `coords("best")`.
"""

import numpy as np
import pytest

from rocpanel import roc

Y = np.repeat([0, 1], [17, 13])
CONTROLS_THEN_CASES = {
    "rounded": "0.2 -0.5 0.9 0.6 1.6 0.7 -1.3 -0.2 1.9 1.8 0.6 0 0.4 0 0 0.2 1.2 "
    "1.1 1 0.8 2.6 1.3 2.4 2.4 1.7 0.8 2.4 2 0.2 2.3",
    "grade": "2 3 2 1 3 2 2 3 2 2 4 2 4 1 1 1 2 3 4 2 3 3 4 4 5 3 3 4 3 5",
    "reversed": "0.34 2.9 0.27 7.88 1.14 0.79 0.67 2.43 1.69 0.84 1.17 0.62 0.38 1.2 2.06 0.69 "
    "1.27 0.38 0.33 0.7 2.68 0.6 0.42 0.17 0.26 0.2 0.32 0.24 1.07 0.61",
}
SCORES = {name: np.array(text.split(), float) for name, text in CONTROLS_THEN_CASES.items()}


def close(expected):
    return pytest.approx(expected, abs=1e-11, rel=0)


@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        ("rounded", [0.850678733032, 0.004826247415, 0.714517686093, 0.986839779971]),
        ("grade", [0.846153846154, 0.004675887062, 0.712130610858, 0.980177081450]),
        ("reversed", [0.192307692308, 0.007258246146, 0.025327892095, 0.359287492520]),
    ],
)
def test_the_auc_its_variance_and_its_interval(marker, expected):
    found = roc.delong_interval(Y, SCORES[marker], method="wald")
    assert [found.auc, found.variance, found.low, found.high] == close(expected)


@pytest.mark.parametrize(
    ("marker", "plain", "standardised"),
    [
        ("rounded", 0.100452488688, 0.723479135244),
        ("grade", 0.083076923077, 0.675213675214),
        ("reversed", 0.006334841629, 0.462041226747),
    ],
)
def test_the_partial_auc(marker, plain, standardised):
    assert roc.partial_auc(Y, SCORES[marker], 0.8) == close(plain)
    assert roc.partial_auc(Y, SCORES[marker], 0.8, mcclish=True) == close(standardised)


@pytest.mark.parametrize(("marker", "cutoff"), [("rounded", 0.75), ("grade", 2.5)])
def test_youdens_cut_off(marker, cutoff):
    point = roc.youden_cutoff(Y, SCORES[marker])
    expected = [cutoff, 0.923076923077, 0.705882352941]
    assert [point.cutoff, point.sensitivity, point.specificity] == close(expected)


def test_the_paired_test():
    test = roc.delong_test(Y, SCORES["grade"], SCORES["reversed"])
    assert [test.z, test.low, test.high] == close([5.457770778060, 0.419040595848, 0.888651711844])
    assert test.p_value == pytest.approx(4.82149533244e-08)
