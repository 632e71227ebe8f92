"""The Python peers, as a worker in their own environment. workers.py describes the exchange.

Each peer returns, for one size, the intercept and then a weight a feature.
"""

import sys
import time
from importlib.metadata import version
from pathlib import Path

import abess
import adelie
import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV

# The same penalty in each tool's units. Each had the best mean AUC on the exploration splits,
# of 0.01 to 100 for abess and of 0.01 to 1 for mRMR.
ABESS_RIDGE = 5.0
MRMR_INVERSE_RIDGE = 0.1


def standardise(X):
    mean, sd = X.mean(axis=0), X.std(axis=0)
    return (X - mean) / sd, mean, sd


def on_input_scale(intercept, weights, mean, sd):
    return np.r_[intercept - (weights / sd) @ mean, weights / sd]


def best_subset(X, y, folds, size):
    fit = abess.LogisticRegression(support_size=[size], alpha=[ABESS_RIDGE]).fit(X, y)
    return np.r_[fit.intercept_, fit.coef_]


def cv_abess(X, y, folds, size):
    fit = abess.LogisticRegression(
        support_size=range(1, size + 1), alpha=[ABESS_RIDGE], cv=folds.max() + 1
    ).fit(X, y, cv_fold_id=folds)
    return np.r_[fit.intercept_, fit.coef_]


def ridge_on_all(X, y, folds, size):
    """Every feature, whatever the size, with the penalty tuned by leaving one sample out."""
    Z, mean, sd = standardise(X)
    fit = RidgeClassifierCV(alphas=X.shape[1] * np.geomspace(0.01, 100, 9)).fit(Z, y)
    return on_input_scale(fit.intercept_[0], fit.coef_.ravel(), mean, sd)


def information(Z, z):
    """The mutual information of each standardised column with z, were they jointly normal."""
    return -np.log(np.maximum(1 - (z @ Z / len(z)) ** 2, 1e-12)) / 2


def mrmr(X, y, folds, size):
    """Information about the label, less the mean information shared with those chosen.

    This did better on the exploration splits than the F statistic over the mean correlation.
    """
    Z, mean, sd = standardise(X)
    relevance = information(Z, standardise(y)[0])
    chosen = [np.argmax(relevance)]
    redundancy = np.zeros(Z.shape[1])
    while len(chosen) < size:
        redundancy += information(Z, Z[:, chosen[-1]])
        merit = relevance - redundancy / len(chosen)
        merit[chosen] = -np.inf
        chosen.append(np.argmax(merit))
    fit = LogisticRegression(C=MRMR_INVERSE_RIDGE).fit(Z[:, chosen], y)
    weights = np.zeros(Z.shape[1])
    weights[chosen] = fit.coef_[0]
    return on_input_scale(fit.intercept_[0], weights, mean, sd)


def cv_adelie(X, y, folds, size):
    """The path stops at the size, and only that stretch is cross-validated.

    adelie does not standardise, and draws its own folds.
    """
    Z, mean, sd = standardise(X)
    glm = adelie.glm.binomial(y)
    path = adelie.grpnet(
        Z, glm, progress_bar=False, exit_cond=lambda state: state.active_set_size > size
    )
    steps = np.flatnonzero(path.betas.getnnz(axis=1) <= size)[-1] + 1
    best = adelie.cv_grpnet(
        Z,
        glm,
        min_ratio=path.lmdas[steps - 1] / path.lmdas[0],
        lmda_path_size=steps,
        n_folds=folds.max() + 1,
        seed=0,
        progress_bar=False,
    ).best_idx
    return on_input_scale(path.intercepts[best], path.betas[best].toarray()[0], mean, sd)


PEERS = {
    "abess": best_subset,
    "ridge": ridge_on_all,
    "mrmr": mrmr,
    "cv_abess": cv_abess,
    "cv_adelie": cv_adelie,
}


def serve(folder):
    packages = ("abess", "adelie", "scikit-learn")
    print(", ".join(f"{name} {version(name)}" for name in packages), flush=True)
    for line in sys.stdin:
        peer, *numbers = line.split()
        n, p, *sizes = map(int, numbers)
        table = np.fromfile(folder / "input").reshape((n, p + 2), order="F")
        y, folds, X = table[:, 0], table[:, 1].astype(int), table[:, 2:]
        print("started", flush=True)
        cpu, start = time.process_time(), time.perf_counter()
        models = [PEERS[peer](X, y, folds, size) for size in sizes]
        spent = time.perf_counter() - start, time.process_time() - cpu
        np.concatenate(models).tofile(folder / "output")
        print(*spent, flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
