"""From raw values to scores, probabilities and calls: the one place where a sample is scored."""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Flags, Floats

PER_MILLION = 1e6


@dataclass(frozen=True)
class ValueScale:
    """What is done to every measured value before anything else.

    `log_knee` is the c of asinh(x / c): a log for x well above c, and linear near and below
    zero. It is None where values are not logged.
    """

    zero_is_missing: bool = False
    counts: bool = False
    log_knee: float | None = None
    floor: float | None = None
    ceiling: float | None = None

    def normalise(self, values: Floats, library: Floats | None) -> Floats:
        """Apply the steps before the log. `library` has the columns that sum to a library size."""
        values = np.asarray(values, dtype=float)
        if self.zero_is_missing:
            values = np.where(values == 0, np.nan, values)
        if self.floor is not None or self.ceiling is not None:
            values = np.clip(values, self.floor, self.ceiling)
        if library is None:
            return values
        return values * depth_factors(np.nansum(library, axis=1, dtype=float))[:, None]

    def log(self, values: Floats) -> Floats:
        return values if self.log_knee is None else np.arcsinh(values / self.log_knee)

    def unlog(self, values: Floats) -> Floats:
        return values if self.log_knee is None else np.sinh(values) * self.log_knee


def depth_factors(library_sizes: Floats) -> Floats:
    """What turns each sample's counts into counts per million; NaN for an empty library."""
    return PER_MILLION / np.where(library_sizes > 0, library_sizes, np.nan)


@dataclass(frozen=True)
class Formula:
    """A weighted sum of terms, each made from one column.

    A term is u = (x - centre) / spread, with x logged first where it is `measured` (covariates
    are not), and 0 where x is missing. Where `squashed` it is u / sqrt(1 + u^2), so that no
    outlier can carry a score.
    """

    scale: ValueScale
    measured: Flags
    squashed: Flags
    centres: Floats
    spreads: Floats
    weights: Floats  # scores x terms

    def standardise(self, values: Floats) -> Floats:
        """u for normalised `values`, samples x terms, with gaps still NaN."""
        logged = np.where(self.measured, self.scale.log(values), values)
        return (logged - self.centres) / self.spreads

    def terms(self, values: Floats) -> Floats:
        standard = self.standardise(values)
        standard[np.isnan(standard)] = 0
        return np.where(self.squashed, standard / np.hypot(1, standard), standard)

    def scores(self, values: Floats) -> Floats:
        """Samples x scores."""
        # One memory order and no BLAS: a sample's score never depends on its neighbours.
        terms = np.ascontiguousarray(self.terms(values))
        return np.einsum("it,st->is", terms, np.ascontiguousarray(self.weights))
