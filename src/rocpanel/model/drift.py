"""Noticing that new values are not like the training values."""

from functools import partial

import numpy as np

from rocpanel.common.arrays import Flags, Floats
from rocpanel.model.formula import Formula, Level

_FAR_IN_SDS = 6
# The log2 of an intensity or a count is below this.
LARGEST_LOG = 40
_TYPICAL_LOG = 10
_LEAST_LOG_SPREAD = 0.3  # references closer together than this cannot show a log
_MOST_ROWS_COMPARED = 2000
_FEWEST_FOR_A_MEAN = 10
# Base, and what is added first: the logs that tables come in.
_LOGS = ((2, 0), (2, 1), (np.e, 0), (np.e, 1), (10, 0), (10, 1))
_REMEDY = " Scores and calls are not valid until the values are on the training scale."


def shifts(formula: Formula, means: Floats, sds: Floats, values: Floats) -> Floats:
    """Each value's distance from its training mean, in training SDs, after any log."""
    return (formula.transforms.log(np.where(np.isfinite(values), values, np.nan)) - means) / sds


def outside_training_range(formula: Formula, means: Floats, sds: Floats, values: Floats) -> Flags:
    return np.abs(shifts(formula, means, sds, values)) > _FAR_IN_SDS


def have_moved(shifts: Floats) -> Flags:
    """The columns whose mean is over one SD from training, by more than two standard errors."""
    counts = np.count_nonzero(~np.isnan(shifts), axis=0)
    return (np.abs(np.nansum(shifts, axis=0)) > counts + 2 * np.sqrt(counts)) & (
        counts >= _FEWEST_FOR_A_MEAN
    )


def scale_warning(
    formula: Formula, means: Floats, sds: Floats, values: Floats, references: list[Floats]
) -> str | None:
    """A sentence where the markers as a whole are on another scale, else None."""
    step = len(values) // _MOST_ROWS_COMPARED + 1
    values = np.where(formula.measured & np.isfinite(values[::step]), values[::step], np.nan)
    present = ~np.isnan(values)
    for level, raw in zip(formula.levels, references, strict=True):
        if _look_logged(level, raw[::step]):
            return f"These values look logged, unlike those in training.{_REMEDY}"
    if not present.any():
        return None
    if not formula.levels:
        # The second part allows for chance, the first for a cohort that is all of one class.
        markers_a_sample = present.any(axis=0).sum() / len(values)
        needed = 1 + 2.5 * np.sqrt(markers_a_sample)
        # Where raw values are as small as logs, a few low ones can pass for logged by luck.
        small = formula.transforms.unlog(means)[formula.measured].max() < _TYPICAL_LOG
        undone, applied = _gains_from_logs(formula, means, sds, values)
        factor, divided = _gain_from_a_factor(formula, means, sds, values)
        if divided > max(undone, applied):  # which then explains the values better than a log
            undone = applied = 0.0
            if divided > needed:
                return (
                    f"These values are about {factor:.2g} times those in training, as when units "
                    f"differ.{_REMEDY}"
                )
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


def _look_logged(level: Level, references: Floats) -> bool:
    """Whether the references of a level that is a ratio or a total have been logged."""
    if level.rule == "difference" or (references > LARGEST_LOG).any():
        return False
    detected = np.where(references > 0, references, 0)
    # Fractional, yet more than shares or percentages of a total.
    like_logs = bool((detected % 1 > 0).any() and detected.sum() > 101 * len(references))
    if level.rule == "total":
        return like_logs
    # A log leaves the references much closer to each other than their typical values are.
    seen = detected.any(axis=0)
    if np.count_nonzero(seen) < level.fewest_detected:
        return False
    now, then = np.log(detected.mean(axis=0)[seen]).std(), np.log(level.typical[seen]).std()
    if then > _LEAST_LOG_SPREAD:
        return bool(now < then / 2)
    return like_logs and bool(np.median(level.typical) > LARGEST_LOG)


def _log_density(
    formula: Formula, means: Floats, sds: Floats, values: Floats, stretch: Floats | float = 1.0
) -> Floats:
    """Under training, of values that a change of scale has stretched by this much.

    Markers follow Student's t with 4 degrees of freedom, so that no outlier decides it.
    """
    knees = formula.transforms.knees
    slope = stretch / np.where(knees > 0, np.hypot(knees, values), 1)
    return np.log(slope) - 2.5 * np.log1p(shifts(formula, means, sds, values) ** 2 / 4)


def _gain_from_a_factor(
    formula: Formula, means: Floats, sds: Floats, values: Floats
) -> tuple[float, float]:
    """The values' usual ratio to training, and how much likelier a sample is without it."""
    density, typical = partial(_log_density, formula, means, sds), formula.transforms.unlog(means)
    values = np.where(values == 0, np.nan, values)
    comparable = (values > 0) & (typical > 0)
    if len(values) < _FEWEST_FOR_A_MEAN or not comparable.any():  # a few may truly be high or low
        return 1.0, -np.inf
    factor = float(np.median((values / np.where(typical > 0, typical, 1))[comparable]))
    gain = np.nansum(density(values / factor, 1 / factor) - density(values))
    return factor, gain / len(values)


def _gains_from_logs(
    formula: Formula, means: Floats, sds: Floats, values: Floats
) -> tuple[float, float]:
    """How much likelier a sample is under training once a log is undone, and once one is taken.

    Each is a mean log likelihood ratio, for the best of the usual logs.
    """
    knees, density = formula.transforms.knees, partial(_log_density, formula, means, sds)
    # A zero is a spike that stays zero, and has no density.
    values = np.where(values == 0, np.nan, values)
    as_given = density(values)
    logs = values.clip(-LARGEST_LOG, LARGEST_LOG)
    raw = np.where(values > 0, values, np.nan)
    undone, applied = [], []
    for base, offset in _LOGS:
        powers = base**logs
        undone.append(np.nansum(density(powers - offset, powers * np.log(base)) - as_given))
        logged = np.log(raw + offset) / np.log(base)
        applied.append(np.nansum(density(logged, 1 / ((raw + offset) * np.log(base))) - as_given))
    # Raw values are mostly positive, and logs are small.
    trained_on_raw = ((knees > 0) | (means > 0))[formula.measured].all()
    could_be_logs = not (values > LARGEST_LOG).any()
    could_be_raw = 3 * np.count_nonzero(values < 0) < np.count_nonzero(values > 0)
    return (
        max(undone) / len(values) if trained_on_raw and could_be_logs else 0.0,
        max(applied) / len(values) if could_be_raw else 0.0,
    )
