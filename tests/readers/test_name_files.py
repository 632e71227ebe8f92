import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.readers.name_files import read_candidates, read_mapping

FEATURES = ["CA 125", "1,2-diol", "NA", "cd4", "CD4"]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "names.csv").write_bytes(text.encode(encoding))
        return tmp_path / "names.csv"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "CA 125\n1,2-diol\nNA",
        'marker\r\n"CA 125"\r\n\r\n"1,2-diol"\r\nNA\r\n',
        "marker;note\n ca 125 ;a\n;\n1,2-diol;b\nNA;c\nNA;d\n",
        "Markers from the pilot, 2024\n\nmarker\tauc\nCA 125\t0.9\n1,2-diol\t0.8\nNA\t0.7\n",
        "rank\tmarker\n1\tCA 125\n2\t1,2-diol\n3\tNA\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*marker.*taken as a heading")
def test_candidates_as_people_save_them(saved, text, encoding):
    assert read_candidates(saved(text, encoding), FEATURES) == ["CA 125", "1,2-diol", "NA"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NA\nCA 19\n", "'CA 19'"),
        ("NA\nCd4\n", "'Cd4'"),
        ("CA 19\n", "'CA 19'"),
        ("\n\n", "no names"),
    ],
)
def test_unknown_or_ambiguous_candidates_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_candidates(saved(text), FEATURES)


def test_candidates_may_be_in_a_workbook_and_go_by_their_names(tmp_path):
    path = tmp_path / "names.xlsx"
    pd.DataFrame([["MUC16"], ["NA"]]).to_excel(path, header=False, index=False)
    assert read_candidates(path, FEATURES, {"CA 125": "MUC16"}) == ["CA 125", "NA"]


@pytest.mark.parametrize("separator", [",", "\t", ";", ", "])
def test_a_mapping_passes_over_a_heading_and_other_names(saved, separator):
    rows = [("model", "table"), ("CA 125", "MUC16"), ("unused", "x"), ("NA", "001")]
    text = "\n".join(separator.join(row) for row in rows)
    assert read_mapping(saved(text), FEATURES) == {"CA 125": "MUC16", "NA": "001"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MUC16,CA 125\n", "none of the model's names"),
        ("NA,a\nNA,b\n", "both 'a' and 'b'"),
        ("CA 125,a\nNA,\n", "no second name"),
    ],
)
def test_an_unclear_mapping_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_mapping(saved(text), FEATURES)
