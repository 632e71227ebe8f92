"""Simulated studies whose truth is known."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri

from rocpanel import PanelClassifier, PTIFSClassifier, TGDRClassifier

N_FEATURES = 50
METHODS = {"default": PanelClassifier, "TGDR": TGDRClassifier, "PTIFS": PTIFSClassifier}

# The share of each feature's variance that the samples of a group have in common.
REPLICATE_SHARE, PAIR_SHARE = 0.8, 0.5
# How many of each class are at its own site, and how far the sites differ on how many features.
SITE_TIE, SITE_SHIFT, SITE_FEATURES = 0.9, 1.5, 10
COVARIATE_SHIFT = 1.2
# The share of values under the limit of detection; and the cases' loading, with its spread as a
# log.
CENSORED, LOADING, LOADING_SD = 0.4, 1.5, 0.2
DEPTH = 3  # of the cases' sequencing, over the controls'
# Features in runs of this many share this much of their variance, where a design is "correlated".
MODULE_SIZE, MODULE_SHARE = 50, 0.5

DesignKind = Literal[
    "plain",
    "replicates",
    "pairs",
    "sites",
    "covariate",
    "unordered",
    "ordered",
    "censored",
    "loading",
    "loading and censored",
    "depth",
    "correlated",
    "sparse",
]


class Cohort(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None
    batches: np.ndarray | None


@dataclass(frozen=True)
class Design:
    """`sizes` are the units of each class, controls first. `n_true` features move by `shift`."""

    name: str
    sizes: tuple[int, ...]
    kind: DesignKind = "plain"
    shift: float = 0.0
    n_true: int = 5
    method: str = "default"
    n_features: int = N_FEATURES

    def classifier(self, **options):
        if self.kind == "ordered":
            options["order"] = range(len(self.sizes))
        if self.kind == "covariate":
            options["covariates"] = self.n_features
        return METHODS[self.method](**options)

    def at_training_size(self) -> "Design":
        return replace(self, sizes=tuple(round(size * 2 / 3) for size in self.sizes))

    def population(self, per_class: int) -> "Design":
        """New, unrelated samples, with the same marginal distribution."""
        kind = "plain" if self.kind in ("replicates", "pairs") else self.kind
        return replace(self, sizes=(per_class,) * len(self.sizes), kind=kind)

    def draw(self, rng: np.random.Generator) -> Cohort:
        y = np.repeat(np.arange(len(self.sizes)), self.sizes)
        groups = batches = None
        if self.kind == "replicates":
            y, groups = y.repeat(2), np.arange(len(y)).repeat(2)
        elif self.kind == "pairs":
            groups = np.tile(np.arange(self.sizes[0]), 2)
        X = rng.standard_normal((len(y), self.n_features))
        if groups is not None:
            share = REPLICATE_SHARE if self.kind == "replicates" else PAIR_SHARE
            shared = rng.standard_normal((groups.max() + 1, self.n_features))[groups]
            X = np.sqrt(share) * shared + np.sqrt(1 - share) * X
        if self.kind == "correlated":
            n_modules = self.n_features // MODULE_SIZE
            shared = np.tile(rng.standard_normal((len(y), n_modules)), MODULE_SIZE)
            X = np.sqrt(MODULE_SHARE) * shared + np.sqrt(1 - MODULE_SHARE) * X
        if self.kind == "unordered":
            X += self.shift * (np.arange(self.n_features) // self.n_true == y[:, None])
        else:
            X[:, : self.n_true] += self.shift * y[:, None]
        if self.kind == "sites":
            at_home = np.concatenate([np.arange(n) < round(n * SITE_TIE) for n in self.sizes])
            batches = np.where(at_home, y, 1 - y)
            X[:, -SITE_FEATURES:] += SITE_SHIFT * batches[:, None]
        if self.kind == "covariate":
            X = np.column_stack([X, rng.standard_normal(len(y)) + COVARIATE_SHIFT * y])
        if self.kind.startswith("loading"):
            levels = np.log(LOADING) * y + LOADING_SD * rng.standard_normal(len(y))
            X = np.exp(X / 2 + levels[:, None] + 8)
        if self.kind == "loading and censored":
            X = np.where(np.quantile(X, CENSORED, axis=0) > X, np.nan, X)
        if self.kind == "depth":
            depths = np.log(DEPTH) * y + 2 * LOADING_SD * rng.standard_normal(len(y))
            abundances = np.linspace(1.5, -3.5, self.n_features)
            X = rng.poisson(np.exp(X + abundances + depths[:, None])).astype(float)
        if self.kind == "censored":
            X = np.where(ndtri(CENSORED) > X, np.nan, np.exp(X + 8))
        if self.kind == "sparse":
            X = np.maximum(X - np.linspace(0, 2.2, self.n_features), 0)
        return Cohort(X, y, groups, batches)
