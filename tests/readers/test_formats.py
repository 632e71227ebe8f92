import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from rocpanel import InputError
from rocpanel.readers import read_study
from tests.readers.test_wide import dropped
from tests.readers.writers import save_anndata


def tabbed(text):
    return text.replace("|", "\t")


GEO = tabbed("""\
!Series_title|"A 5" study"

!Sample_title|"one"|"two"|"three"
!Sample_geo_accession|"GSM1"|"GSM2"|"GSM3"
!Sample_characteristics_ch1|"ill"|"well"|"ill"
!Sample_characteristics_ch1|"male"|"female"|"male"
!Sample_characteristics_ch1|"age: 61"|"state: control"|"age: 50"
!Sample_characteristics_ch1|"state: case"|""|"state: case"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"|"GSM3"
"1007_s_at"|1.5|2|null
"7892501"|4||6
!series_matrix_table_end
""")
GCT = tabbed("#1.2\n2|4\nName|Description|a|b|c|d\nG1|7|1|2|3|4\nG2|8|5|6|7|8\n")
MAXQUANT = tabbed("""\
Protein IDs|Intensity|Intensity a|Intensity b|iBAQ peptides|LFQ intensity a|LFQ intensity b|\
Only identified by site|Reverse|Potential contaminant|id|Peptide IDs|Site positions
P1;P2|30|10|20|5|100|0||||0|1;2
P3|3|1|2|5|300|400||+||1|3|7
REV__P4|3|1|2|5|1|1||||2|4
CON__P5|3|1|2|5|1|1||||3|5
P6|3|1|2|5|1|1|||+|4|6
P7|3|1|2|5|1|1|+|||5|7
""")
OLINK = """\
SampleID,SampleType,OlinkID,Assay,AssayType,Panel,QC_Warning,LOD,NPX,Dx
001,SAMPLE,OID1,IL6,assay,Cardio,PASS,1,-0.5,ill
001,SAMPLE,OID2,IL6,assay,Neuro,PASS,2,2.5,ill
001,SAMPLE,OID3,TNF,assay,Neuro,PASS,3,0,ill
001,SAMPLE,OID9,Extension control,ext_ctrl,Neuro,PASS,3,0,ill
002,SAMPLE,OID2,IL6,assay,Neuro,WARN,2,4,well
002,SAMPLE,OID1,IL6,assay,Cardio,PASS,1,3,well
PC,PLATE_CONTROL,OID1,IL6,assay,Cardio,PASS,1,1,
PC,PLATE_CONTROL,OID1,IL6,assay,Cardio,PASS,1,2,
"""
LONG = "who,visit,what,v,dx\na,1,A,1,ill\na,2,A,2,ill\nb,1,A,<LOD,well\nb,1,B,4,well\nc,2,B,5,ill\n"


