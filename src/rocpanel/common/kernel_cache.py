"""Numba's cache of compiled code, made so that it can only ever cost a compilation."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.extending import is_jitted


def keep_on_disk(dispatcher: Any) -> Any:
    """As `cache=True` does, which has no setting to go on where the cache is full or damaged."""
    with suppress(RuntimeError, OSError):  # neither the install nor the home folder is writable
        dispatcher._cache = _ForgivingCache(getattr(dispatcher, "py_func", dispatcher))
    return dispatcher


class _ForgivingCache(FunctionCache):
    """The files are pickles, and a damaged pickle can raise any error."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # A kernel holds a copy of each kernel that it calls, and Numba watches only its own file.
        imported = [
            getattr(other, "_cache", None)
            for other in function.__globals__.values()
            if is_jitted(other) and other.__module__ != function.__module__
        ]
        caches = [self, *(cache for cache in imported if isinstance(cache, _ForgivingCache))]
        self._cache_file._source_stamp = [cache._cache_file._source_stamp for cache in caches]

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            return self._forget()

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            self._forget()  # the index is written first, and might now lead to older code

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()
