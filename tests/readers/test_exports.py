"""Each program's export of one tiny study: samples a and b, with values 1.5, 2.5 and 3.5, 4.5."""

import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import rdata

from rocpanel import InputError
from rocpanel.readers import read_study
from tests.readers.test_formats import tabbed

PROTEINS = {"P1": "ALB", "P2": "APOA1"}
PEAKS = {"150.12770@1.000": None, "200.50000@2.500": None}
GENES = {"G1": None, "G2": None}
OLINK_WIDE = """\
Project|NPX Manager 3.1||||
NPX data|||||
Panel|Immune|Immune|Immune|Immune|Immune
Assay|G1|G2|Inc Ctrl 1|Plate ID|QC Warning
Uniprot ID|P1|P2|-||
OlinkID|OID1|OID2|||
|||||
a|1.5|3.5|9|one|Pass
CONTROL_SAMPLE_1|7|7|9|one|Pass
b|2.5|4.5|9|one|Pass
|||||
LOD|1|1|||
Missing Data freq.|2%|0%|||
Normalization|Intensity|Intensity|||
"""
MWTAB = """\
#METABOLOMICS WORKBENCH STUDY_ID:ST1
PR:PROJECT_TITLE|A study
SUBJECT_SAMPLE_FACTORS|-|b|dx:well ! sex:F|age=50; site=x
SUBJECT_SAMPLE_FACTORS|-|a|dx:ill ! sex:M|age=60
MS_METABOLITE_DATA_START
Samples|a|b
Factors|dx:ill|dx:well
G1|1.5|2.5
G2|3.5|4.5
MS_METABOLITE_DATA_END
#END
"""
MZTAB = """\
MTD|mzTab-version|2.0.0-M
MTD|assay[1]|a
MTD|assay[2]|b
MTD|study_variable[1]|ill
MTD|study_variable[1]-assay_refs|assay[1]
MTD|study_variable[2]|well
MTD|study_variable[2]-assay_refs|assay[2]

SMH|SML_ID|SMF_ID_REFS|database_identifier|chemical_name|abundance_assay[1]|abundance_assay[2]|\
abundance_study_variable[1]
SML|1|7|CHEBI:1|Urate|1.5|2.5|1.5
SML|2|8 ! 7|null|null|3.5|4.5|3.5
SFH|SMF_ID|exp_mass_to_charge|retention_time_in_seconds
SMF|7|150.1277|60
SMF|8|200.5|150
"""
ADAT = """\
!Checksum
^HEADER
Version|1.2
^TABLE_BEGIN
|||SeqId|10-1_3|20-2_3
|||Target|ALB|APOA1
|||Dilution|20|0.5
SampleId|SampleType|dx|||
a|Sample|ill||1.5|3.5
9|Buffer|||1|1
9|Buffer|||1|1
b|Sample|well||2.5|4.5
"""
MSDIAL = """\
||||Class|ill|well|NA|NA
||||File type|Sample|Sample|NA|NA
||||Batch ID|1|1|Average|Stdev
Alignment ID|Average Rt(min)|Average Mz|Metabolite name|MS/MS spectrum|a|b|ill|ill
0|1|150.1277|Unknown||1.5|2.5|1.5|0
1|2.5|200.5|Urate|71:175|3.5|4.5|3.5|0
"""

