"""Whether a sample's overall level is to be removed, and which features will measure it."""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.model.drift import LARGEST_LOG
from rocpanel.model.formula import Level, LevelRule
from rocpanel.options.classifiers import Choice, Normalise
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.matrix import Matrix
from rocpanel.preprocess.passes import Summary
from rocpanel.preprocess.values import TrainingValues, summary_of

# The level is judged on the steadiest features, and then measured on the best few of them, since
# each reference costs an assay.
_MOST_JUDGED, _MOST_REFERENCES, _FEWEST_JUDGED = 100, 30, 10
# The share of samples in which a reference is measured within its range; failing that, for values
# that are not counts, the second.
_LEAST_DETECTED = 0.8, 0.5
_QUANTILE_ABOVE_BLANKS = 0.75  # a sample gets a level only if over a quarter is detected
_LEAST_JUDGED_SHARE = 0.1
_WITHIN_ERROR = 1.5  # standard errors
_LEAST_GAIN = 0.1  # the share of features that it must explain, beyond what no shift does
_LEAST_SHARING = 0.6  # a shift that fewer of the features share is no level
_SIGNIFICANT = 2.5  # standard errors: one study in 80 passes this by chance
_LEAST_SKEW_OF_RAW_VALUES = 0.5
# Whole numbers alone may be intensities; only sequencing gives depths this far apart.
_FEWEST_COUNTED_FEATURES, _LEAST_DEPTH_RATIO = 50, 3
_LEAST_WHOLE_SHARE = 1 / 3  # estimated counts, such as Salmon's, are whole for many genes only


class FoundLevel(NamedTuple):
    level: Level
    is_depth: bool  # whether the values are sequencing counts
    differs_by_class: bool


def find_level(
    values: TrainingValues,
    summary: Summary,
    columns: Ints,
    layout: Layout,
    normalise: Normalise,
    counts: Choice,
    log: Choice,
) -> FoundLevel | None:
    """The level to remove from these `columns`, which are the usable features of one file."""
    if normalise == "no" or not len(columns):
        return None
    negative = summary.lowest[columns].min() < 0
    if counts is True and negative:
        raise InputError("Counts cannot be negative, and some values are. Use --counts no.")
    may_be_counts = counts is True or (
        counts == "auto" and not negative and _look_whole(values, columns)
    )
    logged = not may_be_counts and log is not True and look_logged(summary, columns)
    fewest = min(_FEWEST_JUDGED, len(columns)) if normalise == "median" else _FEWEST_JUDGED
    for share in _LEAST_DETECTED[: 1 if may_be_counts else 2]:
        judged = _steadiest(summary, columns, share * len(values.rows), logged)
        if len(judged) < fewest:
            continue
        shift = _CommonShift(values, judged, layout, logged)
        if (
            shift.differs_by_class
            and not may_be_counts
            and _are_exceptions(judged, summary, values)
        ):
            continue
        is_depth = counts is True or (may_be_counts and _spread_like_depths(np.exp(shift.levels)))
        wanted = is_depth or shift.differs_by_class or normalise == "median"
        return FoundLevel(shift.level(), is_depth, shift.differs_by_class) if wanted else None
    if not (may_be_counts or normalise == "median"):
        return None
    if negative:
        raise InputError(
            "Too few features are measured in most samples to give each sample a level. Leave out "
            "--normalise median."
        )
    # No median of ratios is defined where nearly every feature is often zero.
    total = Level("total", columns, np.empty(0))
    depths = np.nan_to_num(values.level_of_rows(total))
    is_depth = counts is True or (may_be_counts and _spread_like_depths(depths))
    if not (is_depth or normalise == "median"):
        return None
    logs = np.log(np.maximum(depths, depths[depths > 0].min()))
    differs = bool(_standard_errors_apart(logs, layout).max() > _SIGNIFICANT)
    return FoundLevel(total, is_depth, differs)


def with_portable_references(
    found: FoundLevel,
    values: TrainingValues,
    summary: Summary,
    columns: Ints,
    matrix: Matrix,
    layout: Layout,
) -> FoundLevel:
    """The same level, measured only on portable features if there are enough of them to do so."""
    if matrix.portable is None or matrix.portable[found.level.references].all():
        return found
    columns, logged = columns[matrix.portable[columns]], found.level.rule == "difference"
    judged = _steadiest(summary, columns, _LEAST_DETECTED[0] * len(values.rows), logged)
    if len(judged) < _FEWEST_JUDGED:
        return found
    return found._replace(level=_CommonShift(values, judged, layout, logged).level())


