"""Noticing that new values are not like the training values."""

import numpy as np

from rocpanel.common.arrays import Flags, Floats
from rocpanel.model.formula import Formula

_FAR_IN_SDS = 6
# The log2 of an intensity or a count is below this.
_LARGEST_LOG = 40
_TYPICAL_LOG = 10
_MOST_ROWS_COMPARED = 2000
# Base, and what is added first: the logs that tables come in.
_LOGS = ((2, 0), (2, 1), (np.e, 0), (np.e, 1), (10, 0), (10, 1))
_REMEDY = " Scores and calls are not valid until the values are on the training scale."


def shifts(formula: Formula, means: Floats, sds: Floats, values: Floats) -> Floats:
    """Each value's distance from its training mean, in training SDs, after any log."""
    return (formula.standardise(values) * formula.spreads + formula.centres - means) / sds


def outside_training_range(formula: Formula, means: Floats, sds: Floats, values: Floats) -> Flags:
    return np.abs(shifts(formula, means, sds, values)) > _FAR_IN_SDS


def scale_warning(
    formula: Formula, means: Floats, sds: Floats, values: Floats, library: Floats | None = None
) -> str | None:
    """A sentence where the markers as a whole are on another scale, else None."""
    step = len(values) // _MOST_ROWS_COMPARED + 1
    values = np.where(formula.measured, values[::step], np.nan)
    present = ~np.isnan(values)
    if library is not None and _look_logged(library[::step]):
        return f"The panel was trained on counts, but these values look logged.{_REMEDY}"
    if not present.any():
        return None
    if library is None:
        # The second part allows for chance, the first for a cohort that is all of one class.
        markers_a_sample = present.any(axis=0).sum() / len(values)
        needed = 1 + 2.5 * np.sqrt(markers_a_sample)
        # Where raw values are as small as logs, a few low ones can pass for logged by luck.
        small = formula.scale.unlog(means[formula.measured]).max() < _TYPICAL_LOG
        undone, applied = _gains_from_logs(formula, means, sds, values)
        if undone > needed + 3 * markers_a_sample * small:
            return f"These values look logged, unlike those in training, or units differ.{_REMEDY}"
        if applied > needed:
            return f"The training values look logged, unlike these, or units differ.{_REMEDY}"
    far_share = outside_training_range(formula, means, sds, values)[present].mean()
    if far_share >= 0.5:
        return (
            f"{far_share:.0%} of the marker values are over {_FAR_IN_SDS} SDs from their training "
            f"means, as when one table is logged and the other is not, or units differ.{_REMEDY}"
        )
    return None


def _look_logged(counts: Floats) -> bool:
    """Small and fractional, yet more than shares or percentages of a library."""
    small = not (counts > _LARGEST_LOG).any()
    return bool(small and (counts % 1 > 0).any() and np.nansum(counts) > 101 * len(counts))


def _gains_from_logs(
    formula: Formula, means: Floats, sds: Floats, values: Floats
) -> tuple[float, float]:
    """How much likelier a sample is under training once a log is undone, and once one is taken.

    Each is a mean log likelihood ratio, for the best of the usual logs. Markers follow Student's t
    with 4 degrees of freedom, so that no outlier decides it.
    """
    knee = formula.scale.log_knee

    def density(candidate: Floats, stretch: Floats | float) -> Floats:
        slope = stretch if knee is None else stretch / np.hypot(knee, candidate)
        return np.log(slope) - 2.5 * np.log1p(shifts(formula, means, sds, candidate) ** 2 / 4)

    # A zero is a spike that stays zero, and has no density.
    values = np.where(values == 0, np.nan, values)
    as_given = density(values, 1.0)
    logs = values.clip(-_LARGEST_LOG, _LARGEST_LOG)
    raw = np.where(values > 0, values, np.nan)
    undone, applied = [], []
    for base, offset in _LOGS:
        powers = base**logs
        undone.append(np.nansum(density(powers - offset, powers * np.log(base)) - as_given))
        logged = np.log(raw + offset) / np.log(base)
        applied.append(np.nansum(density(logged, 1 / ((raw + offset) * np.log(base))) - as_given))
    # Raw values are mostly positive, and logs are small.
    trained_on_raw = knee is not None or (means[formula.measured] > 0).all()
    could_be_logs = not (values > _LARGEST_LOG).any()
    could_be_raw = 3 * np.count_nonzero(values < 0) < np.count_nonzero(values > 0)
    return (
        max(undone) / len(values) if trained_on_raw and could_be_logs else 0.0,
        max(applied) / len(values) if could_be_raw else 0.0,
    )
