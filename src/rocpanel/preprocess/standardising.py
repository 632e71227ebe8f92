"""The compiled steps from a tile of transformed values (rows x columns) to standardised terms."""

import numpy as np

from rocpanel.common.arrays import Flags, Floats
from rocpanel.common.compiled import kernel

# A squashed term is about linear within this many SDs of its centre, and levels off past them.
_SQUASH_WIDTH = 2.0
# A marker of a subtype is far above the controls in some cases, and like them in most. Its term is
# flat over the controls' own range, where it would add only noise.
_FAR, _NEAR = 3.0, 1.0  # in the controls' SDs
_LEAST_FAR_SHARE = 0.15  # of the cases past _NEAR; a plain shift takes under a third as many
_ROWS_AT_ONCE = 64  # of a tile that is being transposed, so that they stay in the cache


@kernel
def subtype_onsets(tile: Floats, is_case: Flags, fewest_far: float) -> Floats:
    """Where each marker of a subtype leaves the controls' range; minus infinity for the others."""
    is_control, n_cases = np.empty(len(tile)), 0
    for i in range(len(tile)):
        is_control[i], n_cases = not is_case[i], n_cases + is_case[i]
    means, counts = _means(tile, is_control)
    sds = _sums_of_squares(tile, is_control, means)
    for j in range(len(sds)):
        sds[j] = np.sqrt((sds[j] + 1e-300) / counts[j])
    far, not_near = np.zeros(len(sds)), np.zeros(len(sds))
    for i in range(len(tile)):
        # A control that is as far out, or a case that is far the other way, counts against it.
        case, credit = 1 - is_control[i], 1.0 if is_case[i] else -2.0
        for j in range(len(sds)):
            away, bar = tile[i, j] - means[j], _FAR * sds[j]
            not_near[j] += case if away > _NEAR * sds[j] else 0.0
            far[j] += (credit if away > bar else 0.0) - (2.0 if away < -bar else 0.0)
    onsets = np.empty(len(sds))
    for j in range(len(sds)):
        enough = far[j] >= max(fewest_far, _LEAST_FAR_SHARE * not_near[j])
        onsets[j] = means[j] + _NEAR * sds[j] if enough and 2 * not_near[j] < n_cases else -np.inf
    return onsets


@kernel
def standardise(
    tile: Floats, shares: Floats, squash: bool
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """The `z`, `centres`, `spreads`, `offsets` and `gains` of `Terms`. Overwrites the tile."""
    alike, (n_rows, n_terms) = np.ones(len(tile)), tile.shape
    means = _means(tile, alike)[0]
    # A squash is steepest midway between the classes, where it matters.
    centres = _means(tile, shares)[0] if squash else means
    spreads, scales = _sums_of_squares(tile, alike, means), np.empty(n_terms)
    offsets: Floats = np.zeros(n_terms)
    gains = np.empty(n_terms)
    for j in range(n_terms):
        sd = np.sqrt(spreads[j] / n_rows)  # with each blank at the mean
        gains[j] = sd > 1e-13 * abs(means[j])
        spreads[j] = (sd if gains[j] else 1.0) * (_SQUASH_WIDTH if squash else 1.0)
        scales[j] = gains[j] / spreads[j]
    for i in range(n_rows):
        for j in range(n_terms):
            u = (tile[i, j] - centres[j]) * scales[j] if tile[i, j] == tile[i, j] else 0.0
            tile[i, j] = u / np.sqrt(1 + u * u) if squash else u
    if squash:
        offsets = _means(tile, alike)[0]
        squares = _sums_of_squares(tile, alike, offsets)
        for j in range(n_terms):
            gains[j] = np.sqrt(n_rows / squares[j]) if gains[j] else 0.0
    z = np.empty((n_terms, n_rows))
    for first in range(0, n_rows, _ROWS_AT_ONCE):
        for j in range(n_terms):
            offset, gain = offsets[j], gains[j]
            for i in range(np.uint64(first), np.uint64(min(first + _ROWS_AT_ONCE, n_rows))):
                z[j, i] = (tile[i, j] - offset) * gain
    return z, centres, spreads, offsets, gains


@kernel
def _means(tile: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's weighted mean without its blanks, and the weight that went into it."""
    means, totals = np.zeros(tile.shape[1]), np.full(tile.shape[1], 1e-300)
    for i in range(len(tile)):
        weight = weights[i]
        for j in range(len(means) if weight else 0):
            known = tile[i, j] == tile[i, j]
            means[j] += weight * tile[i, j] if known else 0.0
            totals[j] += weight if known else 0.0
    for j in range(len(means)):
        means[j] /= totals[j]
    return means, totals


@kernel
def _sums_of_squares(tile: Floats, weights: Floats, means: Floats) -> Floats:
    sums = np.zeros(len(means))
    for i in range(len(tile)):
        weight = weights[i]
        for j in range(len(means) if weight else 0):
            away = tile[i, j] - means[j]
            sums[j] += weight * away * away if away == away else 0.0
    return sums
