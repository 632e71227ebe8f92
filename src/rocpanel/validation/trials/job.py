"""The unit of work: one split, fitted and measured. The seed and its own number fix it."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.fitting import Labels
from rocpanel.validation.effort import splits_in_a_turn
from rocpanel.validation.trials.cohorts import cohorts_to_leave_out, leave_out
from rocpanel.validation.trials.covariates import Covariates
from rocpanel.validation.trials.learners import Learner, PanelLearner, Prediction, Predictor
from rocpanel.validation.trials.shuffles import ShuffleBlock, run_block


class TrialKind(IntEnum):
    OBSERVED = 0
    PERMUTED = 1
    BATCH_LEFT_OUT = 2
    BLOCK = 3


# The random streams that shuffle the labels and deal the splits, apart from those of the trials.
_SHUFFLES, _TURNS = len(TrialKind), len(TrialKind) + 1


class Trial(NamedTuple):
    kind: int
    split: int  # or the batch that is left out
    permutation: int = 0  # or the last of a block, counted from 1


class Detail(msgspec.Struct, array_like=True):
    """What is kept of a split of the real labels."""

    test: np.ndarray
    scores: np.ndarray
    calls: np.ndarray
    probabilities: np.ndarray | None
    signs: np.ndarray | None
    size_aucs: list[float]
    baseline_aucs: list[float]
    baseline_within_batch_aucs: list[float]


class TrialResult(msgspec.Struct, array_like=True, tag=True):
    """`statistic` is what the permutation test compares."""

    auc: float
    error: float
    within_batch_auc: float
    statistic: float
    markers: np.ndarray | None
    detail: Detail | None = None


Results = dict[Trial, TrialResult | ShuffleBlock]
Finished = list[tuple[Trial, TrialResult | ShuffleBlock]]


class _Split(NamedTuple):
    train: Ints
    known: Labels
    test: Ints
    truth: Labels
    rng: np.random.Generator
    in_full: bool


@dataclass(frozen=True)
class Job:
    """`block` shuffles are worked out together. With 0, each is a trial that refits everything."""

    learner: Learner
    labels: Labels
    train_fraction: float
    seed: int
    baselines: tuple[str, ...] = ()
    covariates: Covariates | None = None
    block: int = 0

    def run(self, trials: list[Trial]) -> Finished:
        """The trials are all blocks, or none is."""
        if trials[0].kind == TrialKind.BLOCK:
            return [(trial, self._run_block(trial)) for trial in trials]
        # Each stage is done for all the trials before the next. A fit empties the processor's
        # caches, and the small steps around it take several times as long straight after one.
        shuffled = {
            number: self._shuffled(number)
            for number in {
                trial.permutation for trial in trials if trial.kind == TrialKind.PERMUTED
            }
        }
        splits = [
            self._split(t, shuffled[t.permutation] if t.kind == TrialKind.PERMUTED else self.labels)
            for t in trials
        ]
        fits = [self.learner.fit(s.known, s.train, s.rng, s.in_full) for s in splits]
        return [(t, self._test(s, fit)) for t, s, fit in zip(trials, splits, fits, strict=True)]

    def partition(self, trial: Trial, labels: Labels) -> tuple[Ints, Ints]:
        """Training and test rows."""
        if (cohorts := labels.design.cohorts) is not None:
            return leave_out(labels, cohorts.codes == self.left_out[trial.split])
        if trial.kind == TrialKind.BATCH_LEFT_OUT:
            return leave_out(labels, np.asarray(labels.batches) == trial.split)
        # The splits of one turn share a random order, and between them test every sample.
        number, place = divmod(trial.split, splits_in_a_turn(self.train_fraction))
        rng = np.random.default_rng([self.seed, _TURNS, *trial._replace(split=number)])
        training = labels.split(self.train_fraction, rng, place)
        return training.nonzero()[0], (~training).nonzero()[0]

    @cached_property
    def left_out(self) -> tuple[int, ...]:
        """With cohorts, the one that each split tests."""
        return cohorts_to_leave_out(self.labels)

    def generator(self, trial: Trial) -> np.random.Generator:
        return np.random.default_rng([self.seed, *trial])

    @cached_property
    def _exchangeable(self) -> Labels:
        return self.labels if self.covariates is None else self.covariates.blocked(self.labels)

    def _shuffled(self, number: int) -> Labels:
        rng = np.random.default_rng([self.seed, _SHUFFLES, number])
        return replace(self.labels, y=self._exchangeable.permuted(rng).y)

    @cached_property
    def _blind(self) -> Labels:
        return self.labels.blind()

    def _run_block(self, trial: Trial) -> ShuffleBlock:
        assert isinstance(self.learner, PanelLearner)
        number, last = divmod(trial.permutation - 1, self.block)
        rng = np.random.default_rng([self.seed, _SHUFFLES, number])
        donors = self._exchangeable.donors(rng, last + 1)
        split = self.partition(trial._replace(permutation=0), self._blind)
        given = self.learner, self.labels, self.covariates
        return run_block(*given, donors, split, rng, in_full=not trial.split)

    def _split(self, trial: Trial, labels: Labels) -> _Split:
        rng = self.generator(trial)
        train, test = self.partition(trial, labels)
        known, truth = labels.take(train), labels.take(test)
        # Without groups every class is split apart, and so is on both sides.
        if labels.groups is not None and not (known.has_every_class() and truth.has_every_class()):
            raise InputError(
                "The groups leave no way to put every class on both sides of a split. "
                "Add groups, or pool classes."
            )
        return _Split(train, known, test, truth, rng, trial.kind == TrialKind.OBSERVED)

    def _test(self, split: _Split, predict: Predictor) -> TrialResult:
        test, truth = split.test, split.truth
        prediction = predict(test)
        (auc,), within = self._measure(truth, prediction.scores[:, None])
        error = float(truth.outcome.wrong_calls(truth.y, prediction.calls).mean())
        statistic = self._statistic(split, prediction, within[0] if within else auc)
        result = TrialResult(
            auc, error, within[0] if within else np.nan, statistic, prediction.markers
        )
        if split.in_full:
            by_size = prediction.scores_by_size
            result.detail = Detail(
                test,
                prediction.scores,
                prediction.calls,
                prediction.probabilities,
                prediction.signs,
                [] if by_size is None else _measure_each(truth, by_size),
                *self._measure(truth, prediction.baseline_scores),
            )
        return result

    def _statistic(self, split: _Split, prediction: Prediction, figure: float) -> float:
        if self.covariates is not None and prediction.marker_scores is not None:
            return self.covariates.take(split.test).added_value(
                split.truth, prediction.marker_scores
            )
        return self.labels.outcome.chance if np.isnan(figure) else figure

    def _measure(self, truth: Labels, panels: Floats | None) -> tuple[list[float], list[float]]:
        """Each panel's figure overall and, where there are batches, within them."""
        if panels is None:
            return [], []
        overall = _measure_each(truth, panels)
        if truth.batches is None:
            return overall, []
        return overall, _measure_each(truth, panels, truth.batches)


def _measure_each(truth: Labels, panels: Floats, batches: Ints | None = None) -> list[float]:
    """The metric of each of `panels`, which is samples x panels x scores."""
    return [truth.outcome.measure(truth.y, scores, batches) for scores in panels.swapaxes(0, 1)]
