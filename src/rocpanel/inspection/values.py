"""One pass over the matrix for its range and its gaps."""

from dataclasses import dataclass

import numpy as np

from rocpanel.study import Study, without_columns

BLOCK_CELLS = 1 << 18
_MEDIAN_VALUES = 200_000


@dataclass(frozen=True)
class Scale:
    """The range of the values. `median` is of an even sample of them in a large study."""

    minimum: float
    median: float
    maximum: float
    whole: bool
    zeros: float

    def __str__(self) -> str:
        if np.isnan(self.minimum):
            return "none"
        if self.whole and self.minimum >= 0:
            kind = "whole numbers, none negative"
        elif max(-self.minimum, self.maximum) > 100:
            kind = "a wide range, like raw intensities or concentrations"
        elif self.minimum >= 0 and self.maximum <= 1:
            kind = "between 0 and 1, like proportions"
        else:
            kind = "a narrow range, like logged or scaled values"
        zeros = f"; {self.zeros:.1%} are 0" if self.zeros >= 0.001 else ""
        return f"{self.minimum:.4g} to {self.maximum:.4g}, median {self.median:.4g}: {kind}{zeros}"


@dataclass(frozen=True)
class Profile:
    """`missing` is a share by sample; `varies` and `is_indicator` by feature."""

    scale: Scale
    missing: np.ndarray
    varies: np.ndarray
    is_indicator: np.ndarray


def feature_matrix(study: Study) -> np.ndarray:
    """The values without the covariates. For a study that was read from a file, it is a view."""
    matrix = without_columns(study.X, study.covariates).to_numpy()
    return matrix if matrix.dtype.kind == "f" else matrix.astype(float)


def covariate_gaps(study: Study) -> dict[str, int]:
    """How many samples lack each covariate that has gaps."""
    gaps = {name: int(study.X[name].isna().sum()) for name in study.covariates}
    return {name: count for name, count in gaps.items() if count}


def profile_values(matrix: np.ndarray) -> Profile:
    height, width = matrix.shape
    low, high = np.full(width, np.nan), np.full(width, np.nan)
    gaps = np.zeros(height)
    whole, zeros = np.ones(width, dtype=bool), 0
    # Tiles, so that a block stays in the cache whichever side is the long one.
    across = max(1, min(width, BLOCK_CELLS // 32))
    down = BLOCK_CELLS // across
    for top in range(0, height, down):
        for left in range(0, width, across):
            rows, columns = slice(top, top + down), slice(left, left + across)
            block = matrix[rows, columns]
            gap = np.isnan(block)
            low[columns] = np.fmin(low[columns], np.fmin.reduce(block))
            high[columns] = np.fmax(high[columns], np.fmax.reduce(block))
            zeros += int(np.count_nonzero(block == 0))
            if gap.any():
                gaps[rows] += gap.sum(axis=1)
                block = np.where(gap, 0, block)
            if whole[columns].any():
                whole[columns] &= (block == np.rint(block)).all(axis=0)

    if matrix.size > _MEDIAN_VALUES:
        random = np.random.default_rng(0)
        some = matrix[tuple(random.integers(size, size=_MEDIAN_VALUES) for size in matrix.shape)]
    else:
        some = matrix.ravel()
    some = some[~np.isnan(some)]
    scale = Scale(
        minimum=float(np.fmin.reduce(low, initial=np.nan)),
        median=float(np.median(some)) if len(some) else np.nan,
        maximum=float(np.fmax.reduce(high, initial=np.nan)),
        whole=bool(whole.all()),
        zeros=zeros / max(1, matrix.size),
    )
    return Profile(scale, gaps / max(1, width), high > low, whole & (high - low == 1))
