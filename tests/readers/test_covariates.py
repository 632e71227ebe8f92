import numpy as np
import pytest

from rocpanel import InputError
from rocpanel.study import Schema


def table(*cells):
    rows = (f"s{i},{i % 2},{i}.5,{cell}\n" for i, cell in enumerate(cells))
    return "sample,label,A,c\n" + "".join(rows)


@pytest.mark.parametrize(
    "levels", [("+", "-"), ("<65", ">=65"), ("1", "2b"), ("none", "-"), ("ND", "pos")]
)
def test_signs_and_ranges_are_categories(read, levels):
    study = read(table(*levels, *levels, "NA"), label="label", covariates="c")
    assert study.schema.covariates == {"c": "category"}
    assert study.X["c"].fillna("gap").tolist() == [*levels, *levels, "gap"]


def test_a_column_of_ranges_is_never_a_marker(read):
    assert list(read(table("<65", ">=65", "<65"), label="label").X) == ["A"]


def test_a_numeric_covariate_has_its_limits(read):
    study = read(table("3", "<0.5", ">1000", "<LOD", "-"), label="label", covariates="c")
    assert study.schema.covariates == {"c": "number"}
    np.testing.assert_array_equal(study.X["c"], [3, 0.5, 1000, np.nan, np.nan])


def test_a_models_schema_says_the_type(read):
    assert read(table("1", "3"), covariates="c").X["c"].tolist() == [1, 3]
    assert read(table("1", "3"), schema=Schema({"c": "category"})).X["c"].tolist() == ["1", "3"]
    assert read(table("<5", ">9"), schema=Schema({"c": "number"})).X["c"].tolist() == [5, 9]
    with pytest.raises(InputError, match="is numbers, but sample 's1' has '2b'"):
        read(table("1", "2b"), schema=Schema({"c": "number"}))


@pytest.mark.parametrize(("cell", "state"), [("F", "always 'F'"), ("4", "always"), ("", "empty")])
def test_a_covariate_must_vary_in_training_only(read, cell, state):
    with pytest.raises(InputError, match=f"the covariate 'c' is {state}"):
        read(table(cell, cell), label="label", covariates="c")
    study = read(table(cell, cell), label="label", schema=Schema({"c": "category"}))
    assert study.X["c"].fillna("").tolist() == [cell, cell]


def test_a_dash_is_a_class(read):
    study = read(table("-", "+", "++"), label="c", order=["-", "+", "++"], exclude="label")
    assert study.y.tolist() == [0, 1, 2]
    assert read(table("-", "+"), label="c", case="+").classes == ("-", "+")


@pytest.mark.parametrize("name", ["-", "NA"])
def test_a_batch_may_have_any_name(read, name):
    study = read(table(name, "EU", name), label="label", batch="c")
    assert study.batches.tolist() == [name, "EU", name]
    assert any("name of a batch" in warning for warning in study.warnings) == (name == "NA")


def test_na_is_not_one_patient(read):
    with pytest.raises(InputError, match=r"is blank \('NA' means no value\) for 's0', 's2'"):
        read(table("NA", "p1", "NA"), label="label", group="c")
