"""The permutation test's work on one split: the real labels and a block of shuffles, together.

The split does not depend on the labels, so the values are learned once for them all.
"""

from dataclasses import replace
from itertools import pairwise

import msgspec
import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel, one_thread
from rocpanel.fitting import Labels
from rocpanel.fitting.many_targets import Panels, fit_many
from rocpanel.fitting.tuning import learn_values
from rocpanel.validation.trials.covariates import Covariates
from rocpanel.validation.trials.learners import PanelLearner


class ShuffleBlock(msgspec.Struct, array_like=True, tag=True):
    """A row for the real labels, and then one for each shuffle.

    A statistic is the sum of `gains` over the splits, over the sum of `most`. `aucs` and `errors`
    are for the first split alone.
    """

    gains: np.ndarray
    most: np.ndarray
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
        known, own = labels.y[donors[:, maker.rows]], batches[maker.rows]
        panels = fit_many(maker, plan, np.array([outcome.targets(y, own) for y in known]))
        targets = outcome.targets(labels.y, batches)[:, donors[:, test]].swapaxes(0, 1)
        values, truth = panels.values(test), labels.take(test)
        scores = panels.scores(values, markers_only=True)
        if covariates is None:
            gains, most = rank_agreement(scores, targets, batches[test])
        else:
            gains = covariates.take(test).added_values(truth, targets, scores)
            most = np.ones(len(gains))
    block = ShuffleBlock(gains, most, panels.markers.astype(np.int32))
    if in_full:
        block.aucs, block.errors = _as_usual(panels, labels, donors, test, panels.scores(values))
    return block


def rank_agreement(scores: Floats, targets: Floats, batches: Ints) -> tuple[Floats, Floats]:
    """For each version: how far the scores' ranks go with the targets, and how far they could.

    Ranks are within batches. For two classes the ratio is 2 AUC - 1, with van Elteren's weights.
    """
    order = batches.argsort(kind="stable")
    bounds = np.r_[0, np.flatnonzero(np.diff(batches[order])) + 1, len(order)]
    totals = np.zeros((2, len(scores) * scores.shape[1]))
    for start, stop in pairwise(bounds):
        own = [
            part.take(order[start:stop], -1).reshape(-1, stop - start) for part in (scores, targets)
        ]
        for ranked, total in zip(own, totals, strict=True):
            _add_rank_covariances(ranked, ranked.argsort(axis=1), own[1], total)
    gains, most = totals.reshape(2, len(scores), -1).sum(axis=2)
    return gains, most


@kernel
def _add_rank_covariances(values: Floats, orders: Ints, targets: Floats, totals: Floats) -> None:
    size = values.shape[1]
    for row in range(len(values)):
        order, first, tied = orders[row], 0, 0.0
        for i in range(size):
            tied += targets[row, order[i]]
            if i + 1 == size or values[row, order[i + 1]] != values[row, order[i]]:
                totals[row] += tied * (first + i + 1 - size) / size
                first, tied = i + 1, 0.0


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
