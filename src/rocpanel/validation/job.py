"""The unit of work: one split, fitted and measured. It depends on the seed and its own number alone."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import msgspec
import numpy as np

from rocpanel.arrays import Ints
from rocpanel.errors import InputError
from rocpanel.fitting import Labels
from rocpanel.validation.learners import Learner
from rocpanel.validation.metric import Metric


class Kind(IntEnum):
    OBSERVED = 0
    PERMUTED = 1
    BATCH_LEFT_OUT = 2


class Trial(NamedTuple):
    kind: int
    split: int  # or the batch that is left out
    permutation: int = 0


class Detail(msgspec.Struct, array_like=True):
    """What is kept of a split of the real labels."""

    test: np.ndarray
    scores: np.ndarray
    calls: np.ndarray
    probabilities: np.ndarray | None
    markers: np.ndarray | None
    signs: np.ndarray | None
    size_aucs: list[float]
    baseline_aucs: list[float]


class Outcome(msgspec.Struct, array_like=True):
    auc: float
    error: float
    within_batch_auc: float
    detail: Detail | None = None


@dataclass(frozen=True)
class Job:
    learner: Learner
    labels: Labels
    train_fraction: float
    seed: int
    baselines: dict[str, Learner] = field(default_factory=dict)

    @property
    def metric(self) -> Metric:
        return Metric(self.labels.n_classes, self.labels.ordered)

    def run(self, trials: list[Trial]) -> list[tuple[Trial, Outcome]]:
        outcomes = []
        permutation, permuted = -1, self.labels
        for trial in trials:
            if trial.kind == Kind.PERMUTED and trial.permutation != permutation:
                permutation = trial.permutation
                permuted = self.labels.permuted(np.random.default_rng([self.seed, 3, permutation]))
            labels = permuted if trial.kind == Kind.PERMUTED else self.labels
            outcomes.append((trial, self._run(trial, labels)))
        return outcomes

    def partition(
        self, trial: Trial, labels: Labels, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """Training and test rows."""
        if trial.kind != Kind.BATCH_LEFT_OUT:
            training = labels.split(self.train_fraction, rng)
            return training.nonzero()[0], (~training).nonzero()[0]
        testing = labels.batches == trial.split
        # A patient with a sample in the batch stays out of training altogether.
        barred = (
            testing if labels.groups is None else np.isin(labels.groups, labels.groups[testing])
        )
        return (~barred).nonzero()[0], testing.nonzero()[0]

    def generator(self, trial: Trial) -> np.random.Generator:
        return np.random.default_rng([self.seed, *trial])

    def _run(self, trial: Trial, labels: Labels) -> Outcome:
        rng, metric = self.generator(trial), self.metric
        train, test = self.partition(trial, labels, rng)
        known, truth = labels.take(train), labels.y[test]
        if min(np.bincount(y, minlength=labels.n_classes).min() for y in (known.y, truth)) == 0:
            raise InputError(
                "The groups leave no way to put every class on both sides of a split. "
                "Add groups, or pool classes."
            )
        in_full = trial.kind == Kind.OBSERVED
        prediction = self.learner.predict(known, train, test, rng, in_full)
        scores = prediction.scores
        outcome = Outcome(
            metric(truth, scores),
            int(np.count_nonzero(prediction.calls != truth)) / len(test),
            np.nan
            if labels.batches is None
            else metric.within(truth, scores, labels.batches[test]),
        )
        if in_full:
            by_size = prediction.scores_by_size
            outcome.detail = Detail(
                test,
                scores,
                prediction.calls,
                prediction.probabilities,
                prediction.markers,
                prediction.signs,
                [] if by_size is None else [metric(truth, at_size) for at_size in by_size],
                [
                    metric(truth, baseline.predict(known, train, test, rng, False).scores)
                    for baseline in self.baselines.values()
                ],
            )
        return outcome