def test_geo_characteristics_are_read_by_key(read):
    study = read(GEO, label="state", case="case", covariates="age")
    assert study.y.tolist() == [1, 0, 1]
    assert list(study.X) == ["1007_s_at", "7892501", "age"]
    np.testing.assert_array_equal(study.X, [[1.5, 4, 61], [2, np.nan, np.nan], [np.nan, 6, 50]])
    assert study.metadata["characteristics_1"].tolist() == ["ill", "well", "ill"]
    assert study.metadata["characteristics_2"].tolist() == ["male", "female", "male"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GEO[: GEO.index('"1007')] + "!series_matrix_table_end\n", "supplementary file"),
        (GEO[: GEO.index('"ID_REF')] + "!series_matrix_table_end\n", "supplementary file"),
        (GEO[: GEO.index('"7892501')], "cut off"),
        (GEO[:60], "cut off"),
        (GEO.replace('"GSM1"\t"GSM2"', '"GSM2"\t"GSM1"', 1), "same order"),
        (GCT[: GCT.index("G2")], "promises 2 features by 4 samples, but the table has 1 by 4"),
        (GCT.replace("2\t4\n", "", 1), "should have the numbers of rows and columns"),
        ("4 2 1\n# A B\n0 0 1 1\n", "this file as --samples"),
    ],
)
def test_an_incomplete_file_says_what_it_lacks(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_carriage_return_in_geo_loses_no_label(read):
    study = read(GEO.replace('"well"', '"well\r"'), label="characteristics_1", case="ill")
    assert study.y.tolist() == [1, 0, 1]


def test_a_characteristic_is_not_merged_with_geos_field_of_that_name(read):
    released = tabbed('!Sample_status|"Public in May"|"Public in June"|"Public in July"\n')
    text = GEO.replace("state:", "status:").replace("!Sample_geo", released + "!Sample_geo")
    assert read(text, label="status", case="case").y.tolist() == [1, 0, 1]


def test_a_series_without_values_is_a_sample_sheet(read):
    sheet = GEO[: GEO.index('"1007')] + "!series_matrix_table_end\n"
    study = read("gene,three,two,one\nG,1,2,3\n", sheet, label="state", case="case")
    assert study.y.to_dict() == {"three": 1, "two": 0, "one": 1}


def test_gct_marks_a_blank_value_as_it_does_a_blank_label(read):
    text = tabbed("#1.3\n1|4|0|1\nid|a|b|c|d\ndx|ill|na|well|-666\nG1|-666|2|3|4\n")
    np.testing.assert_array_equal(read(text, label="dx", case="ill").X, [[np.nan], [3]])


def test_cls_names_in_place_of_codes_are_never_crossed(read):
    study = read(GCT, "4 2 1\n# Tumor Normal\nnormal tumor tumor tumor\n", case="Tumor")
    assert study.y.tolist() == [0, 1, 1, 1]
    with pytest.raises(InputError, match="Programs disagree"):
        read(GCT, "4 2 1\n# Tumor Normal\nNormal Tumour Tumour Tumour\n", case="Tumor")


def test_olink_controls_are_known_by_number_and_by_name(read):
    text = OLINK.replace("PLATE_CONTROL", "SAMPLE_CONTROL_1").replace("ext_ctrl", "")
    assert [left.names for left in read(text).exclusions] == [("PC",), ("Extension control",)]


@pytest.mark.parametrize("scale", [1, 1.5])
def test_scanpys_mark_does_not_make_counts_logs(tmp_path, scale):
    counts, obs = np.array([[3.0, 300], [5, 0]]) * scale, pd.DataFrame(index=["a", "b"])
    parts = {"layers": {"logged": np.log1p(counts)}, "uns": {"log1p": {"base": None}}}
    path = save_anndata(tmp_path / "cells.h5ad", counts, obs, ["A", "B"], **parts)
    assert read_study(path).preprocessing == {}


def test_gct_descriptions_are_not_samples(read):
    study = read(GCT)
    assert study.format == "GCT 1.2"
    assert study.X.to_dict("list") == {"G1": [1, 2, 3, 4], "G2": [5, 6, 7, 8]}


def test_the_metadata_rows_of_gct_are_never_markers(read):
    text = tabbed(
        "#1.3\n1|3|2|2\nid|x|y|a|b|c\nill|na|na|0|1|1\nage|na|na|5|-666|7\nG1|1|2|3|4|5\n"
    )
    assert read(text).X.to_dict("list") == {"G1": [3, 4, 5]}
    study = read(text, label="ill", covariates="age")
    assert study.y.tolist() == [0, 1, 1]
    np.testing.assert_array_equal(study.X["age"], [5, np.nan, 7])


@pytest.mark.parametrize("codes", ["0 0 1 1", "1 1 2 2", "TUMOR TUMOR NORMAL NORMAL", "t t n n"])
def test_cls_labels_follow_the_order_of_the_table(read, codes):
    study = read(GCT, f"4 2 1\n# TUMOR NORMAL\n{codes}\n", case="tumor")
    assert study.classes == ("NORMAL", "TUMOR")
    assert study.y.tolist() == [1, 1, 0, 0]


def test_a_cls_file_that_programs_read_differently_is_asked_about(read):
    classes = "4 2 1\n# TUMOR NORMAL\n1 1 0 0\n"
    for options in ({"case": "TUMOR"}, {"multiclass": True}, {"label": "class"}):
        with pytest.raises(InputError, match="Programs disagree"):
            read(GCT, classes, **options)
    assert read(GCT, classes, case="1").y.tolist() == [1, 1, 0, 0]
    assert "Programs disagree" in read(GCT, classes).warnings[0]


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        ("3 2 1\n# A B\n0 1 1\n", "matched by position"),
        ("4 2 1\n# A B\n0 1 1\n", "promises 4 samples"),
        ("4 2 1\n# A B\n", "cut off"),
        ("#numeric\n#age\n1 2 3 4\n", "continuous"),
    ],
)
def test_a_cls_file_that_does_not_fit_is_refused(read, classes, message):
    with pytest.raises(InputError, match=message):
        read(GCT, classes, case="A")


