import contextlib
import gzip
import io
import zipfile

import h5py
import numpy as np
import pytest

from rocpanel import InputError
from rocpanel.readers import read_study
from rocpanel.readers.files import source
from tests.readers.writers import WRITERS, random_study


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n,,\n", "has no table"),
        (b"sample,label,A\n", "has a header and no rows"),
        (np.random.default_rng(0).bytes(4000), "is a binary file"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "is a binary file"),
        (
            b"#1.2\n1000000000\t500\nName\tDescription\ta\n",
            "has 1,000,000,000 rows.*past the limit",
        ),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_table_gets_a_clear_error(read, content, message):
    with pytest.raises(InputError, match=f"table.csv {message}"):
        read(content)


def test_a_path_that_is_no_file_gets_a_clear_error(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot open"):
            read_study(path)


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_off_file_is_refused(tmp_path, name):
    path, options = WRITERS[name](tmp_path / "study", *random_study())
    content, is_text = path.read_bytes(), path.suffix in (".csv", ".tsv", ".txt", ".gct")
    path.write_bytes(content[: content.rindex(b"\n", 0, -2) + 3 if is_text else len(content) // 2])
    with pytest.raises(InputError, match="cut off"):
        read_study(path, case="case", **options)


@pytest.mark.parametrize("member", [None, "table.csv", "xl/workbook.xml"])
def test_a_small_archive_of_a_huge_file_is_refused(read, member):
    content = (b"0," * 999 + b"0\n") * 6000
    if member is None:
        packed = gzip.compress(content) * 10
    else:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, content)
        packed = buffer.getvalue()
    with pytest.raises(InputError, match="unpacks to over 250 times its size"):
        read(packed)


def test_an_h5ad_file_that_claims_a_huge_matrix_is_refused(tmp_path):
    with h5py.File(tmp_path / "huge.h5ad", "w") as file:
        file.create_dataset("X", (10**6, 10**6), "f4", chunks=(100, 100))
        file.create_group("obs"), file.create_group("var")
    with pytest.raises(InputError, match="past the limit"):
        read_study(tmp_path / "huge.h5ad")


def test_an_endless_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(source, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match="line 2, is past the limit of 100 characters"):
        read("id,A\n" + "1," * 100)


def test_a_long_table_that_would_be_nearly_all_gaps_is_refused(read):
    text = "a,b,c\n" + "".join(f"s{i},f{i},1\n" for i in range(2000))
    with pytest.raises(InputError, match="nearly all would be missing"):
        read(text, long=["a", "b", "c"])


CELLS = ["", "id", "label", "case", "x", "1", "2.5", "1,5", "NA", '"', "#", "inf", "Total", "gene"]


def test_a_table_with_odd_cells_gives_a_sound_study_or_an_input_error(read):
    rng, n_read = np.random.default_rng(0), 0
    for _ in range(150):
        body = [[f"s{i}", ("well", "case")[i % 2], f"{i}.5", str(7 * i)] for i in range(6)]
        rows = np.array([["id", "label", "x", "y"], *body], dtype=object)
        rows.put(rng.integers(rows.size, size=3), rng.choice(CELLS, 3))
        options = rng.choice([{}, {"label": "label", "case": "case"}, {"markers": "x"}])
        with contextlib.suppress(InputError):
            study = read("\n".join(map(str(rng.choice([*",;\t "])).join, rows)), **options)
            assert study.X.index.is_unique and study.X.columns.is_unique
            assert not np.isinf(study.X.to_numpy()).any()
            n_read += 1
    assert 30 < n_read < 150
