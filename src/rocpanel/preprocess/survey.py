"""What the training values mean: which features are usable, and how each is to be transformed."""

from dataclasses import dataclass, replace

import numpy as np

from rocpanel.common.arguments import finite_number
from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.model.formula import Reading, Transforms
from rocpanel.options.classifiers import Choice, ValueOptions
from rocpanel.preprocess import passes
from rocpanel.preprocess.gaps import learn_gaps
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.level import FoundLevel, find_level, with_portable_references
from rocpanel.preprocess.matrix import Matrix
from rocpanel.preprocess.passes import Summary
from rocpanel.preprocess.scale import own_knees, shared_knee
from rocpanel.preprocess.values import TrainingValues

_CHOICES = {
    "log": ("auto", True, False),
    "counts": ("auto", True, False),
    "gaps": ("auto", "low", "centre"),
    "normalise": ("auto", "median", "no"),
}
# The limit of detection is evened out to that of samples with a level this low.
_LOW_LEVEL_QUANTILE = 0.03


def reading_of(options: ValueOptions) -> Reading:
    """Check the options, and give those that act on each value by itself."""
    for name, allowed in _CHOICES.items():
        given = getattr(options, name)
        if any(
            choice not in allowed for choice in (given if isinstance(given, tuple) else [given])
        ):
            raise InputError(f"{name} must be one of {allowed}, not {given!r}.")
    for name in ("floor", "ceiling", "min_fold", "min_range"):
        if getattr(options, name) is not None:
            finite_number(name, getattr(options, name))
    floor = -np.inf if options.floor is None else float(options.floor)
    ceiling = np.inf if options.ceiling is None else float(options.ceiling)
    if floor >= ceiling:
        raise InputError(f"floor ({options.floor}) must be below ceiling ({options.ceiling}).")
    if options.min_fold is not None and floor <= 0:
        raise InputError("A fold change needs positive values: give min_fold a floor above 0.")
    if options.counts is True and (options.floor, options.ceiling) != (None, None):
        raise InputError("A floor or ceiling cannot be combined with counts. Drop one of them.")
    return Reading(bool(options.zero_is_missing), floor, ceiling)


def informative(summary: Summary, n_rows: int, options: ValueOptions) -> Flags:
    """The features that are non-zero twice, vary or are sometimes absent, and pass any filter."""
    kept = (summary.nonzero > 1) & ((summary.highest > summary.lowest) | (summary.counts < n_rows))
    if options.min_fold is not None:
        kept &= summary.highest >= options.min_fold * summary.lowest
    if options.min_range is not None:
        kept &= summary.highest - summary.lowest >= options.min_range
    return kept


@dataclass(frozen=True)
class Survey:
    """Everything that is learned about the features before any of them is chosen.

    Attributes
    ----------
    transforms : for every feature. `undetected` is NaN until a feature needs it, or is a candidate.
    means : of the transformed values, for the features with blanks.
    """

    values: TrainingValues
    levels: tuple[FoundLevel, ...]
    usable: Flags
    transforms: Transforms
    means: Floats

    def transformed(self, columns: Ints) -> Floats:
        """The compiled twin of `Transforms.apply`, but with no NaN.

        A neutral blank has its feature's mean, and a sample with no level the median.
        """
        tile = self.values.logged(columns, self.transforms.knees)
        self.substitute(tile, columns, neutral_blanks=True)
        if any(np.isnan(levels).any() for levels in self.values.sample_levels):
            return np.where(np.isnan(tile), np.nanmedian(tile, axis=0), tile)
        return tile

    def substitute(self, tile: Floats, columns: Ints, neutral_blanks: bool) -> None:
        if not np.isnan(self.transforms.undetected[columns]).all():
            _, undetected, limits, blank_is_low = self.transforms.take(columns)
            neutral = self.means[columns] if neutral_blanks else np.nan
            passes.substitute(tile, limits, undetected, np.where(blank_is_low, undetected, neutral))


