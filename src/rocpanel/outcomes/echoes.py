"""Columns that repeat a follow-up: other endpoints, and the time in another unit or form."""

import re
from collections.abc import Sequence
from math import lgamma, log

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints

_ENDPOINT = (
    r"os|pfs|dfs|rfs|dss|dmfs|mfs|pfi|dfi|bcr|ttp|tte|fu|cens(or(ed|ing)?)?|event|vital|death|"
    r"dead|died|deceased|alive|relapsed?|recurrence|progression|(last )?follow ?up|last contact|"
    r"(overall |\w+ free |\w+ specific )?surv(ival|ived)?"
)
_MEASURE = r"time|days?|weeks?|months?|mos?|years?|yrs?|status|stat|event|ind|flag|cens(or(ed)?)?"
_NAME = re.compile(
    rf"(({_MEASURE}|t|e) )?({_ENDPOINT})( ?(in )?({_MEASURE}|\d+ ?(y|{_MEASURE})))*"
    rf"|(efs|css)( ({_MEASURE}))+"  # alone, EFS is a gene
    r"|(time|days|weeks|months|years) (to|until) (?!birth|diagnosis|peak).+"
    r"|time( (in )?(days|weeks|months|years))?|status"
)
_WORD_BREAKS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_LOG_CHANCE = log(0.001)  # that any measured column of a study follows the time without a slip
_BLOCK_CELLS = 2**20
# A column is the time in some unit if their ratio is the same, to within this rounding, in a third
# of the samples that are looked at. Progression-free time is so for all who did not progress.
_ROUNDING, _FEWEST_ALIKE, _MOST_PROBED = 0.005, 8, 60


def named_like_follow_up(names: Sequence[str]) -> Flags:
    words = (_WORD_BREAKS.sub(" ", name).strip().lower() for name in names)
    return np.array([_NAME.fullmatch(name) is not None for name in words], dtype=bool)


def proportional_to(time: Floats, values: Floats) -> Flags:
    """Which columns of `values` (samples x columns) are `time` in some unit, for many samples."""
    rows = np.flatnonzero(time > 0)
    # Times that nearly tie would make a constant column look proportional.
    rows = rows[np.unique(np.log(time[rows]) // (8 * _ROUNDING), return_index=True)[1]]
    rows = rows[:: len(rows) // _MOST_PROBED + 1]
    needed = max(len(rows) // 3, _FEWEST_ALIKE)
    ratios = np.sort(values[rows] / time[rows, None], axis=0)
    lowest, highest = ratios[: 1 - needed], ratios[needed - 1 :]
    return np.asarray(((lowest > 0) & (highest <= lowest * (1 + _ROUNDING))).any(axis=0))


def in_step_with(event: Flags, time: Floats, values: Floats) -> Flags:
    """Which columns rise or fall with the time without a slip, in the events or in the others."""
    found = np.zeros(values.shape[1], dtype=bool)
    for members in (event, ~event):
        rows = np.flatnonzero(members)
        rows = rows[np.unique(time[rows], return_index=True)[1]]
        step = _BLOCK_CELLS // (len(rows) + 1) + 1
        for left in range(0, len(found) if len(rows) else 0, step):
            block = values[rows, left : left + step]
            falls, rises = block < np.fmax.accumulate(block), block > np.fmin.accumulate(block)
            for j in np.flatnonzero(falls.any(axis=0) != rises.any(axis=0)):
                repeats = np.unique(block[~np.isnan(block[:, j]), j], return_counts=True)[1]
                found[left + j] |= log(4 * len(found)) - _log_orders(repeats) < _LOG_CHANCE
    return found


def _log_orders(repeats: Ints) -> float:
    return lgamma(repeats.sum() + 1) - sum(lgamma(count + 1) for count in repeats)
