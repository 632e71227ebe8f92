import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocpanel import InputError
from rocpanel.inspection import inspect_study
from rocpanel.readers import read_study
from tests.readers.writers import WRITERS, random_study

GENERAL = [
    name for name in WRITERS if name.startswith(("CSV", "TSV", "Workbook", "Parquet", "Long"))
]
NAMES = st.from_regex(r"[0-9A-F][0-9A-F ,;.\"'é-]{0,5}[0-9A-F]", fullmatch=True)


def assert_same(study, X, labels):
    assert list(study.X.index) == list(X.index)
    assert list(study.X) == list(X)
    np.testing.assert_array_equal(study.X.to_numpy(), X.to_numpy(), strict=True)
    assert study.y.tolist() == (labels == "case").tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_matrix_bit_for_bit(tmp_path, name):
    X, labels = random_study(gaps=0.1)
    path, options = WRITERS[name](tmp_path / "study", X, labels)
    study = read_study(path.rename(tmp_path / "no-suffix"), case="case", **options)
    assert_same(study, X, labels)
    assert study.X.to_numpy().flags.c_contiguous
    assert np.shares_memory(study.X.to_numpy(), study.X.to_numpy())
    assert not study.warnings


@given(
    st.sampled_from(GENERAL),
    st.lists(NAMES.map("s".__add__), min_size=3, max_size=9, unique_by=str.lower),
    st.lists(NAMES.map("f".__add__), min_size=1, max_size=9, unique=True),
    st.integers(0, 1000),
)
def test_random_studies_round_trip(tmp_path_factory, name, samples, features, seed):
    X, labels = random_study(len(samples), len(features), seed, gaps=0.1)
    X.iloc[0] = -1e-7 * seed - 0.5
    X.index = labels.index = pd.Index(samples, name="sample")
    X.columns = features
    X = X.round(9)
    path, options = WRITERS[name](tmp_path_factory.mktemp("study") / "study", X, labels)
    assert_same(read_study(path, case="case", **options), X, labels)


def test_reading_loads_no_heavy_library(save):
    path = save("sample,A\ns1,1\n")
    code = f"import sys, rocpanel; rocpanel.read_study({str(path)!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rocpanel.readers" in loaded
    assert not {"sklearn", "scipy", "numba", "matplotlib", "anndata"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("proteinGroups.txt", (10, 773)),
        ("featureCounts_counts.txt", (9, 3683)),
        ("10x_pbmc68k_reduced.h5ad", (700, 765)),
        ("olink_Example_NPX_Data.csv", (1, 1)),
        ("olink_Example_NPX_Data2_1.csv", (1, 1)),
    ],
)
def test_real_files_open(public_data, name, shape):
    assert read_study(public_data / "native" / name).X.shape == shape


@pytest.mark.parametrize("name", ["olink_Example_NPX_Data.csv", "olink_Example_NPX_Data2_1.csv"])
def test_one_real_row_is_too_few_samples(public_data, name):
    with pytest.raises(InputError, match="too few samples"):
        read_study(public_data / "native" / name, label="Treatment", case="Treated")


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        (
            "GSE7621_series_matrix.txt.gz",
            {"label": "characteristics_1", "case": "Parkinson's Disease"},
            (9, 16, 54339),
        ),
        ("all_aml_test.gct", {"samples": "all_aml_test.cls", "case": "AML"}, (21, 14, 7129)),
        ("human_cachexia.csv", {"case": "cachexic"}, (30, 47, 63)),
        (
            "ST001047.xlsx",
            {"label": "Class", "case": "GC", "control": "HE", "exclude": "Idx"},
            (40, 43, 149),
        ),
        (
            "olink_serum_npx_level.csv",
            {
                "samples": "olink_serum_sample_level.csv",
                "label": "Case_Control",
                "case": "POSITIVE",
                "group": "Individual_ID",
            },
            (11, 52, 436),
        ),
    ],
)
def test_real_studies_are_ready_to_run(public_data, monkeypatch, name, options, counts):
    monkeypatch.chdir(public_data / "native")
    inspection = inspect_study(read_study(name, **options))
    assert (*inspection.class_counts.values(), inspection.n_features) == counts
    assert not inspection.leaks
