import numpy as np
import pytest

from rocpanel import InputError

LABELLED = {"label": "label", "case": "case"}
TURNED = "gene,s1,s2,s3\nA,1,2,3\nB,4,5,6\n"
SHEET = "sample,label,age\ns3,case,50\ns1,case,61\ns2,control,72\n"


def dropped(study):
    return {left.reason: left.names for left in study.exclusions}


def test_ids_names_and_labels_stay_text(read):
    study = read(
        "sample,dx,NA,=1+1,<b>x</b>\n001,None,1,2,3\n1E5,flu,3,4,5\n1.10,None,5,6,7\n1.1,flu,7,8,9\n",
        label="dx",
        case="flu",
    )
    assert list(study.X.index) == ["001", "1E5", "1.10", "1.1"]
    assert list(study.X) == ["NA", "=1+1", "<b>x</b>"]
    assert study.classes == ("None", "flu")


def test_they_stay_text_the_other_way_round(read):
    study = read(
        "id,001,1E5,1.10\ndx,None,flu,None\npair,01,1,01\nNA,1,2,3\n007,4,5,6\n",
        label="dx",
        case="flu",
        group="pair",
    )
    assert list(study.X.index) == ["001", "1E5", "1.10"]
    assert list(study.X) == ["NA", "007"]
    assert study.groups.tolist() == ["01", "1", "01"]


@pytest.mark.parametrize(
    "table",
    [
        TURNED,
        "x,A,B\ns1,1,4\ns2,2,5\ns3,3,6\n",
        "A,B,x\n1,4,s1\n2,5,s2\n3,6,s3\n",
        "s1,s2,s3,gene\n1,2,3,A\n4,5,6,B\n",
        ",gene,s1,s2,s3\n1,A,1,2,3\n2,B,4,5,6\n",
        "gene,label,s1,s2,s3\nA,lipid,1,2,3\nB,sugar,4,5,6\n",
        "s1 s2 s3\nA 1 2 3\nB 4 5 6\n",
    ],
)
@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        "Clinic list\nExported,today\n" + SHEET,
        SHEET.upper().replace(",", "; "),
        "id,s3,s1,s2\nlabel,case,case,control\nage,50,61,72\n",
    ],
)
def test_a_sheet_in_another_order_is_joined_by_id(read, table, sheet):
    study = read(table, sheet, covariates="age", **LABELLED)
    assert study.X.to_numpy().tolist() == [[1, 4, 61], [2, 5, 72], [3, 6, 50]]
    assert list(study.X)[:2] == ["A", "B"]
    assert study.y.to_dict() == {"s1": 1, "s2": 0, "s3": 1}


@pytest.mark.parametrize(
    "table",
    [
        "id,a,b,c,d\nlabel,case,x,x,case\nA,1,2,3,4\n",
        "a,b,c,d,id\ncase,x,x,case,label\n1,2,3,4,A\n",
        ",id,a,b,c,d\n1,label,case,x,x,case\n2,A,1,2,3,4\n",
        "label,case,x,x,case\nsample,a,b,c,d\nA,1,2,3,4\n",
        "label,case,x,x,case\ngene,a,b,c,d\nA,1,2,3,4\n",
        "id,name,a,b,c,d\nA,albumin,1,2,3,4\nlabel,,case,x,x,case\n",
    ],
)
def test_a_row_of_labels_says_that_samples_are_columns(read, table):
    study = read(table, **LABELLED)
    assert study.X.to_dict() == {"A": {"a": 1, "b": 2, "c": 3, "d": 4}}
    assert study.y.tolist() == [1, 0, 0, 1]


def test_the_shape_never_decides(read):
    tall = "x,a,b\n" + "".join(f"r{i},{i}.5,1\n" for i in range(50))
    assert read(tall).X.shape == (50, 2)
    assert "--orientation" in read(tall).warnings[0]
    assert read(tall, orientation="columns").X.shape == (2, 50)
    assert read(tall, markers=["r7", "absent"]).X.shape == (2, 50)
    assert not read(tall, markers=["b"]).warnings


def test_ids_that_match_either_way_are_asked_about(read):
    table, sheet = "x,1,2\n1,5,6\n2,7,8\n", "id,label\n1,case\n2,control\n"
    with pytest.raises(InputError, match="--orientation"):
        read(table, sheet, **LABELLED)
    assert read(table, sheet, orientation="columns", **LABELLED).X["1"].tolist() == [5, 6]


