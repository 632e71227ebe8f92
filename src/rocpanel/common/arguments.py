"""Checks on the numbers that users pass, with messages that name the argument."""

import math
from numbers import Integral, Real

import numpy as np

from rocpanel.common.errors import InputError

Seed = int | np.random.Generator | np.random.RandomState | None


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def finite_number(name: str, value: object) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def number_from(name: str, value: object, least: float, most: float = math.inf) -> float:
    """A finite number in the closed range."""
    if not isinstance(value, Real) or not least <= float(value) <= most or math.isinf(value):
        limit = f"from {least:g} to {most:g}" if most < math.inf else f"of at least {least:g}"
        raise InputError(f"{name} must be a number {limit}, not {value!r}.")
    return float(value)


def number_above(name: str, value: object, low: float, high: float = math.inf) -> float:
    """A number in the open range."""
    if not isinstance(value, Real) or not low < float(value) < high:
        limit = f"above {low:g}" + (f" and below {high:g}" if high < math.inf else "")
        raise InputError(f"{name} must be a number {limit}, not {value!r}.")
    return float(value)


def seed_from(random_state: Seed) -> int:
    """One number that fixes every random choice; a fresh one for None."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    return whole_number("The seed", random_state, 0, 2**63 - 1)
