import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.readers import read_study

VALUES = [[1.5, 3.5], [2.5, 4.5]]
SHEET = "sample,label\ns2,0\ns1,1\n"


def table(header, first, second, after=("", "", "")):
    return f"{header},s1,s2{after[0]}\n{first},1.5,2.5{after[1]}\n{second},3.5,4.5{after[2]}\n"


TABLES = [
    (table("Protein Group,SubGroup,Protein ID,Gene Names", "1,a,P1,A", "2,a,P2,B"), ["P1", "P2"]),
    (table(",gene_id,Length", "0,P1,900", "1,P2,800"), ["P1", "P2"]),
    (table("Chr,Start,Symbol", "chr1,5,P1", "chr1,9,P2"), ["P1", "P2"]),
    (table("gene", "P1", "P2", (",logFC,adj.P.Val", ",1,0.1", ",2,0.2")), ["P1", "P2"]),
    (table("feature,m/z,RT", "M0,101.1,1.2", "M1,202.2,3.4"), ["M0", "M1"]),
    (table("No.,m/z,RT (s)", "1,101.1,60", "2,202.2,90"), ["101.10000@1.000", "202.20000@1.500"]),
    (table("Peak,mz,rt", "F_1,101.1,1", "F_2,202.2,2"), ["101.10000@1.000", "202.20000@2.000"]),
    (table("Protein Group,Protein ID", "1.0,P1", "2.0,P2"), ["P1", "P2"]),
    ("s1,s2,Protein ID,Length\n1.5,2.5,P1,900\n3.5,4.5,P2,800\n", ["P1", "P2"]),
    (table("No.,m/z,RT", "1,1,1", "2,2,2") + "Total,3,3,5,7\n", ["1.00000@1.000", "2.00000@2.000"]),
    (table("gene_id,No.", "P1,1", "P2,2"), ["P1", "P2"]),
    (table("", "7157", "6205"), ["7157", "6205"]),
    (table("gene_id,symbol", "P1,A", ",B"), ["P1", "B"]),
    (table("symbol,entrez", "A,7157", "A,6205"), ["7157", "6205"]),
]


@pytest.mark.parametrize("sheet", [None, SHEET])
@pytest.mark.parametrize("saved", ["as it is", "with semicolons", "under a title", "as a workbook"])
@pytest.mark.parametrize(("text", "ids"), TABLES)
def test_annotation_is_no_sample_and_a_row_number_is_no_id(read, tmp_path, text, ids, saved, sheet):
    if saved == "with semicolons":
        header, body = text.replace(",", ";").split("\n", 1)
        text = header + "\r\n" + body.replace(".", ",")
    elif saved == "under a title":
        text = "Results of the pilot\n\n" + text
    elif saved == "as a workbook":
        rows = pd.DataFrame(line.split(",") for line in text.splitlines())
        rows.map(_stored).to_excel(tmp_path / "book.xlsx", header=False, index=False)
        text = (tmp_path / "book.xlsx").read_bytes()
    study = read(text, sheet)
    assert (list(study.X.index), list(study.X)) == (["s1", "s2"], ids)
    assert study.X.to_numpy().tolist() == VALUES
    assert not study.warnings


def _stored(cell):
    return float(cell) if cell.replace(".", "").isdecimal() else cell


def test_numbers_before_the_text_of_the_annotation_are_part_of_it(read):
    study = read("gene,gc,kind,s1,s2,s3\nA,0.4,coding,1,2,3\nB,0.5,coding,4,5,6\n")
    assert list(study.X.index) == ["s1", "s2", "s3"]
    study = read("gene,s1,s2,s3,s4\nA,1,failed,2,3\nB,4,failed,5,6\n")
    assert list(study.X.index) == ["s1", "s3", "s4"]


def test_a_sheet_may_list_a_sample_that_is_named_like_annotation(read):
    assert list(read("gene,RT,s2\nA,1,2\n", "id,label\nRT,1\ns2,0\n").X.index) == ["RT", "s2"]


def test_peaks_in_columns_have_no_sample_called_mz(read):
    study = read("sample,M0,M1\nm/z,101.1,202.2\nRT,1.2,3.4\ns1,1.5,3.5\ns2,2.5,4.5\n")
    assert study.X.to_numpy().tolist() == VALUES


def test_a_row_of_labels_is_found_beside_the_annotation(read):
    text = "row ID,m/z,RT,s1,s2\nlabel,,,1,0\n1,101.1,1,1.5,2.5\n2,202.2,2,3.5,4.5\n"
    study = read(text, label="label")
    assert (study.X.to_numpy().tolist(), study.y.tolist()) == (VALUES, [1, 0])


def test_xenas_corner_does_not_turn_the_table_round(read):
    study = read("sample\tTCGA-01\tTCGA-02\nTP53\t1.5\t2.5\nEGFR\t3.5\t4.5\n")
    assert list(study.X) == ["TP53", "EGFR"]
    assert "--orientation" in read("sample\tK1\tK2\nTP53\t1\t2\nEGFR\t3\t4\n").warnings[0]


@pytest.mark.parametrize(
    ("text", "column", "ids"),
    [
        (table("row ID", "1", "2"), "row ID", ["1", "2"]),
        (table("index,code,tag", "1,c1,t1", "2,c2,t2"), "tag", ["t1", "t2"]),
    ],
)
def test_an_open_choice_of_id_is_asked_about(read, text, column, ids):
    with pytest.raises(InputError, match="--feature-id"):
        read(text, SHEET)
    assert list(read(text, feature_id=column).X) == ids


def test_the_id_and_the_name_can_be_chosen(read):
    text = table("gene_id,symbol,code", "P1,A,11", "P2,B,12")
    study = read(text, feature_id="code", feature_name="gene_id")
    assert study.X.to_numpy().tolist() == VALUES
    assert study.schema.names == {"11": "P1", "12": "P2"}
    assert list(read(text, feature_id="code", exclude="A").X) == ["12"]
    with pytest.raises(InputError, match="no column 'cod' for --feature-id"):
        read(text, feature_id="cod")


def test_a_models_markers_are_found_in_any_column_but_the_row_numbers(read):
    text = TABLES[0][0]
    assert read(text, markers=["B"]).X["B"].tolist() == [3.5, 4.5]
    assert "2" not in read(text, markers=["2"]).X
    assert "B" not in read(text.replace(",A,", ",B,"), markers=["B"]).X


def test_repeated_names_are_remembered(tmp_path):
    (tmp_path / "x.csv").write_text("sample,A,B,A\ns1,1,2,3\n")
    assert read_study(tmp_path / "x.csv").schema.ambiguous == {"A", "A.1"}
