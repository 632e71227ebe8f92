"""Both papers' algorithms as their prose has them: every pair and every feature, at every step."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from rocpanel.fitting import tune


def tuned(estimator, X, y, **design):
    """The fit, its method, and its standardised candidates and classes in the fit's row order."""
    task = estimator.prepare(X, y, **design)
    fit = tune(task.matrix, np.arange(len(y)), task.labels, task.plan, np.random.default_rng(0))
    return fit, task.plan.method, fit.problem.z[fit.problem.candidates].T, y[fit.maker.rows]


def smoothed_auc(cases, controls, sigma):
    return expit(np.subtract.outer(cases, controls) / sigma).mean()


def auc_gradient(cases, controls, beta, sigma):
    differences = (cases[:, None] - controls[None]).reshape(-1, len(beta))
    margins = differences @ beta / sigma
    return (differences * (expit(margins) * expit(-margins))[:, None]).mean(axis=0) / sigma


def tgdr(Z, y, anchors, tau, sigma, step, n_steps, n_forced=0):
    """Steps x features x scores, and the largest gradient at each step.

    With an anchor for each class, the objective is the prevalence-weighted one-versus-rest AUC.
    """
    is_case = [y == 1] if len(anchors) == 1 else [y == k for k in range(len(anchors))]
    weights = [1.0] if len(anchors) == 1 else [case.mean() for case in is_case]
    beta = np.zeros((Z.shape[1], len(anchors)))
    for k, (anchor, case) in enumerate(zip(anchors, is_case, strict=True)):
        beta[anchor, k] = np.sign(Z[case, anchor].mean() - Z[~case, anchor].mean())
    path, largest = [beta], []
    for _ in range(n_steps):
        gradient = np.column_stack(
            [
                weights[k] * auc_gradient(Z[case], Z[~case], beta[:, k], sigma)
                for k, case in enumerate(is_case)
            ]
        )
        gradient[anchors, range(len(anchors))] = 0
        lengths = np.linalg.norm(gradient, axis=1)
        largest.append(lengths[n_forced:].max())
        moves = (lengths >= tau * largest[-1]) | (np.arange(len(lengths)) < n_forced)
        beta = beta + step * gradient * moves[:, None]
        path.append(beta)
    return np.array(path), np.array(largest)


def paper_cv_score(Z, y, folds, betas, sigma):
    """The mean S over the pairs with a member in a fold, at `betas[fold]`, over all the folds."""
    values = []
    for fold, beta in enumerate(betas):
        scores = Z @ beta
        for i in np.flatnonzero(y == 1):
            for j in np.flatnonzero(y == 0):
                if fold in (folds[i], folds[j]):
                    values.append(expit((scores[i] - scores[j]) / sigma))
    return np.mean(values)


def room_to_improve(Z, y, beta, anchor, window, ridge):
    """What SciPy can add to the penalised AUC by moving the non-zero weights, anchor aside."""
    free, moved = [k for k in np.flatnonzero(beta) if k != anchor], beta.copy()

    def loss(weights):
        moved[free] = weights
        value = smoothed_auc(Z[y == 1] @ moved, Z[y == 0] @ moved, window)
        return ridge / 2 * weights @ weights - value

    return loss(beta[free]) - minimize(loss, beta[free]).fun if free else 0.0


def ptifs(Z, y, lambda_, window, refit, max_markers, forced=()):
    """Each stage's coefficients and smoothed AUC, and the (event, feature) pairs in order.

    `refit(start, active, anchor)` maximises over the active features. A weight near zero takes its
    sign from where a solver stops, so two paths can be compared only if they share the solver.
    """
    cases, controls = Z[y == 1], Z[y == 0]

    def single_aucs(highs, lows):
        columns = zip(highs.T, lows.T, strict=True)
        return np.array([smoothed_auc(high, low, window) for high, low in columns])

    theta = np.sign(np.median(cases, axis=0) - np.median(controls, axis=0))
    theta[theta == 0] = np.where(single_aucs(cases, controls) >= 0.5, 1, -1)[theta == 0]
    alone = single_aucs(cases * theta, controls * theta)
    anchor = max(set(range(Z.shape[1])) - set(forced), key=alone.__getitem__)
    active, store = {anchor, *forced}, set()
    panels = [refit(np.eye(Z.shape[1])[anchor] * theta, active, anchor)]
    events, tried = [("entered", k) for k in (*forced, anchor)], [active]
    while len(active) < max_markers and len(store) < 20 and len(panels) < 3 * max_markers:
        beta = panels[-1]
        cut_off = ((cases @ beta).mean() + (controls @ beta).mean()) / 2
        missed, alarms = cases[cases @ beta <= cut_off], controls[controls @ beta >= cut_off]
        inactive = set(range(Z.shape[1])) - active - store
        if not inactive or len(missed) + len(alarms) == 0:
            break
        highs, lows = missed if len(missed) else cases, alarms if len(alarms) else controls
        merit = alone + lambda_ * single_aucs(highs * theta, lows * theta)
        new = max(inactive, key=merit.__getitem__)
        kept = active | {new}
        while new in kept:
            beta = refit(beta, kept, anchor)
            wrong = {k for k in kept - set(forced) if beta[k] * theta[k] <= 0}
            if not wrong:
                break
            kept, beta[list(wrong)] = kept - wrong, 0
        if new not in kept or kept in tried:
            store.add(new)
            events.append(("stored", new))
            continue
        events += [("entered", new), *(("left", k) for k in sorted(active - kept))]
        active, store = kept, set()
        tried.append(active)
        panels.append(beta)
    aucs = [smoothed_auc(cases @ beta, controls @ beta, window) for beta in panels]
    return np.array(panels), np.array(aucs), events