def survey(
    values: TrainingValues,
    summary: Summary,
    matrix: Matrix,
    layout: Layout,
    options: ValueOptions,
    shared_scale: bool,
) -> Survey:
    """Learn from the training rows alone. `summary` is of their raw values.

    Each block of `matrix` is the columns from one file, which has a level and a scale of its own.
    """
    n_rows, raw, blocks = len(values.rows), summary, matrix.blocks
    usable, found = informative(summary, n_rows, options), {}
    for place, block in enumerate(blocks):
        columns = block.start + usable[block.start : block.stop].nonzero()[0]
        asked = options.normalise, _of_block(options.counts, place), _of_block(options.log, place)
        if level := find_level(values, summary, columns, layout, *asked):
            found[block] = with_portable_references(level, values, summary, columns, matrix, layout)
    if found:
        values = replace(values, levels=tuple((block, each.level) for block, each in found.items()))
        summary = values.summarise()[0]
        usable &= (summary.sds > 1e-9 * np.abs(summary.means)) | (raw.counts < n_rows)

    knees = np.zeros(len(usable))
    for place, block in enumerate(blocks):
        log, own = _of_block(options.log, place), slice(block.start, block.stop)
        if not shared_scale:
            knees[own] = own_knees(Summary(*(part[own] for part in summary)), log)
        elif usable[own].any():
            counted = log == "auto" and block in found and found[block].is_depth
            knees[own] = _knee_of_block(values, block, usable, counted or log)
    transforms, means = Transforms.of_logs(knees), np.full(len(usable), np.nan)
    transforms.blank_is_low[:] = options.gaps == "low"

    incomplete = (usable & (summary.counts < n_rows)).nonzero()[0]
    if len(incomplete):
        gaps = learn_gaps(values, incomplete, knees, layout, options.gaps)
        transforms.blank_is_low[:] = gaps.usually_low
        transforms.blank_is_low[incomplete] = gaps.blank_is_low
        transforms.undetected[incomplete], means[incomplete] = gaps.undetected, gaps.means
        usable[incomplete] &= gaps.blank_is_low | gaps.mostly_known
    for (block, each), levels in zip(found.items(), values.sample_levels, strict=True):
        if each.differs_by_class:
            lowest_level = float(np.nanquantile(levels, _LOW_LEVEL_QUANTILE))
            _even_out_limits(transforms, raw, block, n_rows, each, lowest_level)
    if not usable.any():
        raise InputError(
            "No feature is left: each is constant among the training samples, not measured in "
            "over half of them, or filtered out."
        )
    return Survey(values, tuple(found.values()), usable, transforms, means)


def _of_block(choice: Choice | tuple[Choice, ...], place: int) -> Choice:
    choice = choice[place] if isinstance(choice, tuple) else choice
    return "auto" if choice == "auto" else bool(choice)


def _knee_of_block(values: TrainingValues, block: range, usable: Flags, log: Choice) -> float:
    probe, places = values.probe(block.start + usable[block.start : block.stop].nonzero()[0])
    probe = Reading(values.reading.zero_is_missing).apply(probe)
    for (own, level), levels in zip(values.levels, values.sample_levels, strict=True):
        probe = level.remove(probe, levels[places]) if own == block else probe
    return shared_knee(probe, log, values.reading.floor)


def _even_out_limits(
    transforms: Transforms, raw: Summary, block: range, n_rows: int, found: FoundLevel, level: float
) -> None:
    """Count as undetected whatever a sample with this low a `level` would have missed.

    Otherwise a class with a higher level detects more features, and that would pass for disease.
    """
    has_zeros = (raw.lowest == 0) & (found.level.rule != "difference")
    censored = has_zeros | (transforms.blank_is_low & (raw.counts < n_rows))
    columns = block.start + censored[block.start : block.stop].nonzero()[0]
    smallest = np.where(has_zeros, raw.least_positive, raw.lowest)[columns]
    limits = transforms.take(columns).log(found.level.remove(smallest, np.array(level)))
    transforms.limits[columns] = np.where(np.isfinite(limits), limits, -np.inf)
    transforms.undetected[columns[has_zeros[columns]]] = 0.0
