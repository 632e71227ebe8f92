import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError, PanelClassifier, PTIFSClassifier, TGDRClassifier
from tests.model.cohorts import counts, intensities, with_covariates


@pytest.fixture(scope="module", params=[PanelClassifier, TGDRClassifier, PTIFSClassifier])
def model(request):
    return request.param().fit(*intensities()).lock()


@pytest.fixture
def new():
    return intensities(seed=1)[0]


def test_reordered_or_extra_columns_give_the_same_scores(model, new):
    shuffled = new.iloc[:, ::-1].assign(note="text", broken=np.inf)
    pd.testing.assert_frame_equal(model.score(shuffled), model.score(new), check_exact=True)


def test_a_sample_scores_the_same_alone_or_among_a_hundred(model, new):
    together = model.score(new).set_index("sample")
    alone = pd.concat(model.score(new.iloc[[row]]) for row in range(20)).set_index("sample")
    pd.testing.assert_frame_equal(alone, together.iloc[:20], check_exact=True)


def test_every_way_of_predicting_agrees(model, new):
    table = model.score(new)
    assert list(table) == ["sample", "score", "call", "probability", "warning"]
    assert set(table["call"]) == {"0", "1"}
    np.testing.assert_array_equal(table["call"], model.predict(new))
    np.testing.assert_array_equal(table["probability"], model.predict_proba(new)[:, 1])
    np.testing.assert_array_equal(table["call"] == "1", table["probability"] > 0.5)
    np.testing.assert_array_equal(table["call"] == "1", model.decision_function(new) > 0)


def test_a_blank_marker_gets_the_training_centre_and_a_flag(model, new):
    marker, centre = model.markers[0], model.formula.transforms.unlog(model.formula.centres)[0]
    blank, filled = new.copy(), new.copy()
    blank.loc["s3", marker], filled.loc["s3", marker] = np.nan, centre
    table = model.score(blank).set_index("sample")
    np.testing.assert_allclose(table["score"], model.score(filled)["score"])
    assert table.pop("warning").loc[lambda notes: notes != ""].to_dict() == {
        "s3": f"missing, training centre used: {marker}"
    }


def test_an_outlier_is_flagged(model, new):
    new.loc["s3", model.markers[0]] = 1e12
    assert model.score(new)["warning"][3] == f"far outside the training range: {model.markers[0]}"


def test_a_marker_that_cannot_be_read_is_named(model, new):
    marker = model.markers[0]
    for table, message in (
        (new.drop(columns=marker), f"lacks columns: the panel uses '{marker}'"),
        (pd.concat([new, new[marker]], axis=1), f"More than one column is named '{marker}'"),
        (new.assign(**{marker: "high"}), f"Could not convert to numbers: '{marker}'"),
        (new.assign(**{marker: -np.inf}), f"'{marker}' is infinite or too large for sample 's0'"),
        (new.iloc[0], "a table of one row"),
    ):
        with pytest.raises(InputError, match=message):
            model.score(table)


def test_no_samples_give_no_rows(model, new):
    assert model.score(new.iloc[:0]).shape == (0, 5)


def test_counts_need_their_references_and_no_other_feature():
    model, new = PanelClassifier().fit(*counts()).lock(), counts(seed=1)[0]
    assert len(model.references) == 30
    scores = model.scores(new)
    np.testing.assert_array_equal(model.scores(new[model.columns].assign(extra=10**7)), scores)
    np.testing.assert_allclose(model.scores(new * 7), scores)
    with pytest.raises(InputError, match="overall level is measured on"):
        model.score(new[model.markers])
    new.iloc[0] = 0
    assert model.score(new)["call"][0] == ""


@pytest.mark.parametrize("method", [PanelClassifier, TGDRClassifier, PTIFSClassifier])
def test_covariate_levels_ignore_letter_case_and_new_ones_are_flagged(method):
    X, y = intensities()
    X = with_covariates(X, y)
    model = method(covariates=["age", "centre"]).fit(X, y).lock()
    assert sorted(model.covariates) == ["age", "centre"]
    table = model.score(X)
    assert set(table["warning"]) == {""}
    pd.testing.assert_frame_equal(
        model.score(X.assign(centre=X["centre"].str.upper() + " ")), table
    )
    X.loc[["s0", "s1"], "centre"] = ["York", ""]
    assert model.score(X)["warning"][:2].tolist() == [
        "level not seen in training: centre",
        "missing, training centre used: centre",
    ]


@pytest.mark.parametrize("order", [None, [0, 1, 2]])
def test_with_several_classes_the_probability_is_the_called_ones(order):
    X, y = intensities(n_classes=3)
    table = PanelClassifier(order=order).fit(X, y).lock().score(X)
    each = table.filter(like="probability_")
    np.testing.assert_allclose(each.sum(axis=1), 1)
    np.testing.assert_array_equal(table["probability"], each.max(axis=1))
    np.testing.assert_array_equal("probability_" + table["call"], each.idxmax(axis=1))
    assert ("score_0" in table) == (order is None)
