import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.fitting import Labels
from rocpanel.fitting.targets import as_study
from rocpanel.outcomes import outcome_of


def encode(y, case=None, order=None, groups=None, batches=None):
    X = pd.DataFrame(index=range(len(y)))
    study, values = as_study(X, np.array(y), case, order, groups=groups, batches=batches)
    labels = Labels.of(study)
    labels.require_comparable_batches()
    return values, labels


@pytest.mark.parametrize(
    ("y", "options", "names", "codes"),
    [
        ([1, 0, 1], {}, ("0", "1"), [1, 0, 1]),
        ([1, -1], {}, ("-1", "1"), [1, 0]),
        ([True, False], {}, ("False", "True"), [1, 0]),
        ([1, 0], {"case": 0}, ("1", "0"), [0, 1]),
        (["case", "control"], {"case": "case"}, ("control", "case"), [1, 0]),
        (["b", "c", "a"], {}, ("a", "b", "c"), [1, 2, 0]),
        (["a", "b", "c"], {"order": ["b", "c", "a"]}, ("b", "c", "a"), [2, 0, 1]),
    ],
)
def test_codes_rise_with_disease(y, options, names, codes):
    classes, labels = encode(y, **options)
    classes.require_case("this")
    assert (labels.outcome.classes, labels.y.tolist()) == (names, codes)
    assert (labels.outcome.kind == "ordered") == ("order" in options)


@pytest.mark.parametrize("y", [["case", "control"], [1, 2], ["0", "1"]])
def test_the_case_is_never_guessed(y):
    with pytest.raises(InputError, match=r"Saving needs to know which .* case="):
        encode(y)[0].require_case("Saving")


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 1], {}, "only one class"),
        ([0, 1, np.nan], {}, "1 labels are missing"),
        (range(51), {}, "51 classes; the limit is 50"),
        (["a", "b"], {"case": "c"}, "case='c' is not among the labels, which are 'a', 'b'"),
        (["a", "b", "c"], {"case": "c"}, "case= is for two classes"),
        (["a", "b", "c"], {"order": ["a", "b", "b"]}, "order must list each class once"),
        (["a", "b"], {"case": "a", "order": ["a", "b"]}, "not both"),
        ([0, 1], {"groups": ["p", None]}, "1 groups are missing"),
        ([0, 1], {"batches": [1]}, "batches must have one value for each of the 2"),
        ([0, 1], {"batches": [1, 2]}, "No batch holds 2 classes"),
        ([0, 1, 2], {"order": [0, 1, 2], "batches": [1, 1, 2]}, "No batch holds 3 classes"),
        ([0, 1] * 1001, {"batches": np.arange(2002) // 2}, "1001 batches; the limit is 1000"),
    ],
)
def test_bad_labels_are_named(y, options, message):
    with pytest.raises(InputError, match=message):
        encode(y, **options)


@pytest.mark.parametrize(
    ("y", "classes", "positions"),
    [
        (["case", "control"], ("control", "case"), [1, 0]),
        (pd.Categorical(["CASE ", "Control"]), ("control", "case"), [1, 0]),
        (["a", "A"], ("A", "a"), [1, 0]),
        ([1, 0], ("control", "case"), [1, 0]),
        ([1.0, 0.0], ("1", "0"), [0, 1]),
        ([1, 0], ("True", "False"), [0, 1]),
        ([2, 1], ("1.0", "2.0"), [1, 0]),
        ([1, 0], ("1", "2"), [1, 0]),
    ],
)
def test_a_new_cohorts_labels_go_by_name_before_position(y, classes, positions):
    assert outcome_of(classes).encode(y, 2).tolist() == positions


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["case", "QC"], "'QC' are not among the model's classes"),
        (["case", None], "are not among"),
        ([1, np.nan], "'nan' are not among"),
        (["case", "case"], "no 'control'"),
        (["case"], "one label for each of the 2"),
    ],
)
def test_a_new_cohorts_bad_labels_are_named(y, message):
    with pytest.raises(InputError, match=message):
        outcome_of(("control", "case")).encode(y, 2)