EXPORTS = {
    "FragPipe": (
        "Protein|Protein ID|Gene|Protein Length|a Spectral Count|a Intensity|b Intensity|"
        "a MaxLFQ Intensity|b MaxLFQ Intensity\nsp!P1!X|P1|ALB|9|1|7|7|1.5|2.5\n"
        "contam_sp!P9!X|P9|KRT1|9|1|7|7|7|7\nsp!P2!Y|P2|APOA1|9|1|7|7|3.5|4.5\n",
        PROTEINS,
    ),
    "FragPipe TMT": (
        "Index|NumberPSM|Gene|MaxPepProb|ReferenceIntensity|a|b|RefInt_1\n"
        "P1|3|ALB|1|20|1.5|2.5|20\nP2|4|APOA1|1|21|3.5|4.5|21\n",
        PROTEINS,
    ),
    "Spectronaut pivot": (
        "PG.ProteinGroups|PG.Genes|PG.Qvalue|[1] a.raw.PG.IBAQ|[1] a.raw.PG.Quantity|"
        "[2] b.htrms.PG.Quantity\nP1|ALB|0|7|1.5|2.5\nP2|APOA1|0|7|3.5|4.5\n",
        PROTEINS,
    ),
    "Spectronaut report": (
        "R.FileName|PG.ProteinGroups|PG.Genes|PG.Quantity|EG.IsDecoy|FG.Quantity\n"
        "a|P1|ALB|1.5|False|1\na|P1|ALB|1.5|False|2\na|P1|ALB|9|True|2\n"
        "a|P2|APOA1|3.5|False|3\nb|P1|ALB|2.5|False|4\nb|P2|APOA1|4.5|False|5\n",
        PROTEINS,
    ),
    "DIA-NN main report": (
        "File.Name|Run|Protein.Group|Genes|PG.MaxLFQ|Precursor.Id|Global.PG.Q.Value\n"
        "a.d|a|P1|ALB|1.5|AK2|0\na.d|a|P1|ALB|1.5|CK2|0\na.d|a|P2|APOA1|3.5|DK2|0\n"
        "a.d|a|P3|TTR|7|EK2|0.2\nb.d|b|P1|ALB|2.5|AK2|0\nb.d|b|P2|APOA1|4.5|DK2|0\n",
        PROTEINS,
    ),
    "MZmine": (
        "row ID|row m/z|row retention time|a.mzML Peak area|b.mzML Peak area|a.mzML Peak height|\n"
        "7|150.1277|1|1.5|2.5|9|\n3|200.5|2.5|3.5|4.5|9|\n",
        PEAKS,
    ),
    "MZmine, modular": (
        "id|area|mz|mz_range:min|rt|rt_range:max|datafile:a.mzML:mz|datafile:a.mzML:area|"
        "datafile:b.mzML:area\n7|9|150.1277|150|1|9|150|1.5|2.5\n3|9|200.5|200|2.5|9|200|3.5|4.5\n",
        PEAKS,
    ),
    "MS-DIAL": (MSDIAL, {"150.12770@1.000": None, "200.50000@2.500": "Urate"}),
    "XCMS": (
        "|mzmed|mzmin|rtmed|rtmax|npeaks|KO|WT|a|b|isotopes|pcgroup\n"
        "FT1|150.1277|150|60|70|5|1|1|1.5|2.5||1\nFT2|200.5|200|150|160|9|1|0|3.5|4.5||2\n",
        PEAKS,
    ),
    "MetaboLights MAF": (
        "database_identifier|metabolite_identification|mass_to_charge|retention_time|taxid|"
        "smallmolecule_abundance_std_error_sub|a|b\n"
        "CHEBI:1|Urate|150.1277|1|9606||1.5|2.5\nunknown||200.5|2.5|9606||3.5|4.5\n",
        {"CHEBI:1": "Urate", "200.50000@2.500": None},
    ),
    "mwTab": (MWTAB, GENES),
    "mzTab-M": (MZTAB, {"CHEBI:1": "Urate", "200.50000@2.500": None}),
    "SomaScan ADAT": (ADAT, {"10-1": "ALB", "20-2": "APOA1"}),
    "Olink wide export": (OLINK_WIDE, GENES),
    "NanoString": (
        "Code Class|Name|Accession|a|b\nEndogenous|G1|NM_1|1.5|2.5\n"
        "Positive|POS_A|ERCC_1|9|9\nHousekeeping|G2|NM_2|3.5|4.5\n",
        GENES,
    ),
    "NanoString, from nSolver": (
        "Probe Name|Accession #|Class Name|Avg Count|%CV|a|b\nG1|NM_1|Endogenous|2|9|1.5|2.5\n"
        "NEG_A|ERCC_1|Negative|9|0|9|9\nG2|NM_2|Endogenous|4|9|3.5|4.5\n",
        GENES,
    ),
    "NanoString, from the RCC Collector": (
        "File Name|||a.RCC|b.RCC\nOwner|||me|me\nFOV Count|||280|280\nSample Date|||6/4/2014|\n"
        "Endogenous|G1|NM_1|1.5|2.5\nEndogenous|G2|NM_2|3.5|4.5\n",
        GENES,
    ),
    "tab-separated text, from cBioPortal": (
        "Hugo_Symbol|Entrez_Gene_Id|a|b\nG1|7157|1.5|2.5\n|6205|3.5|4.5\n",
        {"G1": None, "6205": None},
    ),
    "tab-separated text, from Salmon": (
        "gene_id|gene_name|a|b\nP1|ALB|1.5|2.5\nP2|APOA1|3.5|4.5\n",
        PROTEINS,
    ),
}
SHEET = "sample,label\nb,0\na,1\n"


