"""Every feature on its own, and the main axes of the whole table. Neither reaches a fit."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.linalg import svds

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting import Task
from rocpanel.model.columns import numeric_values
from rocpanel.model.formula import Level
from rocpanel.preprocess.level import look_logged
from rocpanel.preprocess.survey import Survey
from rocpanel.preprocess.terms import TermMaker, Terms
from rocpanel.validation.statistics.scored import comparable_units

FALSE_DISCOVERY_RATE = 0.05
_MOST_SAMPLES, _MOST_FEATURES = 1500, 2000  # evenly spread, for a level or the components
_FEWEST_FEATURES = 3


class Components(NamedTuple):
    """A row a sample: its `class` (none for a QC injection), `batch`, `first` and `second`.

    `shares` are those of the variance that the two components explain.
    """

    table: pd.DataFrame
    shares: Floats


def describe_features(task: Task, maker: TermMaker, selection_frequency: pd.Series) -> pd.DataFrame:
    """A row a feature, with its values as the method sees them, the most significant first."""
    found, labels = _without_the_labels_help(maker.found), task.labels.take(maker.rows)
    classes, codes = labels.outcome.classes, np.array(labels.outcome.against_the_rest)
    is_case, units = labels.strata[:, None] == codes, comparable_units(labels)
    usable = np.flatnonzero(found.usable)
    # Fold changes need each cohort's own units, and are then averaged over the cohorts.
    cohorts = [own.found.values for own in maker.by_cohort.values()] or [found.values]
    no_log, places = task.plan.scale.log is False, maker.rows.argsort()
    logged = [no_log or look_logged(values.summarise()[0], usable) for values in cohorts]
    parts = []
    for part in found.values.tiles(usable):
        tests = labels.outcome.compare_features(
            labels.y, found.transformed(part), units, labels.batches, labels.groups
        )
        changes = [
            _log2_fold_change(
                own.normalised(part), is_case[places[own.rows]][:, tests.contrast], logs
            )
            for own, logs in zip(cohorts, logged, strict=True)
            if len(codes)
        ]
        parts.append((*tests, pd.DataFrame(changes, columns=part, dtype=float).mean().to_numpy()))
    contrast, auc, low, high, p_value, change = map(np.concatenate, zip(*parts, strict=True))
    columns = {"class": np.array(classes, dtype=object)[codes[contrast]]} if len(codes) > 1 else {}
    columns |= {"auc": auc, "auc_low": low, "auc_high": high, "log2_fold_change": change}
    columns |= {"p_value": p_value, "q_value": _q_values(p_value)}
    features = task.names.features.rename("feature")
    table = pd.DataFrame(columns, features[usable]).reindex(features)
    table[[f"detected_{name}" for name in classes]] = _detection_rates(task, maker)
    table["selection_frequency"] = selection_frequency
    return table.sort_values("p_value", kind="stable")


def principal_components(task: Task, maker: TermMaker) -> Components:
    """Of the panel's kind of terms, so that no unit or outlier sways them. QCs are projected."""
    study, usable = task.study, np.flatnonzero(maker.found.usable)
    if len(usable) < _FEWEST_FEATURES:
        return Components(pd.DataFrame(), np.empty(0))
    columns, rows = _evenly(usable, _MOST_FEATURES), _evenly(np.arange(len(study.X)), _MOST_SAMPLES)
    maker, places = maker.squashing(True), maker.rows.argsort()[rows]
    terms = Terms.joined(
        (replace(t, z=t.z[:, places]) for t in maker.make_by_tile(columns)), len(columns)
    )
    formula = maker.formula(terms, np.arange(len(columns)), terms.gains[None])
    points = terms.z.T / np.where(terms.gains, terms.gains, 1) + terms.offsets
    table = pd.DataFrame({"class": np.array(study.classes, dtype=object)[study.strata[rows]]})
    batches = task.labels.design.batches
    table["batch"] = None if batches is None else batches.values[rows]
    centre = points.mean(axis=0)
    spreads, axes = _main_axes(points - centre)
    shares = spreads**2 / ((points - centre) ** 2).sum()
    if study.quality_controls is not None and not maker.by_cohort:
        raw = numeric_values(study.quality_controls.reindex(columns=task.names.features))
        controls = formula.terms(
            formula.normalise(
                raw[:, columns], [raw[:, level.references] for level in formula.levels]
            )
        )
        points, table = np.r_[points, controls], table.reindex(range(len(rows) + len(controls)))
    table[["first", "second"]] = (points - centre) @ axes.T
    return Components(table, shares)


def _q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's. Importing SciPy's would add a fifth to the time of a small run."""
    descending = (-p_values).argsort()
    adjusted = p_values[descending] * len(p_values) / np.arange(len(p_values), 0, -1)
    return np.minimum.accumulate(adjusted)[descending.argsort()]


def _main_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The first two singular values and their axes, each with its largest loading positive."""
    start = np.random.default_rng(0).normal(size=min(centred.shape))
    _, spreads, axes = svds(centred, 2, tol=1e-4, v0=start)
    axes *= np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
    return spreads[::-1], axes[::-1]


def _without_the_labels_help(found: Survey) -> Survey:
    """With a level from all complete features, and blanks low in all if they are in most.

    The labels helped to choose the panel's few references and its exceptions, which would flatter
    the tests.
    """
    values, transforms, levels = found.values, found.transforms, []
    for block, level in values.levels:
        columns = _evenly(block.start + found.usable[block].nonzero()[0], _MOST_FEATURES)
        raw = values.raw(columns)
        whole = (np.isfinite(raw) & ((raw > 0) | (level.rule == "difference"))).all(axis=0)
        if level.rule != "total" and whole.sum() > len(level.references):
            level = Level(level.rule, columns[whole], np.median(raw[:, whole], axis=0))
        levels.append((block, level))
    if transforms.blank_is_low.mean() > 0.5:
        transforms = transforms._replace(blank_is_low=np.ones_like(transforms.blank_is_low))
    return replace(found, values=replace(values, levels=tuple(levels)), transforms=transforms)


def _log2_fold_change(values: Floats, is_case: np.ndarray, logged: bool) -> Floats:
    """From the means of what was measured. Values that are logs are taken to be in base 2."""
    known = np.isfinite(values)
    with np.errstate(divide="ignore", invalid="ignore"):
        cases, rest = (
            np.sum(values, 0, where=known & own) / (known & own).sum(0)
            for own in (is_case, ~is_case)
        )
        change = cases - rest if logged else np.log2(cases) - np.log2(rest)
    return np.where(np.isfinite(change), change, np.nan)


def _detection_rates(task: Task, maker: TermMaker) -> Floats:
    """Features x classes: the share that is neither blank, zero nor below a limit."""
    values, censoring = maker.found.values, task.study.censoring
    members = task.labels.strata[maker.rows, None] == np.arange(len(task.study.classes))
    rates = []
    for part in values.tiles(np.arange(task.matrix.n_features)):
        raw = values.raw(part)
        detected = np.isfinite(raw) & (raw != 0)
        if censoring is not None:
            detected &= censoring[np.ix_(maker.rows, part)] >= 0
        rates.append(detected.T @ (members / members.sum(axis=0).clip(1)))
    return np.concatenate(rates).round(12)


def _evenly(items: Ints, most: int) -> Ints:
    return items[np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]
