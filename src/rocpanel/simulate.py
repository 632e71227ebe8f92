"""The simulation designs of Ma and Huang (2005) and Wang et al. (2007), and a follow-up.

In both papers, features are normal with variance 1, and a fraction of them are higher in cases.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from rocpanel.common.arguments import finite_number, number_above, whole_number
from rocpanel.common.errors import InputError
from rocpanel.roc.inputs import check_proportion

Seed = int | np.random.Generator | None

# Each setting is keyword arguments for the paper's function.
MA_HUANG_SETTINGS = tuple(
    {"n_cases": n_cases, "n_controls": n_controls, "fraction": fraction, "shift": shift}
    for (n_cases, n_controls), fraction, shift in product(
        [(15, 15), (10, 20), (50, 50), (30, 70)], [0.05, 0.5], [5.0, 1.5]
    )
)
WANG_SETTINGS = tuple(
    {"fraction": fraction, "shift": shift, "correlation": correlation}
    for (fraction, correlation), shift in product([(0.01, 0.0), (0.05, 0.0), (0.05, 0.5)], [1.5, 2])
)


class Simulation(NamedTuple):
    """Samples x features; 1 for a case, with the cases first; the shifted features' positions."""

    X: np.ndarray
    y: np.ndarray
    shifted: np.ndarray


def shifted_normal(
    n_cases: int,
    n_controls: int,
    n_features: int,
    *,
    fraction: float,
    shift: float,
    correlation: float = 0.0,
    scattered: bool = False,
    random_state: Seed = None,
) -> Simulation:
    """Standard normal features, of which `fraction` have mean `shift` in cases.

    Parameters
    ----------
    fraction : float
        0 gives pure noise.
    correlation : float
        Within a class, features i and j have correlation `correlation ** |i - j|`.
    scattered : bool
        Space the shifted features evenly. Otherwise they come first, and so are correlated with
        each other. Neither paper says where they lie.

    Returns
    -------
    Simulation
    """
    sizes = {"n_cases": n_cases, "n_controls": n_controls, "n_features": n_features}
    for name, size in sizes.items():
        whole_number(name, size, 1, 10**9)
    check_proportion("fraction", fraction)
    n_shifted = round(fraction * n_features)
    if fraction and not n_shifted:
        raise InputError(
            f"A fraction of {fraction} of {n_features} features shifts none. "
            "Raise either, or give fraction=0 for pure noise."
        )
    number_above("correlation", correlation, -1, 1)
    finite_number("shift", shift)

    X = np.random.default_rng(random_state).standard_normal((n_cases + n_controls, n_features))
    if correlation:
        # An autoregression along the features has this correlation, with no p x p matrix.
        X[:, 1:] *= np.sqrt(1 - correlation**2)
        for j in range(1, n_features):
            X[:, j] += correlation * X[:, j - 1]
    shifted = np.arange(n_shifted)
    if scattered and n_shifted:
        shifted = shifted * n_features // n_shifted
    X[:n_cases, shifted] += shift
    return Simulation(X, np.repeat([1, 0], [n_cases, n_controls]), shifted)


def ma_huang(
    n_cases: int = 50,
    n_controls: int = 50,
    *,
    fraction: float = 0.05,
    shift: float = 1.5,
    correlation: float = 0.0,
    random_state: Seed = None,
) -> Simulation:
    """One data set of the 2005 design: 1,000 features, independent in the paper.

    The paper trains on a random two thirds of it. `MA_HUANG_SETTINGS` has its 16 settings.
    """
    return shifted_normal(
        n_cases,
        n_controls,
        1000,
        fraction=fraction,
        shift=shift,
        correlation=correlation,
        random_state=random_state,
    )


def wang(
    *,
    fraction: float = 0.05,
    shift: float = 1.5,
    correlation: float = 0.0,
    scattered: bool = False,
    random_state: Seed = None,
) -> tuple[Simulation, Simulation]:
    """The 2007 design on 500 features: a training set of 50 a class, and a test set of 20.

    The paper's correlated design has `correlation=0.5`. `WANG_SETTINGS` has its 6 settings.
    """
    rng = np.random.default_rng(random_state)
    train, test = (
        shifted_normal(
            n,
            n,
            500,
            fraction=fraction,
            shift=shift,
            correlation=correlation,
            scattered=scattered,
            random_state=rng,
        )
        for n in (50, 20)
    )
    return train, test


def proportional_hazards(
    n_samples: int = 200,
    n_features: int = 100,
    *,
    effects: Sequence[float] = (0.7, -0.7, 0.7),
    censored: float = 0.3,
    random_state: Seed = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Standard normal features and exponential times, as `X` and the `y` of `SurvivalPanel`.

    Parameters
    ----------
    effects : sequence of float
        The log hazard ratios of the first features. With none, the data are pure noise.
    censored : float
        The share that would be censored with no effects. Censoring is at random.
    """
    whole_number("n_samples", n_samples, 1, 10**9)
    whole_number("n_features", n_features, max(len(effects), 1), 10**9)
    check_proportion("censored", censored)
    rng = np.random.default_rng(random_state)
    X = rng.standard_normal((n_samples, n_features))
    hazards = (1 - censored) * np.exp(X[:, : len(effects)] @ np.array(effects, dtype=float))
    y = np.empty(n_samples, [("event", bool), ("time", float)])
    # Whichever comes first ends the follow-up, at the sum of the two hazards.
    y["time"] = rng.exponential(1 / (hazards + censored))
    y["event"] = rng.random(n_samples) < hazards / (hazards + censored)
    return X, y
