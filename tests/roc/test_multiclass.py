from collections import Counter
from itertools import product
from math import factorial, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from rocpanel import InputError, roc

class_scores = st.lists(st.sampled_from([-np.inf, 0, 1, 2, np.inf]), min_size=1, max_size=5)


def credit(chain):
    in_order = list(chain) == sorted(chain)
    return in_order / prod(factorial(run) for run in Counter(chain).values())


@given(st.lists(class_scores, min_size=2, max_size=5))
def test_vus_equals_brute_force(by_class):
    y = np.repeat(range(len(by_class)), [len(scores) for scores in by_class])
    expected = np.mean([credit(chain) for chain in product(*by_class)])
    assert roc.vus(y[::-1], np.concatenate(by_class)[::-1]) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 3, 4, 5])
def test_vus_of_constant_perfect_and_reversed_scores(n_classes):
    y = np.arange(20) % n_classes
    assert roc.vus(y, np.zeros(20)) == pytest.approx(1 / factorial(n_classes))
    assert roc.vus(y, y) == 1
    assert roc.vus(y, -y) == 0


def test_one_versus_rest_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 50, p=[0.6, 0.3, 0.1])
    scores = rng.dirichlet(np.ones(3), 50) * 0.8 + 0.2 * np.eye(3)[y]
    expected = roc_auc_score(y, scores, multi_class="ovr", average="weighted")
    assert roc.one_versus_rest_auc(y, scores) == pytest.approx(expected)


def test_an_absent_class_has_no_weight():
    assert roc.one_versus_rest_auc([0, 2], [[1, 0, 0], [0, 5, 1]]) == 1


def test_unusable_classes_are_refused():
    with pytest.raises(InputError, match="has no 0"):
        roc.vus([1, 2, 3], [1, 2, 3])
    with pytest.raises(InputError, match="number the classes"):
        roc.vus([0, 0.5, 1], [1, 2, 3])
    with pytest.raises(InputError, match="two classes"):
        roc.vus([0, 0], [1, 2])
    with pytest.raises(InputError, match="2 columns"):
        roc.one_versus_rest_auc([0, 1, 2], np.zeros((3, 2)))