def test_numbered_genes_do_not_match_the_ages_in_a_sheet(read):
    table = "x,s1,s2,s3\n" + "".join(f"{gene},50,61,72\n" for gene in range(100))
    assert read(table, SHEET, **LABELLED).X.shape == (3, 100)


@pytest.mark.parametrize(
    ("table", "marker", "expected"),
    [
        ("id,A\ns1,2\n", "A", {"A": {"s1": 2}}),
        ("id,s1\nA,2\n", "A", {"A": {"s1": 2}}),
        (",s1\nB,10.4\nA,2\n", "A", {"A": {"s1": 2}, "B": {"s1": 10.4}}),
        ("A\n2,5\n3\n", "A", {"A": {"1": 2.5, "2": 3}}),
        ("A,B\n2,3\n", "A", {"A": {"1": 2}, "B": {"1": 3}}),
        ("x,s1\n3897.1,2\n", "3896.64", {"3897.1": {"s1": 2}}),
        ("x,3897.1\ns1,2\n", "3896.64", {"3897.1": {"s1": 2}}),
        ("entrez,symbol,s1\n7157,TP53,2\n", "TP53", {"TP53": {"s1": 2}}),
    ],
)
def test_one_sample_or_one_marker_can_be_scored(read, table, marker, expected):
    assert read(table, markers=[marker]).X.to_dict() == expected


@pytest.mark.parametrize("cell", ["", "haemolysed"])
def test_a_marker_with_no_value_is_still_a_column(read, cell):
    study = read(f"id,A,B\nPatient 1,{cell},\n", markers=["A", "B"])
    assert list(study.X) == ["A", "B"]
    assert study.X.loc["Patient 1"].isna().all()


def test_samples_in_one_file_only_are_counted_and_named(read):
    study = read(TURNED, SHEET.replace("s3", "s9"), **LABELLED)
    assert list(study.X.index) == ["s1", "s2"]
    assert dropped(study) == {
        "in table.csv but not in sheet.csv": ("s3",),
        "in sheet.csv but not in table.csv": ("s9",),
    }
    assert len(study.warnings) == 2


def test_a_sheet_has_its_own_decimal_mark(read):
    sheet = "id;w;v\ns1;1,234;2,5\ns2;2;3\n"
    assert read("gene,s1,s2\nA,1.5,2\n", sheet, covariates="w").X["w"].tolist() == [1.234, 2]


def test_a_last_row_called_total_is_a_feature_unless_it_is_the_total(read):
    assert list(read(TURNED + "Total,5,7,9\n").X) == ["A", "B"]
    assert list(read(TURNED + "Total,60,70,65\n").X) == ["A", "B", "Total"]


def test_ids_that_r_changed_are_matched_and_reported(read):
    study = read("gene,X1.a,X2.b\nA,1,2\n", "id,label\n2-b,x\n1-a,case\n", **LABELLED)
    assert study.y.tolist() == [1, 0]
    assert "'X1.a' to '1-a'" in " ".join(study.notes)


def test_ids_that_lost_their_leading_zeros_are_matched_where_that_is_clear(read):
    sheet = "id,label\n99,case\n100,x\n7,x\n"
    study = read("id,A\n099,1\n100,2\n007,3\n07,4\n", sheet, **LABELLED)
    assert study.y.to_dict() == {"099": 1, "100": 0}


def test_ids_that_differ_only_in_case_are_not_crossed(read):
    study = read("gene,a,A,b\nG,1,2,3\n", "id,label\nA,x\na,case\nb,x\n", **LABELLED)
    assert study.y.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("table", "sheet", "message"),
    [
        ("sample,label,A\ns1,case,1\ns2,x,2\ns1,x,3\n", None, "repeated sample ids: 's1'"),
        ("x,s1,s2,s1\nlabel,case,x,x\nA,1,2,3\n", None, "repeated sample ids: 's1'"),
        ("sample,label,what,v\n" + "a,case,g,1\nb,x,g,2\n" * 5, None, "give --long"),
        (TURNED, SHEET + "s2,case,1\n", "more than one row for 's2'"),
        ("id,A\na1,1\na2,2\n", "id,label\nb1,case\nb2,x\n", r"No sample of .*'a1'.*'b1'"),
        ("A,B\n1.5,2.5\n3.5,4.5\n", "id,label\n2,case\n1,x\n", "never joined by position"),
        (TURNED, "a,b,label\ns1,s2,case\ns2,s1,x\n", "equally well"),
        ("id,label,A\ns1,control,1\ns2,control,2\n", SHEET, "for sample 's1' they say"),
        ("id,label,label,A\ns1,case,x,1\ns2,x,x,2\n", None, "2 columns named 'label'"),
    ],
)
def test_ids_and_labels_that_cannot_be_trusted_are_named(read, table, sheet, message):
    with pytest.raises(InputError, match=message):
        read(table, sheet, **LABELLED)