@pytest.mark.parametrize(
    "text",
    ["Sample,a,b,c\nLabel,0,1,1\nM1,1.5,2,3\n", "Sample,Label,M1\na,0,1.5\nb,1,2\nc,1,3\n"],
)
def test_the_label_of_metaboanalyst_is_never_a_marker(read, text):
    assert list(read(text, markers=["M1"]).X) == ["M1"]
    assert read(text).X.to_dict() == {"M1": {"a": 1.5, "b": 2, "c": 3}}
    assert read(text, case=1).y.tolist() == [0, 1, 1]


@pytest.mark.parametrize("decoy", ["Reverse", "Decoy"])
def test_maxquant_rows_that_are_not_real_are_dropped_and_counted(read, decoy):
    study = read(MAXQUANT.replace("Reverse", decoy))
    assert list(study.X.index) == ["a", "b"]
    np.testing.assert_array_equal(study.X, [[100], [np.nan]])
    assert dropped(study) == {
        "decoy": ("P3", "REV__P4"),
        "contaminant": ("CON__P5", "P6"),
        "only identified by site": ("P7",),
    }
    assert study.preprocessing == {"zero_is_missing": True, "counts": False}
    assert study.censoring.tolist() == [[0], [-1]]


def test_another_block_of_maxquant_can_be_chosen(read):
    assert read(MAXQUANT, layer="intensity").X["P1;P2"].tolist() == [10, 20]
    with pytest.raises(InputError, match="It has 'LFQ intensity', 'Intensity'\\."):
        read(MAXQUANT, layer="iBAQ")


def test_reporter_channels_come_before_their_sum(read):
    names = ["corrected 1", "corrected 1 x", "corrected 2 x", "1 x", "count 1 x"]
    header = "|".join(f"Reporter intensity {name}" for name in names)
    study = read(tabbed(f"Protein IDs|{header}|Intensity x\nP1|1|2|3|4|5|6\n"))
    assert study.X["P1"].to_dict() == {"1 x": 2, "2 x": 3}


@pytest.mark.parametrize(
    "text",
    [
        "Protein.Group|Genes|N.Sequences|D:\\runs\\a.1.raw|/data/b.d\nP1|G|9|1|0\n",
        "Genes|D:\\runs\\a.1.mzML|b.wiff\nP1|1|\n",
        "Protein.Group|Proteotypic|Precursor.Charge|Precursor.Id|a.1.raw|b.raw\nQ|1|2|P1|1|0\n",
    ],
)
@pytest.mark.parametrize("sheet", ["run,dx\nb,0\na.1,1\n", "run,dx\nE:/b.raw,0\na.1.raw,1\n"])
def test_diann_runs_are_matched_by_their_stem(read, text, sheet):
    study = read(tabbed(text), sheet, label="dx")
    assert study.y.to_dict() == {"a.1": 1, "b": 0}
    np.testing.assert_array_equal(study.X["P1"], [1, np.nan])


