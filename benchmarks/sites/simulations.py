"""Simulated sites: one with few cases, cohorts with no marker, and cohorts with some."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel import PanelClassifier, PanelWarning, roc, transfer, validate

N_FEATURES, N_MARKERS = 40, 5


@dataclass(frozen=True)
class Site:
    """Each feature has its own unit and spread here, and the whole table is raw or logged."""

    offsets: np.ndarray
    slopes: np.ndarray
    is_raw: bool
    effects: np.ndarray

    @classmethod
    def drawn(cls, rng: np.random.Generator, effect: float) -> "Site":
        scale = rng.normal(6, 2, N_FEATURES), rng.uniform(0.4, 1, N_FEATURES), rng.random() < 0.5
        return cls(
            *scale, effect * (np.arange(N_FEATURES) < N_MARKERS) * (-1) ** np.arange(N_FEATURES)
        )

    def samples(
        self, rng: np.random.Generator, n: int, share: float
    ) -> tuple[pd.DataFrame, np.ndarray]:
        y = (np.arange(n) >= round(n * (1 - share))).astype(int)
        shared = 0.5 * rng.normal(size=(n, 1))
        z = 0.75**0.5 * rng.normal(size=(n, N_FEATURES)) + shared + y[:, None] * self.effects
        logs = self.offsets + self.slopes * z
        return pd.DataFrame(np.exp(logs) if self.is_raw else logs).add_prefix("f"), y


def cohorts(rng: np.random.Generator, effect: float, designs: list[tuple[int, float]]) -> tuple:
    """X, y and each sample's cohort, for a (size, share of cases) a cohort; and the sites."""
    sites = [Site.drawn(rng, effect) for _ in designs]
    parts = [site.samples(rng, *design) for site, design in zip(sites, designs, strict=True)]
    names = np.repeat(np.arange(len(designs)), [size for size, _ in designs])
    X, y = (
        pd.concat([X for X, _ in parts], ignore_index=True),
        np.concatenate([y for _, y in parts]),
    )
    return X, y, names, sites


def specificities(seed: int, n_cohorts: int, specificity: float | None) -> dict[str, float]:
    """After training on 50% cases: at a training site, and at a new one with 10%."""
    warnings.simplefilter("ignore", PanelWarning)
    rng = np.random.default_rng(seed)
    X, y, names, sites = cohorts(rng, 0.8, [(200 // n_cohorts, 0.5)] * n_cohorts)
    model = PanelClassifier(n_markers=5, specificity=specificity).fit(X, y, cohorts=names).lock()
    new = Site.drawn(rng, 0.8)
    reference, truth = new.samples(rng, 110, 10 / 110)
    known = np.arange(len(truth)) < 10
    panels = {
        "training site": (model.at_site(0) if n_cohorts > 1 else model, sites[0]),
        "10 controls and 100 unlabelled": (
            transfer(model, reference, np.where(known, 0, np.nan)),
            new,
        ),
        "10 controls alone": (transfer(model, reference[known], truth[known]), new),
        "100 unlabelled alone": (transfer(model, reference[~known]), new),
    }
    return {
        name: np.mean(panel.decision_function(site.samples(rng, 1000, 0)[0]) <= 0)
        for name, (panel, site) in panels.items()
    }


DESIGNS = {
    "2 cohorts, 20% and 80% cases": [(60, 0.2), (60, 0.8)],
    "4 cohorts, 15% to 85% cases": [(30, 0.85), (40, 0.6), (50, 0.4), (80, 0.15)],
    "3 cohorts, one with only cases": [(60, 0.25), (50, 0.7), (40, 1.0)],
}


def verdict_on_noise(seed: int, design: str) -> dict[str, bool]:
    warnings.simplefilter("ignore", PanelWarning)
    X, y, names, _ = cohorts(np.random.default_rng(seed), 0.0, DESIGNS[design])
    options = {"n_permutations": 19, "random_state": seed, "n_jobs": 1, "progress": False}
    result = validate(PanelClassifier(), X, y, cohorts=names, **options)
    low, high = result.auc_interval
    return {
        "evidence": result.verdict.level == "evidence",
        "p at most 0.05": result.p_value <= 0.05,
        "interval covers, no marker": low <= 0.5 <= high,
    }


def covers_with_markers(seed: int, design: str) -> bool:
    """Whether the interval holds what the panels that were tested reach at a large new site."""
    warnings.simplefilter("ignore", PanelWarning)
    rng = np.random.default_rng(seed)
    X, y, names, _ = cohorts(rng, 0.8, DESIGNS[design])
    options = {"n_permutations": 0, "n_jobs": 1, "progress": False}
    result = validate(PanelClassifier(), X, y, cohorts=names, **options)
    (new, truth), expected = Site.drawn(rng, 0.8).samples(rng, 1000, 0.5), 0.0
    for name, weight in result.cohorts.left_out["weight"].items():
        rest = names != int(name)
        panel = transfer(PanelClassifier().fit(X[rest], y[rest], cohorts=names[rest]), new[::10])
        expected += weight * roc.auc(truth, panel.decision_function(new))
    return result.auc_interval[0] <= expected <= result.auc_interval[1]
