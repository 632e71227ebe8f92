"""The permutation test's work on one split: the real labels and a block of shuffles, together.

The split does not depend on the labels, so the values are learned once for them all.
"""

from dataclasses import replace

import msgspec
import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import one_thread
from rocpanel.fitting import Labels
from rocpanel.fitting.many_targets import Panels, fit_many
from rocpanel.fitting.tuning import learn_values
from rocpanel.validation.trials.covariates import Covariates
from rocpanel.validation.trials.learners import PanelLearner


class ShuffleBlock(msgspec.Struct, array_like=True, tag=True):
    """A row for the real labels, and then one for each shuffle.

    The test compares the mean of `statistics` over the splits. `aucs` and `errors` are for the
    first split alone.
    """

    statistics: np.ndarray
    markers: np.ndarray
    aucs: np.ndarray | None = None
    errors: np.ndarray | None = None


def run_block(
    learner: PanelLearner,
    labels: Labels,
    covariates: Covariates | None,
    donors: Ints,
    split: tuple[Ints, Ints],
    rng: np.random.Generator,
    in_full: bool,
) -> ShuffleBlock:
    """`donors` is shuffles x samples: whose label each sample has."""
    (train, test), plan = split, replace(learner.plan, n_folds=0)
    donors = np.vstack([np.arange(len(labels.y)), donors])
    outcome, batches = labels.outcome, labels.batches
    if batches is None:
        batches = np.zeros(len(labels.y), dtype=np.int64)

    with one_thread():
        maker = learn_values(learner.matrix, train, labels.take(train), plan, rng)
        maker = replace(maker, blind=True)  # or the terms would suit the real labels best
        known, own = labels.y[donors[:, maker.rows]], batches[maker.rows]
        panels = fit_many(maker, plan, np.array([outcome.targets(y, own) for y in known]))
        targets = outcome.targets(labels.y, batches)[:, donors[:, test]].swapaxes(0, 1)
        values, truth = panels.values(test), labels.take(test)
        scores = panels.scores(values, markers_only=True)
        statistics: Floats
        if covariates is None:
            # A panel that was clear in training counts for more, which luck seldom gives.
            statistics = panels.strengths * covariances(scores, targets, batches[test])
        else:
            statistics = covariates.take(test).added_values(truth, targets, scores)
    block = ShuffleBlock(statistics, panels.markers.astype(np.int32))
    if in_full:
        block.aucs, block.errors = _as_usual(panels, labels, donors, test, panels.scores(values))
    return block


def covariances(scores: Floats, targets: Floats, batches: Ints) -> Floats:
    """For each version, the sum of the scores' products with the targets, centred within batches.

    Both are versions x scores x samples.
    """
    totals = np.zeros(len(scores))
    for batch in np.unique(batches):
        own, values = (part[..., batches == batch] for part in (targets, scores))
        totals += np.einsum("vki,vki->v", own - own.mean(axis=2, keepdims=True), values)
    return totals


def _as_usual(
    panels: Panels, labels: Labels, donors: Ints, test: Ints, scores: Floats
) -> tuple[Floats, Floats]:
    """Each version's metric, and its error rate with the nearest class mean as the call."""
    outcome, classes = labels.outcome, np.arange(len(labels.outcome.classes))
    trained, tested = labels.strata[donors[:, panels.rows]], labels.strata[donors[:, test]]
    members = trained[:, :, None] == classes
    means = panels.scores(panels.terms.z) @ members / members.sum(axis=1)[:, None].clip(1)
    distances = (means**2).sum(axis=1)[:, None] - 2 * scores.swapaxes(1, 2) @ means
    complete = (tested[:, :, None] == outcome.needed).any(axis=1).all(axis=1)
    aucs = np.full(len(donors), outcome.chance)
    for version in complete.nonzero()[0]:
        aucs[version] = outcome.measure(labels.y[donors[version, test]], scores[version].T)
    wrong = outcome.wrong_calls(labels.y[donors[:, test]], distances.argmin(axis=2))
    return np.nan_to_num(aucs, nan=outcome.chance), wrong.mean(axis=1)
