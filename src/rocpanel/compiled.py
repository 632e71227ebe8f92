"""The compiler settings, and the small numerical routines that every kernel shares.

Kernels are written as plain loops: array expressions take several times longer to compile.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.kernel_cache import keep_on_disk

_Result = TypeVar("_Result")


def source_digest(package: Path) -> str:
    """A short hash of every file in `package` that has kernels."""
    sources = (path.read_bytes() for path in sorted(package.rglob("*.py")))
    return sha256(b"".join(source for source in sources if b"@kernel" in source)).hexdigest()[:8]


_DIGEST = source_digest(Path(__file__).parent)


def _compiler(*liberties: str) -> Callable[[Callable[..., _Result]], Callable[..., _Result]]:
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": set(liberties), "nogil": True}
    # No kernel is called through a C pointer, and leaving that wrapper out shortens compilation.
    options["no_cfunc_wrapper"] = True

    def compile_lazily(function: Callable[..., _Result]) -> Callable[..., _Result]:
        # Numba checks only a kernel's own file, so after an upgrade it would keep the old copy of
        # one that it calls from another. Its cache goes by name, so the name follows them all.
        function.__qualname__ += f"_{_DIGEST}"
        return cast(Callable[..., _Result], keep_on_disk(njit(**options)(function)))

    return compile_lazily


# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
kernel = _compiler("reassoc", "contract", "nsz")
# For routines whose order of operations matters.
_strict_kernel = _compiler("contract")

_LN2 = math.log(2)
_LN2_HIGH = float(np.float32(_LN2))
_LN2_LOW = -1.904654299957768e-09
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))


@_strict_kernel
def exponentiate(values: Floats) -> None:
    """Replace each value, within +-700, by its exponential. Unlike libm's, this vectorises."""
    for i in range(len(values)):
        doublings = np.floor(values[i] * (1 / _LN2) + 0.5)
        rest = values[i] - doublings * _LN2_HIGH - doublings * _LN2_LOW
        series = 0.0
        for coefficient in _EXP_SERIES:
            series = series * rest + coefficient
        values[i] = series * np.int64((np.int32(doublings) + 1023) << 52).view(np.float64)


@_strict_kernel
def soft_log(values: Floats, knee: float) -> None:
    """Replace each x by asinh(x / knee), to about 1e-15; NaN stays NaN. This vectorises too."""
    for i in range(len(values)):
        x = values[i] * (1 / knee)
        bits = np.float64(abs(x) + math.sqrt(x * x + 1)).view(np.int64)
        # Split the argument of the log into 2^exponent * mantissa, the mantissa near 1.
        exponent = (bits - _SQRT_HALF_BITS) >> 52
        mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
        ratio = (mantissa - 1) / (mantissa + 1)
        series = 0.0
        for coefficient in _ATANH_SERIES:
            series = series * (ratio * ratio) + coefficient
        log = np.int32(exponent) * _LN2 + ratio * series
        values[i] = math.copysign(log, x) if x == x else x


@kernel
def row_dot(matrix: Floats, row: int, vector: Floats) -> float:
    """The product of one row of `matrix` with `vector`."""
    total = 0.0
    for i in range(len(vector)):
        total += matrix[row, i] * vector[i]
    return total


@kernel
def row_dots(matrix: Floats, rows: Ints, vector: Floats, out: Floats) -> None:
    """The same for many rows. Four at a time share a loop, whose set-up outweighs a short row."""
    last = len(rows) - 1
    for first in range(0, len(rows), 4):
        # Past the end the last row is repeated, so that equal rows always give equal sums.
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b, c, d = rows[first], rows[second], rows[third], rows[fourth]
        sum_a = sum_b = sum_c = sum_d = 0.0
        for i in range(len(vector)):
            sum_a += matrix[a, i] * vector[i]
            sum_b += matrix[b, i] * vector[i]
            sum_c += matrix[c, i] * vector[i]
            sum_d += matrix[d, i] * vector[i]
        out[first], out[second], out[third], out[fourth] = sum_a, sum_b, sum_c, sum_d


@kernel
def kth_smallest(values: Floats, k: int) -> float:
    """Quickselect, counting from 0. Leaves the smaller values before position k."""
    left, right = 0, len(values) - 1
    while left < right:
        pivot = values[k]
        i, j = left, right
        while i <= j:
            while values[i] < pivot:
                i += 1
            while pivot < values[j]:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i += 1
                j -= 1
        if j < k:
            left = i
        if k < i:
            right = j
    return values[k]


@kernel
def position_of_max(values: Floats) -> int:
    """The first position of the largest value."""
    best = 0
    for i in range(len(values)):
        if values[i] > values[best]:
            best = i
    return best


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
