"""The scale of a site that a panel was not trained at, from some of its samples.

Each marker's mean and SD there are matched to those that the training samples would have had in
the same mix of classes. `transfer` and the test on a cohort that was left out both do just this.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.model.formula import Formula, Level, Transforms
from rocpanel.model.scales import Scale
from rocpanel.options.classifiers import Choice
from rocpanel.preprocess.cohorts import FLAT
from rocpanel.preprocess.gaps import undetected_values
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.level import find_level
from rocpanel.preprocess.scale import own_knees
from rocpanel.preprocess.terms import lower_pile_ups
from rocpanel.preprocess.values import TrainingValues, summary_of

UNLABELLED = -1
_ROUNDS = 4  # the mix and the slopes depend on each other only a little, and soon settle


class Pool(NamedTuple):
    """Some of the terms, and the features among which to seek references for their level."""

    terms: Flags
    features: np.ndarray


class Habits(NamedTuple):
    """How the terms were read where the panel was trained, which is where a new site starts."""

    pools: list[Pool]
    logged: Flags
    blank_is_low: Flags

    @classmethod
    def of(cls, sites: Iterable[tuple[tuple[Level, ...], Ints, Transforms]]) -> "Habits":
        levels, level_of, transforms = zip(*sites, strict=True)
        kinds, kind_of = np.unique(level_of, axis=1, return_inverse=True)
        pools = []
        for kind, places in enumerate(kinds.T):
            used = [own[at].references for own, at in zip(levels, places, strict=True) if at >= 0]
            if used:
                pools.append(Pool(kind_of.ravel() == kind, np.unique(np.concatenate(used))))
        logged = np.any([own.knees > 0 for own in transforms], axis=0)
        return cls(pools, logged, np.mean([own.blank_is_low for own in transforms], axis=0) >= 0.5)

    def take(self, terms: Ints) -> "Habits":
        pools = [Pool(pool.terms[terms], pool.features) for pool in self.pools]
        return Habits(pools, self.logged[terms], self.blank_is_low[terms])


@dataclass(frozen=True)
class Readings:
    """A site's samples x terms, transformed, and what made them so. Covariates are left blank."""

    values: Floats
    levels: tuple[Level, ...]
    level_of: Ints
    transforms: Transforms


def read_site(
    site: TrainingValues,
    columns: Ints,
    formula: Formula,
    habits: Habits,
    counts: Choice = "auto",
    log: Choice = "auto",
    falling: bool = False,
) -> Readings:
    """Learn the levels, logs and stand-ins of `formula`'s terms, which are in these `columns`.

    Values that are `falling` as the amount rises are logs, and are undetected above the highest.
    """
    measured = formula.measured
    levels, level_of = _find_levels(site, measured, habits.pools, counts, log, falling)
    tile = site.raw(columns[measured])
    for place, level in enumerate(levels):
        own = level_of[measured] == place
        tile[:, own] = level.remove(tile[:, own], site.level_of_rows(level)[:, None])
    own_transforms = Transforms.of_logs(_knees(tile, habits.logged[measured], log))
    tile = own_transforms.log(tile)
    observed = summary_of(tile)
    own_transforms.undetected[:] = undetected_values(observed)
    if falling:
        own_transforms.undetected[:] = (
            observed.highest + observed.lowest - own_transforms.undetected
        )
    own_transforms.blank_is_low[:] = habits.blank_is_low[measured]
    tile = own_transforms._replace(knees=0 * own_transforms.knees).apply(tile)
    if formula.squashed.any() and not falling:
        lower_pile_ups(tile, own_transforms, observed)
    values = np.full((len(tile), len(columns)), np.nan)
    values[:, measured] = tile
    return Readings(values, levels, level_of, formula.transforms.putting(measured, own_transforms))


def _find_levels(
    site: TrainingValues,
    measured: Flags,
    pools: list[Pool],
    counts: Choice,
    log: Choice,
    logged: bool,
) -> tuple[tuple[Level, ...], Ints]:
    """A level wherever training had one. Sequencing counts need one even if it had none."""
    summary, layout = site.summarise()[0], Layout.unlabelled(len(site.rows))
    if logged:  # so that they are taken for logs, however skewed or high
        summary = summary._replace(skews=0 * summary.skews, highest=0 * summary.highest)
    usable = (summary.nonzero > 1) & (summary.sds > 0)
    levels, level_of = list[Level](), np.full(len(measured), -1)
    for terms, features in pools or [Pool(measured, np.arange(len(usable)))]:
        features, level = features[usable[features]], None
        try:
            found = find_level(
                site, summary, features, layout, "median" if pools else "auto", counts, log
            )
            level = found.level if found else None
        except InputError:  # they are logs, and too few are steady to choose among
            level = Level("difference", features, summary.means[features])
        if level:
            level_of[terms] = len(levels)
            levels.append(level)
    return tuple(levels), level_of


