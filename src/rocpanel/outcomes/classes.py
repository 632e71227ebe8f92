"""What all outcomes that are classes share. `y` is each sample's position in `classes`."""

from abc import abstractmethod
from functools import cached_property
from itertools import combinations, cycle, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, value_key
from rocpanel.outcomes.base import Chains, Contrast, Outcome
from rocpanel.outcomes.calibration import Calibration, CallRule
from rocpanel.roc.columns import ColumnTests, compare_columns

_TRUTHS = {"false": "0", "true": "1"}


class Classes(Outcome):
    @abstractmethod
    def _levels(self) -> Ints:
        """Scores x classes: each class's rank, from 0, on each score."""

    @cached_property
    def levels(self) -> Ints:
        return self._levels()

    def encode(self, labels: ArrayLike, n_samples: int) -> Ints:
        """Match labels to the class names. Numbers that are not all names are positions."""
        values = np.asarray(labels)
        if values.shape != (n_samples,) or not n_samples:
            raise InputError(f"y must have one label for each of the {n_samples} samples.")
        if read_as := getattr(labels, "attrs", {}).get("outcome"):
            y = self.positions_of(read_as)[values]
        else:
            y = self._look_up(values)
        if y.min() < 0:
            raise InputError(
                f"The labels {listing(pd.unique(values[y < 0]))} are not among the model's "
                f"classes, {listing(self.classes)}. Rename them, or drop those samples."
            )
        if absent := [name for code, name in enumerate(self.classes) if code not in y]:
            raise InputError(
                f"The cohort has no {listing(absent)}. Without every class, use `score`."
            )
        return y

    def positions_of(self, other: Outcome) -> Ints:
        """Where each class of a new study is among these: by name, or else in the study's order."""
        self.require_like(other)
        by_name = self._by_name(other.classes)
        return by_name if by_name.min() >= 0 else np.arange(len(self.classes))

    def _look_up(self, labels: np.ndarray) -> Ints:
        places, distinct = pd.factorize(labels, use_na_sentinel=False)
        codes = self._by_name(tuple(map(str, distinct)))
        numbers = labels.dtype.kind in "biuf"
        if codes.min() < 0 and numbers and np.isin(distinct, range(len(self.classes))).all():
            codes = distinct.astype(np.intp)
        return codes[places]

    def _by_name(self, names: tuple[str, ...]) -> Ints:
        """Each name's class, as spelled or in another spelling; -1 unless just one matches."""

        def position(name: str) -> int:
            if name in self.classes:
                return self.classes.index(name)
            matches = [code for code, own in enumerate(self.classes) if _key(own) == _key(name)]
            return matches[0] if len(matches) == 1 else -1

        return np.array([position(name) for name in names], dtype=np.intp)

    def strata(self, y: Ints) -> Ints:
        return y

    def targets(self, y: Ints, batches: Ints | None = None) -> Floats:
        return self.levels.take(y, axis=1).astype(float)

    def balance(self, y: Ints, weights: Floats) -> Floats:
        """Every class weighs the same, as it does in an AUC."""
        totals = weights @ (y[:, None] == np.arange(len(self.classes)))
        return weights / (len(self.classes) * totals.take(y, axis=1) + 1e-300)

    def chains(self, y: Ints, batches: Ints, sample_weights: Floats) -> Chains:
        """A chain for each batch and score. A score weighs as much as its top class has samples."""
        n_scores, n_sets = len(self.levels), int(self.levels.max()) + 1
        n_batches = int(batches.max()) + 1
        chains = batches * n_scores + np.arange(n_scores)[:, None]
        sets = (chains * n_sets + self.levels.take(y, axis=1)).ravel()
        counts = np.bincount(sets, minlength=n_batches * n_scores * n_sets).reshape(-1, n_sets)
        edges = np.empty((len(counts), n_sets + 1), dtype=np.int64)
        edges[:, 1:] = counts.cumsum().reshape(counts.shape)
        edges[:, 0] = edges[:, 1] - counts[:, 0]
        sizes = np.bincount(sets, np.concatenate([sample_weights] * n_scores), counts.size)
        sizes = sizes.reshape(n_batches, n_scores, n_sets)
        tuples, top = sizes.prod(axis=2).sum(axis=0), sizes[:, :, -1].sum(axis=0)
        weights = top * (tuples > 0) / (top.sum() * tuples + 1e-300)
        members = sets.argsort(kind="stable") % len(y)
        return Chains(members, edges, np.concatenate([weights] * n_batches))

    def calibrate(self, y: Ints, scores: Floats, rule: CallRule) -> Calibration:
        from rocpanel.outcomes.softmax import fit_softmax  # compiled, so kept out of scoring

        slope, intercepts = fit_softmax(scores @ self.levels, y)
        return Calibration(slope * self.levels.T, intercepts, None, "the most probable class")

    def predictions(self, calibration: Calibration, scores: Floats) -> dict[str, np.ndarray]:
        """`score` and `probability` are the called class's, and each class has its own too."""
        calls, probabilities = calibration.calls(scores), calibration.probabilities(scores)
        rows, own_scores = np.arange(len(calls)), len(self.score_names) > 1
        columns = {
            "score": scores[rows, calls if own_scores else 0],
            "call": np.array(self.classes, dtype=object)[calls],
            "probability": probabilities[rows, calls],
        }
        for own_score, own_probability in zip(
            cycle(self.score_columns(scores).items()),
            self.probability_columns(probabilities).items(),
        ):
            columns.update([own_score, own_probability])
        return columns

    def probability_columns(self, probabilities: Floats) -> dict[str, Floats]:
        return {f"probability_{name}": probabilities[:, c] for c, name in enumerate(self.classes)}

    def contrasts(self, y: Ints, scores: Floats) -> list[Contrast]:
        """Each class against the one before it, on the one score."""
        contrasts = []
        for code, (lower, upper) in enumerate(pairwise(self.classes), 1):
            pair = (y == code) | (y == code - 1)
            contrasts.append(Contrast(f"{upper} vs {lower}", y[pair] == code, scores[pair, 0]))
        return contrasts

    def compare_features(
        self, y: Ints, values: Floats, units: Floats, batches: Ints | None, groups: Ints | None
    ) -> ColumnTests:
        codes = np.array(self.against_the_rest)
        sizes = np.c_[units[codes], units.sum() - units[codes]]
        return compare_columns(values, y[:, None] == codes, sizes, batches, groups)

    def class_pairs(self) -> dict[tuple[int, int], Floats]:
        pairs = combinations(range(len(self.classes)), 2)
        return {
            (low, high): 1.0 * (self.levels[:, high] - self.levels[:, low]) for low, high in pairs
        }

    def describe_markers(self, y: Ints, values: Floats) -> dict[str, Any]:
        highest = pd.DataFrame(values).groupby(y).mean().to_numpy().argmax(axis=0)
        return {"direction": [f"highest in {self.classes[code]}" for code in highest]}


def weighted_mean(values: list[float], weights: ArrayLike) -> float:
    """The weighted mean of the values that are not NaN, or NaN if there are none."""
    known = ~np.isnan(values)
    if not known.any():
        return np.nan
    return float(np.average(np.array(values)[known], weights=np.asarray(weights)[known]))


def _key(label: str) -> str:
    return _TRUTHS.get(value_key(label), value_key(label))
