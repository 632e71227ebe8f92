import numpy as np
import pytest

from rocpanel import InputError

FIRST = "sample,label,A,B\na_pos,1,1,2\nb_pos,0,3,4\nc_pos,0,5,<6\n"
COUNTS = "Geneid,Chr,Start,End,Strand,Length,c_neg,x,a_neg,b_neg\nB,1,1,9,+,9,30,9,10,0\n"
QC = """\
sample,label,steady,unsteady,rare
QC,QC,100,100,
a,1,1,5,1
QC,QC,110,200,7
b,0,900,5,2
QC,qc,90,300,
"""


def test_joined_files_keep_their_own_features_and_facts(read, save):
    study = read(FIRST, label="label", join=save(COUNTS, "counts.csv"))
    assert study.X.to_dict("list") == {"A": [1, 3, 5], "B [1]": [2, 4, 6], "B [2]": [10, 0, 30]}
    assert study.schema.blocks == (2, 1)
    assert study.censoring.tolist() == [[0, 0, 0], [0, 0, 0], [0, -1, 0]]
    assert study.preprocessing == {"counts": ("auto", True)}
    assert "in counts.csv but not in table.csv: 'x'" in study.warnings[0]
    assert study.with_covariates(["A"]).schema.blocks == (1, 1)


def test_only_its_own_file_takes_zero_for_missing(read, save):
    proteins = "Protein IDs,Intensity a,Intensity b\nP1,0,7\n"
    study = read("sample,A\na,0\nb,1\n", join=[save(proteins, "proteins.csv")])
    np.testing.assert_array_equal(study.X, [[0, np.nan], [1, 7]])
    assert study.censoring.tolist() == [[0, -1], [0, 0]]
    assert "zero_is_missing" not in study.preprocessing


def test_a_joined_files_copy_of_the_label_is_no_feature(read, save):
    other = save("id,Label,C\nb_pos,0,8\na_pos,1,7\n", "other.csv")
    study = read(FIRST, label="label", join=other)
    assert study.X.to_dict("list") == {"A": [1, 3], "B": [2, 4], "C": [7, 8]}
    assert "not in other.csv: 'c_pos'" in study.warnings[0]


def test_a_model_finds_its_numbered_id_where_the_other_file_lacks_it(read, save):
    first = "sample,A\na_pos,1\n"
    assert list(read(first, markers="B [2]", join=save(COUNTS, "counts.csv")).X) == ["A", "B [2]"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("gene,x,y\nG,1,2\n", "No sample of table.csv"),
        ("sample,C\na_pos,1\na_pos,2\nb_pos,3\nc_pos,4\n", "repeated sample ids: 'a_pos'"),
        ("sample,sex\na_pos,F\nb_pos,M\n", "give it as --samples"),
    ],
)
def test_a_file_that_cannot_be_joined_says_why(read, save, other, message):
    with pytest.raises(InputError, match=message):
        read(FIRST, label="label", join=save(other, "other.csv"))


def test_features_that_vary_in_qc_injections_are_dropped(read):
    study = read(QC, label="label", qc="QC")
    assert study.X.to_dict("index") == {
        "a": {"steady": 1, "rare": 1},
        "b": {"steady": 900, "rare": 2},
    }
    assert study.quality_controls["steady"].tolist() == [100, 110, 90]
    assert list(study.quality_controls) == list(study.X)
    assert study.exclusions[-1].names == ("unsteady",)


def test_logged_values_are_judged_before_their_log(read):
    rows = "".join(f"q{i},QC,{i / 10},{i}\n" for i in (-1, 0, 1))
    text = "sample,label,steady,unsteady\na,1,1,1\nb,0,2,2\n" + rows
    assert list(read(text, label="label", qc="QC").X) == ["steady"]


def test_scoring_drops_the_injections_and_no_feature(read):
    assert read(QC, qc="QC", markers="unsteady").X["unsteady"].to_dict() == {"a": 5, "b": 5}


def test_too_few_injections_are_refused(read):
    with pytest.raises(InputError, match="at least 3 injections labelled 'pool'"):
        read(QC, label="label", qc="pool")