def export(text):
    return tabbed(text).replace(" ! ", " | ").replace("sp!", "sp|")


def assert_tiny_study(study, features):
    assert study.X.to_dict("index") == {
        "a": dict(zip(features, [1.5, 3.5], strict=True)),
        "b": dict(zip(features, [2.5, 4.5], strict=True)),
    }
    assert study.schema.names == {id: name for id, name in features.items() if name}


@pytest.mark.parametrize("options", [{}, {"sheet_text": SHEET, "label": "label"}])
@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_same_study(read, name, options):
    text, features = EXPORTS[name]
    study = read(export(text), **options)
    assert study.format == name.partition(",")[0]
    assert_tiny_study(study, features)
    assert not study.warnings


@pytest.mark.parametrize("name", ["FragPipe", "MZmine", "MS-DIAL", "Olink wide export"])
def test_an_export_may_have_been_saved_as_a_workbook(tmp_path, name):
    text, features = EXPORTS[name]
    rows = [line.split("\t") for line in export(text).splitlines()]
    pd.DataFrame(rows).to_excel(tmp_path / "book.xlsx", header=False, index=False)
    assert_tiny_study(read_study(tmp_path / "book.xlsx"), features)


@pytest.mark.parametrize(
    ("text", "label"), [(MSDIAL, None), (MWTAB, "dx"), (MZTAB, None), (ADAT, "dx")], ids=range(4)
)
def test_a_format_brings_its_own_labels(read, text, label):
    assert read(export(text), label=label, case="ill").y.to_dict() == {"a": 1, "b": 0}


def test_mwtab_without_values_is_a_sample_sheet(read):
    text = export(MWTAB[: MWTAB.index("MS_METABOLITE")] + "#END\n")
    with pytest.raises(InputError, match="with this file as --samples"):
        read(text)
    study = read("gene,a,b\nG,1,2\n", text, label="dx", case="ill", covariates="age")
    assert study.X["age"].tolist() == [60, 50]


def test_cbioportals_sheet_has_its_header_under_its_comments(read):
    sheet = "#Patient|Sample|Label\n#STRING|STRING|STRING\n#1|1|1\nPATIENT_ID|SAMPLE_ID|LABEL\n"
    study = read("gene,a,b\nG,1,2\n", tabbed(sheet + "p|a|1\nq|b|0\n"), label="label")
    assert (study.y.tolist(), study.exclusions) == ([1, 0], ())


@pytest.mark.parametrize(
    ("headings", "samples"),
    [
        (["Abundance: F1: Sample, WT", "Abundance: F12: Sample, KO"], ["F1", "F12"]),
        (["Abundance F1 Sample", "Abundance F2 Sample"], ["F1", "F2"]),
        (["Abundance: F1: 126, Sample", "Abundance: F1: 127N, Sample"], ["F1: 126", "F1: 127N"]),
    ],
)
def test_proteome_discoverer_goes_by_accession(read, headings, samples):
    header = "|".join(["Unique Sequence ID|Accession|Description|Contaminant|# PSMs", *headings])
    rows = "\n661131063858|P1|Albumin OS=Homo|False|9|1|2\n-71224|P2|Keratin|True|9|3|4\n"
    sheet = f'run,label\n"{headings[0]}",1\n"{headings[1]}",0\n'
    study = read(tabbed(header + rows), sheet, label="label")
    assert study.X.to_dict("list") == {"P1": [1, 2], "P2": [3, 4]}
    assert study.y.to_dict() == dict(zip(samples, [1, 0], strict=True))
    assert study.schema.names == {"P1": "Albumin", "P2": "contaminant: Keratin"}


def test_each_silac_channel_is_a_sample(read):
    header = "Protein IDs|Ratio H/L|Intensity|Intensity L|Intensity H|Intensity x|"
    study = read(tabbed(header + "Intensity L x|Intensity H x\nP1|2|9|9|9|9|1|2\n"))
    assert study.X["P1"].to_dict() == {"L x": 1, "H x": 2}


