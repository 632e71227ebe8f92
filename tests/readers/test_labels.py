import numpy as np
import pytest

from rocpanel import InputError


def table(*labels):
    return "sample,A,dx\n" + "".join(f"s{i},{i}.5,{label}\n" for i, label in enumerate(labels))


STAGES = table("mild", "none", "severe", "QC", "", "mild")
CLINIC = """\
sample,label,patient,site,visit,age,sex,A
s1,1,p1,North,1,61,F,1.5
s2,1,P1,north,2,,f,2.5
s3,0,p2,South,1,48.5,,3.5
s4,0,p3,South,1,50,M,4.5
"""


def test_spellings_of_a_class_are_merged_and_reported(read):
    study = read(table("Case", "case ", "CASE", "control"), label="dx", case="case")
    assert study.y.tolist() == [1, 1, 1, 0]
    assert "Merged spellings of one value in 'dx': 'CASE', 'Case', 'case'." in study.notes


@pytest.mark.parametrize("labels", [("1", "0"), ("1.0", "0.0"), ("TRUE", "false")])
def test_zero_and_one_need_no_case(read, labels):
    study = read(table(*labels), label="dx")
    assert study.y.tolist() == [1, 0]
    assert list(study.X) == ["A"]
    assert read(table("1", "0"), label="dx", case=0).y.tolist() == [0, 1]


@pytest.mark.parametrize("labels", [("case", "control"), ("1", "2"), ("yes", "no")])
def test_other_labels_are_never_guessed(read, labels):
    with pytest.raises(InputError, match="Say which is the diseased class with --case"):
        read(table(*labels), label="dx")
    assert read(table(*labels), label="dx", control=labels[1]).y.tolist() == [1, 0]


def test_classes_are_pooled_and_the_rest_are_accounted_for(read):
    study = read(STAGES, label="dx", case=["mild", "severe"], control="none")
    assert study.classes == ("none", "mild+severe")
    assert study.y.to_dict() == {"s0": 1, "s1": 0, "s2": 1, "s5": 1}
    assert {left.reason: left.names for left in study.exclusions} == {
        "no label": ("s4",),
        "class 'QC' was not asked for": ("s3",),
    }


def test_several_classes_are_sorted_or_in_the_given_order(read):
    assert read(STAGES, label="dx", multiclass=True).classes == ("QC", "mild", "none", "severe")
    study = read(STAGES, label="dx", order=["none", "mild", "severe"])
    assert study.outcome.kind == "ordered"
    assert study.y.tolist() == [1, 0, 2, 1]


def test_na_is_no_label_unless_it_is_asked_for(read):
    assert len(read(table("a", "b", "NA"), label="dx", case="a").y) == 2
    assert read(table("a", "NA"), label="dx", case="a", control="NA").classes == ("NA", "a")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"case": "severe"}, "more than two classes, give both --case and --control"),
        ({"case": "sever", "control": "none"}, r"No sample is 'sever'.*'mild' \(2\)"),
        ({"case": "mild", "control": "MILD"}, "more than one class"),
        ({"case": "mild", "multiclass": True}, "not both"),
        ({"case": "mild", "where": "dx=mild"}, "Two classes are needed"),
        ({"multiclass": True, "where": "dx"}, "COLUMN=VALUE"),
        ({"multiclass": True, "where": "dx=gone"}, "No row of table.csv meets"),
        ({"multiclass": True, "covariates": "DX"}, "is the label"),
        ({"multiclass": True, "group": "who"}, "no column 'who' for --group"),
        ({"multiclass": True, "exclude": "*"}, "no columns of numbers"),
        ({"multiclass": True, "layer": "counts"}, "no layers"),
    ],
)
def test_options_that_do_not_fit_the_file_are_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(STAGES, label="dx", **options)


def test_design_columns_are_never_features(read):
    study = read(
        CLINIC,
        label="label",
        group="patient",
        batch="site",
        covariates=["age", "sex"],
        exclude="v*",
    )
    assert list(study.X) == ["A", "age", "sex"]
    assert study.covariates == ("age", "sex")
    np.testing.assert_array_equal(study.X["age"], [61, np.nan, 48.5, 50])
    assert study.X["sex"].fillna("gap").tolist() == ["F", "F", "gap", "M"]
    assert study.groups.factorize()[0].tolist() == [0, 0, 1, 2]
    assert study.batches.factorize()[0].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    "where",
    [["visit=1", "patient=p1", "patient = p3"], {"visit": 1, "patient": ["p1", "p3"]}],
)
def test_where_takes_any_value_of_every_column(read, where):
    study = read(CLINIC, label="label", where=where)
    assert list(study.X.index) == ["s1", "s4"]
    assert "visit" not in study.X


def test_a_blank_group_is_refused(read):
    with pytest.raises(InputError, match="given as --group, is blank for 's3'"):
        read(CLINIC.replace("p2", ""), label="label", group="patient")


def test_a_slip_does_not_turn_a_numeric_covariate_into_categories(read):
    with pytest.raises(InputError, match="sample 's1' has '6l'"):
        read(CLINIC.replace("61", "6l"), label="label", covariates="age")