def _knees(tile: Floats, logged_before: Flags, log: Choice) -> Floats:
    """A few samples hide a skew, so what was logged before is logged if that lessens it at all."""
    summary = summary_of(tile)
    knees, forced = own_knees(summary, log), own_knees(summary, True)
    if log != "auto":
        return knees
    skews = summary_of(Transforms.of_logs(forced).log(tile)).skews
    return np.where(logged_before & (np.abs(skews) < np.abs(summary.skews)), forced, knees)


class Moments(NamedTuple):
    """The part of a `Profile` that is matched."""

    shares: Floats
    means: Floats
    sds: Floats


def match_scale(site: Readings, formula: Formula, training: Moments, known: Ints) -> Scale:
    """`known` is each sample's class, or UNLABELLED."""
    offsets, slopes, _ = match_moments(
        site.values, training, known, (formula.weights / formula.spreads).T
    )
    # Where a marker never varies in the reference, any other value is taken as extreme.
    constant = np.where(formula.squashed, 1e-9 * np.abs(offsets) + 1 / FLAT, FLAT)
    constant[np.isnan(site.values).all(axis=0)] = FLAT
    centres = np.where(slopes, 0.0, _mixes(known, training.shares).mean(axis=0) @ training.means)
    slopes = np.where(formula.measured, np.where(slopes, slopes, constant), 1.0)
    offsets = np.where(formula.measured, offsets - slopes * centres, 0.0)
    return Scale(site.levels, site.level_of, site.transforms, offsets, slopes)


def match_moments(
    values: Floats, training: Moments, known: Ints, towards_scores: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each column's offset and slope, which is 0 if it is constant; and each sample's mix.

    Unlabelled samples alone are taken to be in the training mix. Beside labelled ones, their mix
    is the one that explains how far their scores lie from those. It is not kept between 0 and 1,
    so that the labelled samples' scores come out where they were in training.
    """
    seen, unlabelled, observed = ~np.isnan(values), known == UNLABELLED, summary_of(values)
    counts = np.maximum(observed.counts, 1)
    # The spread of new samples around the estimated mean, which has an error of its own.
    sds = observed.sds * np.sqrt((counts + 1) / np.maximum(counts - 1, 1))
    sds[sds <= 1e-13 * np.abs(observed.means)] = 0.0
    mixes = _mixes(known, training.shares)
    for _ in range(_ROUNDS):
        possible = mixes.clip(0) / mixes.clip(0).sum(axis=1, keepdims=True)
        shares = possible.T @ seen / counts
        # A marker that was constant in these classes in training is scaled by all of them.
        expected = _sds(training, shares)
        expected = np.where(expected, expected, _sds(training, training.shares[:, None]))
        slopes = sds / np.where(expected, expected, np.inf)
        offsets = observed.means - slopes * (mixes.T @ seen / counts * training.means).sum(axis=0)
        if unlabelled.all() or not unlabelled.any():
            break
        errors = (values - offsets) / np.where(slopes, slopes, np.inf) - mixes @ training.means
        errors = np.where(seen & (slopes > 0), errors, 0.0)
        gap = errors[unlabelled].mean(axis=0) - errors[~unlabelled].mean(axis=0)
        effects = (training.means - training.means.mean(axis=0)) * (slopes > 0) @ towards_scores
        mixes[unlabelled] += np.linalg.lstsq(effects.T, gap @ towards_scores, rcond=1e-6)[0]
    return offsets, slopes, mixes


def _mixes(known: Ints, shares: Floats) -> Floats:
    return np.where(known[:, None] == UNLABELLED, shares, np.eye(len(shares))[known])


def _sds(training: Moments, shares: Floats) -> Floats:
    """Of each column, where the classes have these shares."""
    away = training.means - (shares * training.means).sum(axis=0)
    return np.sqrt((shares * (training.sds**2 + away**2)).sum(axis=0))
