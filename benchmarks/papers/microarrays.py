"""Ma and Huang's Colon and Estrogen studies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone

from benchmarks import released
from benchmarks.cohorts import REPORTING_SEED, load_cohort
from benchmarks.papers.beside_release import tgdr_aucs
from benchmarks.papers.repeats import MEMORY, Repeats, on_splits
from benchmarks.peers import fit_peer
from rocpanel import GeneFilter, TGDRClassifier
from rocpanel.roc import auc

N_SPLITS = 1000
N_SIDE_SPLITS = 200
N_GENES = 500
SIGMA_FACTORS = (1, 0.1, 0.01)
# The paper's order of steps: the genes come screened and logged, the anchor first. Genes that
# were picked for differing between the classes cannot show a sample's level.
SCREENED = TGDRClassifier(cut_off="probability", anchor=0, screen=None, log=False, normalise="no")
FILTERING = TGDRClassifier(cut_off="probability", log=True, **GeneFilter().get_params())
PAPER_CONSTANTS = {"step": 1e-4, "cv_score": "paper"}
# One step size for every tau, small enough for tau = 0, so that their step counts compare.
TAU_OPTIONS = {"tau": (0, 0.2, 0.4, 0.6, 0.8, 1), "step": 0.005, "max_steps": 20_000}


@dataclass(frozen=True)
class Microarray:
    """`genes` has both methods' weights on all samples, for the genes that either selects."""

    n_filtered: int
    paper_order: Repeats
    nested: Repeats
    lasso: pd.DataFrame
    sigmas: pd.DataFrame
    taus: pd.DataFrame
    screened: pd.Index
    genes: pd.DataFrame
    stops: pd.DataFrame
    gains_on_release: np.ndarray


def colon() -> Microarray:
    X, sheet = load_cohort("colon_alon")
    return _study(
        X, X, (sheet["label"] == "tumor").to_numpy(int), TGDRClassifier(cut_off="probability")
    )


def estrogen() -> Microarray:
    X, sheet = load_cohort("estrogen_west")
    return _study(X, _filtered(X), (sheet["label"] == "ER_pos").to_numpy(int), FILTERING)


def estrogen_by_nodes() -> tuple[float, float]:
    """The mean AUC for lymph-node status, the label in the paper's text: its order, and nested."""
    X, sheet = load_cohort("estrogen_west")
    y = (sheet["meta_lymph_node"] == "positive").to_numpy(int)
    paper_order = on_splits(SCREENED, _screened(_filtered(X), y), y, N_SIDE_SPLITS)
    nested = on_splits(FILTERING, X, y, N_SIDE_SPLITS)
    return paper_order.splits["auc"].mean(), nested.splits["auc"].mean()


def _study(raw: pd.DataFrame, filtered: pd.DataFrame, y, nested: TGDRClassifier) -> Microarray:
    X = _screened(filtered, y)
    paper_order = on_splits(SCREENED, X, y, N_SPLITS, N_SPLITS)
    return Microarray(
        n_filtered=filtered.shape[1],
        paper_order=paper_order,
        nested=on_splits(nested, raw, y, N_SPLITS, N_SPLITS),
        lasso=_lasso(X, y, paper_order.test_rows),
        sigmas=_sigmas(X, y),
        taus=_fitted(clone(SCREENED).set_params(**TAU_OPTIONS), X, y).tau_table_,
        screened=X.columns,
        genes=_genes(X, y),
        stops=_stops(nested, raw, y, paper_order.test_rows),
        gains_on_release=_gains_on_release(X, y, paper_order.test_rows),
    )


def _filtered(X: pd.DataFrame) -> pd.DataFrame:
    return GeneFilter().set_output(transform="pandas").fit_transform(X)


def _screened(X: pd.DataFrame, y) -> pd.DataFrame:
    """The standardised logs of the top genes by adjusted t on all samples, the best first."""
    logs = np.log2(X)
    cases, controls = logs[y == 1], logs[y == 0]
    se = np.sqrt(cases.var(ddof=0) * len(cases) + controls.var(ddof=0) * len(controls))
    t = (cases.mean() - controls.mean()).abs() / (se + se.median())
    top = logs[t.nlargest(N_GENES).index]
    return (top - top.mean()) / top.std(ddof=0)


@MEMORY.cache
def _fitted(estimator, X, y):
    return clone(estimator).fit(X, y)


def _splits(n_samples, test_rows):
    return [(np.setdiff1d(np.arange(n_samples), test), test) for test in test_rows]


@MEMORY.cache
def _lasso(X, y, test_rows) -> pd.DataFrame:
    fits = fit_peer("cv_glmnet", X.to_numpy(), y, _splits(len(y), test_rows), [None])[None]
    return pd.DataFrame(
        {
            "auc": auc(y[test], fit.scores),
            "error": np.mean((fit.scores > 0) != y[test]),
            "n_markers": len(fit.features),
        }
        for fit, test in zip(fits, test_rows, strict=True)
    )


@MEMORY.cache
def _gains_on_release(X, y, test_rows) -> np.ndarray:
    options = {name: getattr(SCREENED, name) for name in ("anchor", "screen", "log", "normalise")}
    given = options, X.to_numpy(), y, _splits(len(y), test_rows)
    return tgdr_aucs(*given) - released.call(tgdr_aucs, *given)


def _sigmas(X, y) -> pd.DataFrame:
    """Each rule's sigma on all samples, and fractions of it."""
    rows = []
    for rule, options in (("auto", {}), ("paper", PAPER_CONSTANTS)):
        sigma = _fitted(clone(SCREENED).set_params(sigma=rule), X, y).sigma_
        for factor in SIGMA_FACTORS:
            estimator = clone(SCREENED).set_params(sigma=float(f"{sigma * factor:.3g}"), **options)
            means = on_splits(estimator, X, y, N_SIDE_SPLITS).splits.mean()
            rows.append({"rule": rule, "factor": factor, "sigma": estimator.sigma, **means})
    return pd.DataFrame(rows)


@MEMORY.cache
def _genes(X, y) -> pd.DataFrame:
    panel, everyone = _fitted(SCREENED, X, y), np.arange(len(y))
    (lasso,) = fit_peer("cv_glmnet", X.to_numpy(), y, [(everyone, everyone)], [None])[None]
    return pd.DataFrame(
        {
            "tgdr": pd.Series(panel.coef_, panel.markers_),
            "lasso": pd.Series(lasso.weights, X.columns[lasso.features]),
        }
    )


@MEMORY.cache
def _stops(estimator, X, y, test_rows) -> pd.DataFrame:
    """For each training set: the steps taken, those at the CV curve's top, and the limit."""
    values, rows = X.to_numpy(), []
    for index, (train, _) in enumerate(_splits(len(y), test_rows)):
        panel = clone(estimator).set_params(random_state=REPORTING_SEED + index)
        panel.fit(values[train], y[train])
        rows.append((panel.n_steps_, panel.cv_scores_.idxmax(), panel.max_steps))
    return pd.DataFrame(rows, columns=["chosen", "top", "limit"])
