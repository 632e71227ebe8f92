from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import rocpanel
from rocpanel.compiled import (
    exponentiate,
    kernel,
    kth_smallest,
    on_first_compilation,
    row_dots,
    soft_log,
    source_digest,
)


def test_exponential_matches_numpy_over_its_whole_range():
    x = np.concatenate([np.linspace(-700, 700, 10_001), np.linspace(-1, 1, 1001)])
    fast = x.copy()
    exponentiate(fast)
    np.testing.assert_allclose(fast, np.exp(x), rtol=2e-15)


def test_soft_log_matches_arcsinh_and_keeps_gaps():
    magnitudes = np.geomspace(1e-12, 1e100, 5001)
    x = np.concatenate([magnitudes, -magnitudes, [0, np.nan]])
    fast = x.copy()
    soft_log(fast, 3.0)
    np.testing.assert_allclose(fast, np.arcsinh(x / 3), rtol=2e-15, atol=1e-15)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=40), st.data())
def test_kth_smallest_matches_sorting(numbers, data):
    k = data.draw(st.integers(0, len(numbers) - 1))
    assert kth_smallest(np.array(numbers, dtype=float), k) == sorted(numbers)[k]


def test_compilation_is_announced_once_and_only_when_it_happens(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    @kernel
    def double(x):
        return 2 * x

    announcements = []
    with on_first_compilation(lambda: announcements.append("first")):
        double(1), double(1.5)
    with on_first_compilation(lambda: announcements.append("again")):
        double(2)
    assert announcements == ["first"]


def test_the_cache_follows_kernels_in_every_file(tmp_path):
    (tmp_path / "plain.py").write_text("x = 1")
    (tmp_path / "callee.py").write_text("@kernel\ndef f(): return 1")
    before = source_digest(tmp_path)
    (tmp_path / "plain.py").write_text("x = 2")
    assert source_digest(tmp_path) == before
    (tmp_path / "callee.py").write_text("@kernel\ndef f(): return 2")
    assert source_digest(tmp_path) != before
    cache_file = Path(soft_log._cache._cache_file._index_path).name
    assert source_digest(Path(rocpanel.__file__).parent) in cache_file


@given(st.lists(st.integers(0, 5), max_size=11))
def test_row_dots_match_a_matrix_product(rows):
    rng = np.random.default_rng(0)
    matrix, vector, out = rng.normal(size=(6, 37)), rng.normal(size=37), np.empty(len(rows))
    row_dots(matrix, np.array(rows, dtype=np.int64), vector, out)
    np.testing.assert_allclose(out, matrix[rows] @ vector)
    assert len(set(out)) == len(set(rows))