def test_featurecounts_has_only_its_alignments_for_samples(read):
    text = "# Program:featureCounts\nGeneid|Chr|Start|End|Strand|Length|gene_name|{}|{}\n"
    text = tabbed(text + "G1|1;1|5;9|7;20|+;+|15|TP53|0|12\n")
    runs = text.format("/x/aAligned.sortedByCoord.out.bam", "b.sorted.bam")
    study = read(runs, "id,dx\nb,1\na,0\n", label="dx")
    assert study.X.to_dict() == {"G1": {"a": 0, "b": 12}}
    assert study.preprocessing["counts"]
    same_stem = read(text.format("a/hits.bam", "b/hits.bam"))
    assert list(same_stem.X.index) == ["a/hits.bam", "b/hits.bam"]


def test_olink_keeps_one_protein_on_two_panels_apart(read):
    study = read(OLINK, label="Dx", case="ill")
    assert list(study.X) == ["IL6 (Cardio)", "IL6 (Neuro)", "TNF"]
    assert list(study.X.index) == ["001", "002"]
    np.testing.assert_array_equal(study.X, [[-0.5, 2.5, 0], [3, 4, np.nan]])
    assert study.preprocessing["log"] is False
    assert [left.names for left in study.exclusions] == [("PC",), ("Extension control",)]
    assert "flags 1 sample" in study.warnings[0]


def test_an_olink_file_with_one_panel_has_the_name_that_a_model_needs(read):
    one_panel = "".join(line for line in OLINK.splitlines(True) if "Cardio" not in line)
    assert list(read(one_panel).X) == ["IL6", "TNF"]
    assert list(read(one_panel, markers=["IL6 (Neuro)"]).X) == ["IL6 (Neuro)", "TNF"]


def test_a_long_table_is_never_averaged(read):
    options = {"long": ["who", "what", "v"], "label": "dx", "case": "ill"}
    with pytest.raises(InputError, match="lines 2 and 3: sample 'a' has two values of 'A'"):
        read(LONG, **options)
    study = read(LONG, where="visit=1", **options)
    np.testing.assert_array_equal(study.X, [[1, np.nan], [np.nan, 4]])
    assert study.y.to_dict() == {"a": 1, "b": 0}
    assert dropped(study) == {"visit is not 1": ("c",)}
    with pytest.raises(InputError, match="sample 'b' has more than one value in 'dx'"):
        read(LONG.replace("4,well", "4,ill"), where="visit=1", **options)


def test_equal_repeats_in_a_long_table_are_one_value(read):
    study = read("who,what,v\na,A,1\na,A,1.0\nb,A,\nb,A,\n", long=["who", "what", "v"])
    np.testing.assert_array_equal(study.X, [[1], [np.nan]])


def test_h5ad_gives_the_chosen_layer_and_obs(tmp_path):
    counts = np.array([[0, 3], [5, 0], [1, 1]])
    path = save_anndata(
        tmp_path / "cells.h5ad",
        sparse.csr_matrix(np.log1p(counts, dtype=np.float32)),
        pd.DataFrame({"dx": ["ill", "well", "ill"]}, index=["001", "002", "003"]),
        ["A", "B"],
        layers={"counts": sparse.csc_matrix(counts)},
        uns={"log1p": {}},
    )
    logged = read_study(path, label="dx", case="ill")
    assert logged.y.to_dict() == {"001": 1, "002": 0, "003": 1}
    assert logged.X.to_numpy().dtype == np.float32
    assert logged.preprocessing == {"log": False}
    raw = read_study(path, layer="counts")
    np.testing.assert_array_equal(raw.X, counts)
    assert raw.preprocessing == {}
    with pytest.raises(InputError, match="'X', 'counts'"):
        read_study(path, layer="spliced")
    with pytest.raises(InputError, match="Give --samples a table"):
        read_study(path, samples=path)


def test_parquet_keeps_single_precision_and_long_ids(tmp_path):
    values = np.array([1.1, np.nan], dtype=np.float32)
    table = pd.DataFrame({"id": [2**60 + 1, 2**60 + 2], "ill": [True, False], "A": values})
    table.to_parquet(tmp_path / "table.parquet")
    study = read_study(tmp_path / "table.parquet", label="ill")
    assert study.y.to_dict() == {str(2**60 + 1): 1, str(2**60 + 2): 0}
    np.testing.assert_array_equal(study.X["A"].to_numpy(), values, strict=True)
