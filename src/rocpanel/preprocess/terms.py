"""The candidates' training values as the solvers want them: a standardised row for each.

This is the compiled twin of `Formula.terms`; a test holds the two together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel, row_dots, soft_log
from rocpanel.model import Formula
from rocpanel.preprocess.matrix import Matrix, read_only
from rocpanel.preprocess.survey import Reading, Survey, read

_CELLS_AT_A_TIME = 2**17


@dataclass(frozen=True)
class Terms:
    """`z` is columns x training rows, each with mean 0 and SD 1, or all 0 if it is constant."""

    columns: Ints
    z: Floats
    means: Floats
    sds: Floats
    centres: Floats
    spreads: Floats
    offsets: Floats  # a formula's term is offset + z / gain
    gains: Floats

    @cached_property
    def spikiness(self) -> Floats:
        """How much a squash shrank each term's SD, over the median term's. It is large where a
        few extreme values made most of the variance."""
        shrinkage = np.maximum(self.gains * self.sds / self.spreads, 1)
        return shrinkage / np.sort(shrinkage)[len(shrinkage) // 2]


@dataclass(frozen=True)
class TermMaker:
    """Makes terms for one training set. `shares` weighs the rows for the centre of a squash."""

    matrix: Matrix
    rows: Ints
    found: Survey
    shares: Floats
    squash: bool

    def make(self, columns: Ints) -> Terms:
        """Terms for `columns` of the matrix, any covariates last."""
        found, n_features = self.found, self.matrix.n_features
        n_measured = int(np.count_nonzero(columns < n_features))
        z = np.empty((len(columns), len(self.rows)))
        _gather(
            read_only(self.matrix.features),
            self.rows,
            columns[:n_measured],
            found.row_factors,
            found.reading,
            z,
        )
        if n_measured < len(columns):
            z[n_measured:] = self.matrix.clinical[self.rows][:, columns[n_measured:] - n_features].T
        return Terms(columns, z, *_standardise(z, self.shares, n_measured * self.squash))

    def formula(self, terms: Terms, chosen: Ints, coefficients: Floats) -> Formula:
        """The formula whose scores are `coefficients @ z[chosen]`, up to a constant."""
        measured = terms.columns[chosen] < self.matrix.n_features
        return Formula(
            self.found.scale,
            measured,
            measured & self.squash,
            terms.centres[chosen],
            terms.spreads[chosen],
            coefficients * terms.gains[chosen],
        )

    def products(self, columns: Ints, vectors: Floats) -> Floats:
        """Vectors x columns: each vector's product with each term, a few terms at a time."""
        products = np.empty((len(vectors), len(columns)))
        step = max(64, _CELLS_AT_A_TIME // len(self.rows))
        for start in range(0, len(columns), step):
            z = self.make(columns[start : start + step]).z
            for vector, out in zip(vectors, products, strict=True):
                row_dots(z, np.arange(len(z)), vector, out[start:])
        return products


@kernel
def _gather(
    features: Floats,
    rows: Ints,
    columns: Ints,
    row_factors: Floats,
    reading: Reading,
    z: Floats,
) -> None:
    # A few rows at a time, so that their pages and cache lines serve many columns.
    for start in range(0, len(rows), 32):
        block, factors = rows[start : start + 32], row_factors[start : start + 32]
        for j in range(len(columns)):
            column, out = np.uint64(columns[j]), z[j, start : start + 32]
            for i in range(len(block)):
                out[i] = read(features[np.uint64(block[i]), column], reading) * factors[i]
    if reading.knee:
        soft_log(z.reshape(z.size)[: len(columns) * len(rows)], reading.knee)


@kernel
def _standardise(
    z: Floats, shares: Floats, n_squashed: int
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
    n_terms, n_rows = z.shape
    means, sds = np.empty(n_terms), np.empty(n_terms)
    centres, spreads = np.empty(n_terms), np.empty(n_terms)
    offsets, gains = np.zeros(n_terms), np.empty(n_terms)
    for j in range(n_terms):
        present, total, weight, weighted = 1e-300, 0.0, 1e-300, 0.0
        for i in range(n_rows):
            known = z[j, i] == z[j, i]
            x, share = (z[j, i], shares[i]) if known else (0.0, 0.0)
            present += 1.0 if known else 0.0
            total += x
            weight += share
            weighted += share * x
        mean, squares, distance = total / present, 0.0, 0.0
        for i in range(n_rows):
            x = z[j, i] - mean if z[j, i] == z[j, i] else 0.0
            squares += x * x
            distance += abs(x)
        sd = np.sqrt(squares / n_rows)
        varies, squashed = sd > 1e-13 * abs(mean), j < n_squashed
        means[j], sds[j] = mean, sd if varies else 1.0
        # A squash is steepest midway between the classes, where it matters.
        centres[j] = centre = weighted / weight if squashed else mean
        spreads[j] = sds[j] * (_squash_width(distance / n_rows / sds[j], n_rows) if squashed else 1)
        gains[j] = 1.0 if varies else 0.0
        scale = gains[j] / spreads[j]
        for i in range(n_rows):
            z[j, i] = (z[j, i] - centre) * scale if z[j, i] == z[j, i] else 0.0
        if squashed and varies:
            total, squares = 0.0, 0.0
            for i in range(n_rows):
                z[j, i] /= np.sqrt(1 + z[j, i] ** 2)
                total += z[j, i]
                squares += z[j, i] ** 2
            offsets[j] = offset = total / n_rows
            gains[j] = gain = 1 / np.sqrt(squares / n_rows - offset * offset)
            for i in range(n_rows):
                z[j, i] = (z[j, i] - offset) * gain
    return means, sds, centres, spreads, offsets, gains


@kernel
def _squash_width(mean_distance: float, n_rows: int) -> float:
    """A squashed term is about linear within this many SDs of its centre, and levels off past it.

    Squashing costs a little where values are normal, so it eases once there are enough samples to
    show that a feature has no outliers: its mean distance from the mean is then 0.8 SD or more.
    """
    light_tails = min(max((mean_distance - 0.72) / 0.06, 0.0), 1.0)
    return 1.5 * (1 + light_tails * min(max(n_rows - 100, 0) / 300, 3.0))