def test_the_id_column_is_found_or_named(read):
    table = "n,tube,SampleID,A\n1,07,a,1.5\n2,08,b,2.5\n"
    assert list(read(table).X.index) == ["a", "b"]
    assert list(read(table, id="tube").X.index) == ["07", "08"]
    with pytest.raises(InputError, match=r"no column 'tubes' for --id\. Did you mean 'tube'"):
        read(table, id="tubes")


def test_a_first_row_that_begins_with_sample_is_not_the_header(read):
    study = read("type,tube,A\nSample,a,1.5\nQC,b,2.5\nSample,c,3.5\n", markers="A")
    assert study.X["A"].to_dict() == {"a": 1.5, "b": 2.5, "c": 3.5}


def test_replicates_need_no_sample_ids(read):
    study = read("patient,label,A\np,case,1\np,case,2\nq,x,3\nr,x,4\n", group="patient", **LABELLED)
    assert list(study.X.index) == ["1", "2", "3", "4"]
    assert study.groups.tolist() == ["p", "p", "q", "r"]


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("turned", [False, True])
def test_limits_and_gaps_are_told_apart_and_counted(read, mark, turned):
    expected = {
        "1.5": (1.5, 0),
        "<0.5": (0.5, -1),
        "\u2264 2": (2, -1),
        "<1e-3": (0.001, -1),
        ">1000": (1000, 1),
        ">ULOQ": (np.nan, 1),
        **dict.fromkeys(["<LOD", "ND", "BLQ", "Filtered"], (np.nan, -1)),
        **dict.fromkeys(["#NUM!", "null", "NaN", "-", ""], (np.nan, 0)),
    }
    rows = [("sample", "A"), *((f"s{i}", cell) for i, cell in enumerate(expected))]
    rows = zip(*rows, strict=True) if turned else rows
    study = read("".join(";".join(row) + "\n" for row in rows).replace(".", mark), markers="A")
    values, sides = zip(*expected.values(), strict=True)
    np.testing.assert_array_equal(study.X["A"], values)
    assert study.censoring[:, 0].tolist() == list(sides)
    assert "Read as missing: '#NUM!' (1), 'null' (1)" in " ".join(study.notes)
    assert "above the assay's range: '>1000' (1)" in " ".join(study.notes)
    assert not study.warnings


def test_a_table_with_no_limit_has_no_mask(read):
    assert read("sample,A\ns1,1\ns2,NA\n").censoring is None


def test_other_words_among_numbers_get_a_warning(read):
    study = read("sample,A\ns1,1\ns2,clotted\ns3,clotted\n")
    assert study.X["A"].isna().tolist() == [False, True, True]
    assert "sample 's2'" in study.warnings[0]


@pytest.mark.parametrize(
    "cell", ["inf", "-Inf", "1e999", "1.2.3", "12 mg", "\uff11\uff12", "2024-03-01"]
)
@pytest.mark.parametrize("table", ["sample,A,B\ns1,1,2\ns2,3,{}\n", "gene,s1,s2\nA,1,3\nB,2,{}\n"])
def test_a_value_that_is_no_number_names_its_sample_and_feature(read, table, cell):
    with pytest.raises(InputError, match="sample 's2', feature 'B'"):
        read(table.format(cell))


def test_a_column_with_units_in_it_is_not_dropped_as_text(read):
    table = "sample,A,B\ns1,1.5%,2\ns2,3.5%,4\n"
    with pytest.raises(InputError, match=r"column 'A': '1.5%' is not a plain number"):
        read(table)
    assert list(read(table, exclude="A").X) == ["B"]


def test_every_column_is_accounted_for(read):
    study = read(
        "sample,label,sex,meta_a,c [g/l],A,A,2-Sep\ns1,case,F,1,2,3,4,5\ns2,x,M,6,7,8,9,0\n",
        exclude=["META_*", "c [g/l]"],
        **LABELLED,
    )
    assert list(study.X) == ["A", "A.1", "2-Sep"]
    assert dropped(study) == {
        "matched --exclude": ("meta_a", "c [g/l]"),
        "text, not numbers": ("sex",),
    }
    assert study.metadata["meta_a"].tolist() == ["1", "6"]
    assert "'2-Sep'" in study.warnings[0]
    assert "several features named 'A'" in study.warnings[1]
