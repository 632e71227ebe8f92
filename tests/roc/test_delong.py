import numpy as np
import pytest

from rocpanel import InputError, roc

Y = [0, 0, 0, 0, 1, 1, 1, 1]
A = [1, 2, 3, 5, 3, 4, 6, 7]
B = [2, 1, 6, 4, 3, 5, 4, 7]


def obuchowski_covariance(y, a, b, groups):
    """The covariance of two AUCs, one cluster at a time from the table of all pairs."""
    M, N = np.sum(y == 1), np.sum(y == 0)
    clusters = np.unique(groups)
    d10, d01 = [], []
    for scores in (a, b):
        psi = (np.sign(scores[y == 1, None] - scores[y == 0]) + 1) / 2
        rows = [psi[groups[y == 1] == i] for i in clusters]
        columns = [psi[:, groups[y == 0] == i] for i in clusters]
        d10.append(np.array([r.sum() / N - r.shape[0] * psi.mean() for r in rows]))
        d01.append(np.array([c.sum() / M - c.shape[1] * psi.mean() for c in columns]))
    n10, n01, n = len(set(groups[y == 1])), len(set(groups[y == 0])), len(clusters)
    s10 = n10 / ((n10 - 1) * M) * d10[0] @ d10[1]
    s01 = n01 / ((n01 - 1) * N) * d01[0] @ d01[1]
    s11 = n / (n - 1) * (d10[0] @ d01[1] + d10[1] @ d01[0])
    return s10 / M + s01 / N + s11 / (M * N)


def test_the_worked_example():
    assert roc.delong_interval(Y, A).variance == pytest.approx(0.02278646, abs=1e-8)
    test = roc.delong_test(Y, A, B)
    assert test.p_value == pytest.approx(0.5126908, abs=1e-7)
    assert test.low < 0 < test.difference == 0.125 < test.high
    assert roc.delong_test(Y, B, A).z == -test.z


def test_perfect_separation_has_an_interval_with_width():
    result = roc.delong_interval([0] * 5 + [1] * 5, range(10))
    assert result.auc == result.high == 1
    assert 0.5 < result.low < 0.8


def test_the_wald_form_is_clipped():
    result = roc.delong_interval(Y, A, method="wald")
    assert result.low == pytest.approx(0.84375 - 1.959964 * 0.02278646**0.5)
    assert result.high == 1


def test_clustered_variances_match_the_literal_formula():
    rng = np.random.default_rng(0)
    y, groups = rng.integers(2, size=40), rng.integers(15, size=40)
    a, b = np.round(rng.normal(y + groups / 5, size=(2, 40)))
    aa, ab, bb = (obuchowski_covariance(y, *pair, groups) for pair in [(a, a), (a, b), (b, b)])
    assert roc.delong_interval(y, a, groups=groups).variance == pytest.approx(aa)
    assert roc.delong_test(y, a, b, groups=groups).variance == pytest.approx(aa + bb - 2 * ab)


@pytest.mark.parametrize("scores", [A, range(8)])
def test_copies_of_a_patient_add_no_certainty(scores):
    once = roc.delong_interval(Y, scores)
    y, copies = np.tile(Y, 3), np.tile(scores, 3)
    grouped = roc.delong_interval(y, copies, groups=list("abcdefgh") * 3)
    assert vars(grouped) == pytest.approx(vars(once))
    assert roc.delong_interval(y, copies).low > once.low


def test_the_variance_of_matched_pairs_is_that_of_repeated_studies():
    rng = np.random.default_rng(0)
    y, pairs = np.tile([0, 1], 40), np.repeat(np.arange(40), 2)
    studies = [
        roc.delong_interval(y, rng.normal(y + 2 * rng.normal(size=40)[pairs]), groups=pairs)
        for _ in range(1000)
    ]
    observed = np.var([study.auc for study in studies])
    assert np.mean([study.variance for study in studies]) == pytest.approx(observed, rel=0.15)


def test_comparisons_without_variance():
    assert roc.delong_test(Y, A, np.exp(A)).p_value == 1
    assert np.isnan(roc.delong_test(Y, Y, np.zeros(8)).p_value)


def test_unusable_requests_are_refused():
    with pytest.raises(InputError, match="2 samples in each class"):
        roc.delong_interval([0, 0, 1], [1, 2, 3])
    with pytest.raises(InputError, match="2 groups in each class"):
        roc.delong_interval(Y, A, groups=Y)
    with pytest.raises(InputError, match="level"):
        roc.delong_interval(Y, A, level=95)
    with pytest.raises(InputError, match="method"):
        roc.delong_interval(Y, A, method="logit")
