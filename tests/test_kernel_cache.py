import errno
import importlib
import sys

import pytest
from numba.core.caching import IndexDataCacheFile

from rocpanel.common.compiled import kernel


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    return tmp_path


def loads_from_the_cache():
    """Use the kernel as a new process would."""

    @kernel
    def compiled(x):
        return 3 * x

    assert compiled(2) == 6
    return bool(compiled.stats.cache_hits)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"", bytes.upper]
)
def test_a_damaged_cache_is_compiled_again_and_mended(cache, pattern, damage):
    assert not loads_from_the_cache()
    (file,) = cache.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert not loads_from_the_cache()
    assert loads_from_the_cache()


def test_a_full_cache_is_done_without(cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_save_data", full)
    assert not loads_from_the_cache()
    assert not list(cache.rglob("*.nbi"))


def test_a_kernel_is_compiled_again_when_one_that_it_calls_has_changed(cache, monkeypatch):
    monkeypatch.syspath_prepend(cache)
    start = "from rocpanel.common.compiled import kernel\n"
    (cache / "outer.py").write_text(start + "from inner import f\n@kernel\ndef g(): return f()")
    for value in (1, 22):
        (cache / "inner.py").write_text(start + f"@kernel\ndef f(): return {value}")
        importlib.invalidate_caches()
        assert importlib.import_module("outer").g() == value
        del sys.modules["outer"], sys.modules["inner"]