class _CommonShift:
    """How far the classes differ in what most features share, on a log scale."""

    def __init__(self, values: TrainingValues, columns: Ints, layout: Layout, logged: bool) -> None:
        self._columns, self._logged = columns, logged
        with np.errstate(divide="ignore", invalid="ignore"):
            self._logs = values.raw(columns) if logged else np.log(values.raw(columns))
        self._detected, self._means = np.isfinite(self._logs), summary_of(self._logs).means
        self._logs -= self._means
        self._logs[~self._detected] = 0.0

        # A feature shares the shift if its own is within chance, and a third, of it.
        contrasts = layout.contrasts[-1]
        shifts = contrasts @ self._logs
        common = np.sort(shifts, axis=1)[:, [shifts.shape[1] // 2]]
        leftover = np.maximum(layout.shares[-1] @ self._logs**2 - (shifts**2).max(axis=0), 0)
        errors = np.sqrt(leftover * layout.per_unit(-1)) + 1e-300
        self._shares_it = (
            np.abs(shifts - common) < _WITHIN_ERROR * errors + np.abs(common) / 3
        ).all(axis=0)
        n_sharing = int(np.count_nonzero(self._shares_it))
        n_unshifted = int((np.abs(shifts) < _WITHIN_ERROR * errors).all(axis=0).sum())
        is_common = n_sharing - n_unshifted > 2 + _LEAST_GAIN * len(columns)
        if n_sharing < _LEAST_SHARING * len(columns):
            self._shares_it[:], n_sharing, is_common = True, len(columns), False
        self.levels = self._logs @ self._shares_it / n_sharing
        self.differs_by_class = bool(
            is_common
            and _standard_errors_apart(self.levels, layout, common[:, 0]).max() > _SIGNIFICANT
        )

    def level(self) -> Level:
        """Measured on the features that follow it most closely."""
        residuals = (self._logs - self.levels[:, None]) * self._detected
        noise = (residuals**2).sum(axis=0) / self._detected.sum(axis=0) ** 2
        best = np.lexsort((noise, ~self._shares_it))[: min(_MOST_REFERENCES, self._shares_it.sum())]
        typical = self._means[best] if self._logged else np.exp(self._means[best])
        often_blank = self._detected[:, best].mean() < _LEAST_DETECTED[0]
        rule: LevelRule = "difference" if self._logged else "ratio"
        return Level(
            rule, self._columns[best], typical, _QUANTILE_ABOVE_BLANKS if often_blank else 0.5
        )


def _standard_errors_apart(levels: Floats, layout: Layout, most: Floats | float = np.inf) -> Floats:
    """For each score, the z statistic of the levels against its target, with units as clusters.

    The shift counts up to `most`, so that a few features cannot make it by themselves.
    """
    contrasts, shares = layout.contrasts[-1], layout.shares[-1]
    shifts = contrasts @ levels
    errors = contrasts * (layout.centred(levels, shares) - shifts[:, None] * contrasts / shares)
    if layout.groups is not None:
        errors = np.array([np.bincount(layout.groups, row) for row in errors])
    return np.minimum(np.abs(shifts), np.abs(most)) / np.sqrt((errors**2).sum(axis=1) + 1e-24)


def _steadiest(summary: Summary, columns: Ints, fewest_rows: float, logged: bool) -> Ints:
    """Those of `columns` that are nearly always measured within their range, and vary least."""
    suitable = summary.counts - summary.at_ends >= fewest_rows - 2
    if not logged:
        suitable &= summary.lowest >= 0
    columns = columns[suitable[columns]]
    variation = summary.sds[columns] / (1 if logged else summary.means[columns])
    if len(columns) > _MOST_JUDGED:
        columns = columns[np.argpartition(variation, _MOST_JUDGED)[:_MOST_JUDGED]]
    return np.sort(columns)


def _are_exceptions(judged: Ints, summary: Summary, values: TrainingValues) -> bool:
    """Whether they are very few among the features that are measured in most samples.

    They may then be detected so often only because one class raises them, and are no level.
    """
    usual = np.count_nonzero(summary.counts >= _LEAST_DETECTED[1] * len(values.rows))
    return len(judged) < min(_MOST_JUDGED, _LEAST_JUDGED_SHARE * usual)


def look_logged(summary: Summary, columns: Ints) -> bool:
    """Whether most features are small, and either symmetrical or often negative."""
    raw_like = (summary.skews > _LEAST_SKEW_OF_RAW_VALUES) & (summary.lowest >= 0)
    n_raw = np.count_nonzero((raw_like | (summary.highest > LARGEST_LOG))[columns])
    return bool(2 * n_raw < len(columns))


def _look_whole(values: TrainingValues, columns: Ints) -> bool:
    clipped = values.reading.floor > -np.inf or values.reading.ceiling < np.inf
    if clipped or len(columns) < _FEWEST_COUNTED_FEATURES:
        return False
    probe = values.probe(columns)[0]
    probe = probe[probe > 0]
    return bool(np.count_nonzero(probe == np.floor(probe)) > _LEAST_WHOLE_SHARE * len(probe))


def _spread_like_depths(depths: Floats) -> bool:
    ascending, tenth = np.sort(depths), len(depths) // 10
    return bool(ascending[-1 - tenth] > _LEAST_DEPTH_RATIO * ascending[tenth])