@pytest.mark.parametrize(
    "text",
    [
        "G1|3\nG2|5\n__no_feature|9\n",
        "N_unmapped|9|9|9\nN_noFeature|9|9|9\nG1|3|0|2\nG2|5|1|4\n",
        "Name|Length|EffectiveLength|TPM|NumReads\nG1|900|700|0.5|3\nG2|800|600|0.5|5\n",
    ],
    ids=["HTSeq", "STAR", "Salmon"],
)
def test_one_samples_counts_are_named_by_their_file(read, text):
    assert read(tabbed(text)).X.to_dict("index") == {"table": {"G1": 3, "G2": 5}}


@pytest.mark.parametrize(
    "tally", ["__no_feature", "no_feature", "N_ambiguous", "Unassigned_Chimera"]
)
def test_counter_rows_are_dropped_and_listed(read, tally):
    study = read(f",x,y\nA,1,2\nB,3,4\n{tally},9,9\n")
    assert list(study.X) == ["A", "B"]
    assert study.exclusions[0].names == (tally,)


def test_a_numbered_group_is_no_id_even_under_a_programs_headings(read):
    assert list(read("Protein Group,Genes,a,b\n1,ALB,1,2\n2,TTR,3,4\n").X) == ["ALB", "TTR"]


def test_counts_under_a_heading_of_genes_are_a_plain_table(read):
    study = read(tabbed("Genes|a.bam|b.bam\nG1|0|8\n"))
    assert (study.format, study.X["G1"].tolist()) == ("tab-separated text", [0, 8])


def test_olinks_delivery_is_read_from_its_zip(read):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("README.txt", "Your data")
        archive.writestr("checksum_sha256.txt", "00")
        table = pd.DataFrame({"SampleID": ["a", "b"], "Assay": "G1", "NPX": [1.5, 2.5]})
        archive.writestr("npx.parquet", table.to_parquet())
    assert read(buffer.getvalue()).X.to_dict() == {"G1": {"a": 1.5, "b": 2.5}}


def test_rds_holds_a_data_frame_and_nothing_else(tmp_path):
    frame = pd.DataFrame({"G1": [1.5, 2.5], "G2": [3.5, 4.5], "dx": ["ill", "well"]}, ["a", "b"])
    rdata.write_rds(tmp_path / "x.rds", frame.astype({"dx": "category"}))
    study = read_study(tmp_path / "x.rds", label="dx", case="ill")
    assert_tiny_study(study, GENES)
    assert study.y.tolist() == [1, 0]
    rdata.write_rds(tmp_path / "x.rds", {"counts": np.ones(3)})
    with pytest.raises(InputError, match="not a data frame or a matrix"):
        read_study(tmp_path / "x.rds")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("<Header>\nFileVersion,1.7\n", "NanoString RCC"),
        ("^DATABASE = GeoMiame\n!Database_name = GEO\n", "SOFT"),
        ("RDX3\nX\n", "R workspace"),
        ('{"METABOLOMICS WORKBENCH": {}}', "JSON"),
        ("MTD|mzTab-version|1.0.0\nPRH|accession\n", "mzTab 1"),
        ("Sequence|Proteins|Raw file|Intensity\nAK|P1|a|5\n", "MaxQuant's table of evidence"),
        ("G1|3|4\nG2|5|6\n__no_feature|9|9\n", "HTSeq or STAR, and no header"),
    ],
)
def test_a_format_that_is_not_read_is_named(read, text, name):
    with pytest.raises(InputError, match=name):
        read(tabbed(text))


SHEETS = {
    "olink_npx_data1_wide.xlsx": "olink_npx_data1_meta.csv",
    "mzmine_FeatureMatrix.csv": "mzmine_MetaData.txt",
    "cbio_data_expression_median.txt": "cbio_data_clinical_samples.txt",
    "nano_GSE117751_expression_matrix.csv": "nano_GSE117751_series_matrix.txt",
    "fragpipe_alphastats.tsv": "fragpipe_alphastats_meta.xlsx",
}


def test_real_exports_have_their_known_counts(public_data, monkeypatch):
    monkeypatch.chdir(public_data / "exports")
    with (public_data / "exports.csv").open() as file:
        counts = {row["file"]: row["samples_x_features"] for row in csv.DictReader(file)}
    shapes = {
        name: tuple(int(side.split()[0]) for side in text.split(" x "))
        for name, text in counts.items()
        if text
    }
    assert {name: read_study(name).X.shape for name in shapes} == shapes
    for name, sheet in SHEETS.items():
        assert read_study(name, samples=sheet).X.shape == shapes[name]
