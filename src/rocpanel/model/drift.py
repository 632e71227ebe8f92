"""Noticing that new values are not like the training values."""

import numpy as np

from rocpanel.arrays import Flags, Floats
from rocpanel.model.formula import Formula

_FAR_IN_SDS = 6
# The log2 of an intensity or a count is below this.
_LARGEST_LOG = 40


def shifts(formula: Formula, means: Floats, sds: Floats, values: Floats) -> Floats:
    """Each value's distance from its training mean, in training SDs, after any log."""
    return (formula.standardise(values) * formula.spreads + formula.centres - means) / sds


def outside_training_range(formula: Formula, means: Floats, sds: Floats, values: Floats) -> Flags:
    return np.abs(shifts(formula, means, sds, values)) > _FAR_IN_SDS


def scale_warning(formula: Formula, means: Floats, sds: Floats, values: Floats) -> str | None:
    """A sentence where the markers as a whole are on another scale, else None."""
    present = ~np.isnan(values) & formula.measured
    if not present.any():
        return None
    remedy = " Scores and calls are not valid until the values are on the training scale."
    largest = values[present].max()
    if formula.scale.log_knee is not None and 0 < largest < _LARGEST_LOG:
        # One sample may lie low by chance; the highest of many cannot lie below the mean.
        margin = 2 if len(values) < 10 else 0
        expected = formula.scale.unlog(means - margin * sds)[present.any(axis=0)].max()
        typical = formula.scale.unlog(means)[present.any(axis=0)].max()
        if largest < expected or largest < typical / 20:
            return (
                f"The panel was trained on raw values of around {typical:.3g}, but no marker here "
                f"exceeds {largest:.3g}: these values look logged already.{remedy}"
            )
    far_share = outside_training_range(formula, means, sds, values)[present].mean()
    if far_share >= 0.5:
        return (
            f"{far_share:.0%} of the marker values are over {_FAR_IN_SDS} SDs from their training "
            f"means, as when one table is logged and the other is not, or units differ.{remedy}"
        )
    return None
