"""A peer's fits on any matrix, labels and splits: cached for accuracy, afresh for timing."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

import joblib
import numpy as np
from scipy.special import expit, softmax
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from benchmarks.cohorts import MOST_MISSING, Split, fill_gaps
from benchmarks.peers.workers import CACHE, PYTHON_SCRIPT, R_SCRIPT, worker_for

SIZES = (3, 5, 10)
N_FOLDS = 5
ACCURACY_PEERS = ("lasso", "relaxed_lasso", "abess", "mrmr")
TIMING_PEERS = ("cv_glmnet", "cv_adelie", "cv_abess")
SCRIPTS = {
    **dict.fromkeys(("lasso", "relaxed_lasso", "multinomial_lasso", "cv_glmnet"), R_SCRIPT),
    **dict.fromkeys(("abess", "ridge", "mrmr", "cv_abess", "cv_adelie"), PYTHON_SCRIPT),
}


@dataclass(frozen=True)
class PeerFit:
    """One model on one split. With K classes, `scores` and `weights` have K columns.

    Attributes
    ----------
    scores : the linear predictor of each test row.
    features : the chosen columns of X.
    weights : their coefficients, on the scale of X.
    """

    scores: np.ndarray
    features: np.ndarray
    weights: np.ndarray

    @property
    def probabilities(self) -> np.ndarray:
        return expit(self.scores) if self.scores.ndim == 1 else softmax(self.scores, axis=1)


@dataclass(frozen=True)
class PeerTiming:
    """Seconds for each tuned fit that finished, and why the rest did not, if any."""

    seconds: np.ndarray
    cpu_seconds: np.ndarray
    fits: list[PeerFit]
    failure: str | None


def fit_peer(
    peer: str,
    X: np.ndarray,
    y: np.ndarray,
    splits: Sequence[Split],
    sizes: Sequence[int | None] = SIZES,
    *,
    groups: np.ndarray | None = None,
) -> dict[int | None, list[PeerFit]]:
    """For each size, a fit a split. `y` is 0..K-1, and X may have gaps.

    A size is a cap: the `cv_` peers tune below it, with `groups` kept whole in the folds that
    they are given, and None is no cap. Results are cached by the inputs and the peer's code.
    """
    recipe = [inspect.getsource(step) for step in (_fit_split, _folds, fill_gaps)]
    recipe += [SCRIPTS[peer].read_text(), worker_for(SCRIPTS[peer]).versions]
    by_split = joblib.Memory(CACHE / "peers", verbose=0).cache(_fit_splits)(
        peer,
        np.ascontiguousarray(X, dtype=float),
        np.asarray(y, dtype=int).tolist(),
        [(np.asarray(train).tolist(), np.asarray(test).tolist()) for train, test in splits],
        tuple(sizes),
        None if groups is None else np.unique(groups, return_inverse=True)[1].tolist(),
        joblib.hash([*recipe, N_FOLDS, MOST_MISSING]),
    )
    return {size: [fits[k] for fits in by_split] for k, size in enumerate(sizes)}


def time_peer(
    peer: str,
    X: np.ndarray,
    y: np.ndarray,
    splits: Sequence[Split],
    *,
    groups: np.ndarray | None = None,
    size: int = 10,
    time_limit: float | None = None,
) -> PeerTiming:
    """Time a tuned fit on each split, inside the peer's process and after a warm-up.

    Filling gaps, drawing folds and moving the data are not counted. The first fit that takes
    over `time_limit` seconds, or that ends the peer's process, ends the measurement.
    """
    labels = np.arange(60) % 2
    values = np.random.default_rng(0).normal(size=(60, 30)) + labels[:, None] / 2
    for _ in range(3):  # R compiles a function on its second call
        worker_for(SCRIPTS[peer]).fit(peer, values, labels, _folds(labels, None), [5])
    X, y = np.asarray(X), np.asarray(y)
    fits, spent, failure = [], [], None
    try:
        for split in splits:
            (fit,), *seconds = _fit_split(peer, X, y, split, [size], groups, time_limit)
            fits.append(fit)
            spent.append(seconds)
    except (TimeoutError, ChildProcessError) as error:
        failure = str(error)
    wall, cpu = np.reshape(spent, (-1, 2)).T
    return PeerTiming(wall, cpu, fits, failure)


def peer_versions() -> str:
    return ", ".join(worker_for(script).versions for script in (R_SCRIPT, PYTHON_SCRIPT))


def _fit_splits(peer, X, y, splits, sizes, groups, recipe):
    """`recipe` is only here to be part of the cache's key."""
    return [_fit_split(peer, X, np.array(y), split, sizes, groups)[0] for split in splits]


def _fit_split(peer, X, y, split, sizes, groups, time_limit=None):
    train, test = split
    filled, columns = fill_gaps(X, train)
    folds = np.zeros(len(train))
    if peer in TIMING_PEERS:
        folds = _folds(y[train], None if groups is None else np.asarray(groups)[train])
    sizes = [min(size or len(columns), len(columns)) for size in sizes]
    models, wall, cpu = worker_for(SCRIPTS[peer]).fit(
        peer, filled[train], y[train], folds, sizes, time_limit
    )
    fits = []
    for model in models:
        chosen = np.flatnonzero(model[:, 1:].any(axis=0))
        weights = model[0, 1 + chosen] if len(model) == 1 else model[:, 1 + chosen].T
        scores = filled[np.ix_(test, chosen)] @ weights + model[:, 0]
        fits.append(PeerFit(scores, columns[chosen], weights))
    return fits, wall, cpu


def _folds(y, groups):
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    folds = np.empty(len(y))
    for fold, (_, held_out) in enumerate(
        kind(N_FOLDS, shuffle=True, random_state=0).split(y, y, groups)
    ):
        folds[held_out] = fold
    return folds
