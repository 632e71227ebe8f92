"""The settings under which the numerical code runs.

A kernel may call the kernels that its file imports, but use only that file's own constants, since
the cache would not notice a change in any other. Kernels are written as plain loops, since array
expressions take several times longer to compile.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from threadpoolctl import ThreadpoolController

from rocpanel.common.kernel_cache import keep_on_disk

_Result = TypeVar("_Result")


def _compiler(*liberties: str) -> Callable[[Callable[..., _Result]], Callable[..., _Result]]:
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": set(liberties), "nogil": True}
    # No kernel is called through a C pointer, and leaving that wrapper out shortens compilation.
    options["no_cfunc_wrapper"] = True
    # Across a call that is not inlined, Numba counts the references to every array that is passed.
    options["forceinline"] = True

    def compile_lazily(function: Callable[..., _Result]) -> Callable[..., _Result]:
        return cast(Callable[..., _Result], keep_on_disk(njit(**options)(function)))

    return compile_lazily


# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
kernel = _compiler("reassoc", "contract", "nsz")
# For routines whose order of operations matters.
strict_kernel = _compiler("contract")


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep matrix products on one thread, so that their rounding does not depend on the cores."""
    pools = _blas_pools()
    already = all(pool.num_threads == 1 for pool in pools.lib_controllers)
    with nullcontext() if already else pools.limit(limits=1):
        yield


@cache  # finding the libraries takes longer than a small fit
def _blas_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if a kernel has to be compiled, rather than loaded from the cache."""

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _: event.Event) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
