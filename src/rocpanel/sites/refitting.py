"""New weights, calibration and cut-off, where a site has enough labelled samples of every class."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting import Labels
from rocpanel.model import LockedPanel
from rocpanel.outcomes import Calibration
from rocpanel.sites.editing import call_rule

# With fewer in a class, matching the scale places the cut-off better than a new fit does.
FEWEST_TO_REFIT = 20
# The old weights count as much as this many new samples.
_PRIOR_SAMPLES = 50
_FOLDS = 5


class Refit(NamedTuple):
    """`held_out` is the score of each labelled sample from weights that had not seen it."""

    panel: LockedPanel
    labels: Labels
    held_out: Floats
    has_new_weights: bool

    def calibration(self, rows: Ints) -> Calibration:
        """From some of the labelled samples. Probabilities stay at the model's prevalence."""
        rule, record, outcome = call_rule(self.panel), self.panel.record, self.panel.outcome
        if record is not None and outcome.case is not None:
            share = record.class_counts[1] / sum(record.class_counts)
            rule = rule._replace(prevalence=record.prevalence or share)
        means, sds = self.held_out.mean(axis=0), self.held_out.std(axis=0) + 1e-300
        standard = outcome.calibrate(self.labels.y[rows], (self.held_out[rows] - means) / sds, rule)
        return standard.unstandardised(means, sds)


def refit(panel: LockedPanel, terms: Floats, labels: Labels, must_reweigh: bool) -> Refit:
    """New weights are taken only where, cross-validated, they do better than the old."""
    old, outcome = panel.formula.weights, labels.outcome
    folds, held_out = labels.folds(_FOLDS, np.random.default_rng(0)), terms @ old.T
    weights, intercepts = _reweighed(old, terms, labels)
    new = np.empty(held_out.shape)
    for fold in range(_FOLDS):
        rows = np.flatnonzero(folds != fold)
        own, own_intercepts = _reweighed(old, terms[rows], labels.take(rows))
        new[folds == fold] = terms[folds == fold] @ own.T + own_intercepts - intercepts
    better = must_reweigh or outcome.measure(labels.y, new) > outcome.measure(labels.y, held_out)
    if better:
        panel, held_out = replace(panel, formula=replace(panel.formula, weights=weights)), new
    found = Refit(panel, labels, held_out, better)
    calibration = found.calibration(np.arange(len(terms)))
    return found._replace(panel=replace(panel, calibration=calibration))


def _reweighed(old: Floats, terms: Floats, labels: Labels) -> tuple[Floats, Floats]:
    """Weights and intercepts: a free multiple of the old score, plus a ridge regression."""
    shares = labels.outcome.balance(labels.y, np.ones((1, len(terms))))[0]
    means = shares @ terms
    centred = terms - means
    covariance = centred.T @ (shares[:, None] * centred)
    prior = _PRIOR_SAMPLES / labels.units_by_class().sum() * (covariance.diagonal() + 1e-12)
    weights, targets = np.empty(old.shape), labels.outcome.targets(labels.y)
    for score, target in enumerate(targets):
        basis = np.c_[old[score], np.eye(len(means))]
        system = basis.T @ covariance @ basis + np.diag(np.r_[1e-12, prior])
        weights[score] = basis @ np.linalg.solve(system, basis.T @ (centred.T @ (shares * target)))
    return weights, targets @ shares - weights @ means
