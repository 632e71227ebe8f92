"""What a method is given, and what it must give back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.objectives import Objective
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.screening import Ranking, Screen
from rocpanel.preprocess.terms import Terms


@dataclass(frozen=True)
class Problem:
    """One fit: every training row is in `z`, and those of `fold` must not be learned from.

    Attributes
    ----------
    terms : shared by all the fits of one tuning; `z` is their values, terms x rows.
    candidates : the rows of `z` that this fit may use. The first `n_forced` must be in the panel,
        and the first `n_covariates` of those are covariates.
    tail : the share of controls, from the top, that the objective counts; None for all.
    """

    terms: Terms
    candidates: Ints
    n_forced: int
    n_covariates: int
    layout: Layout
    ranking: Ranking
    fold: int
    tail: float | None

    @property
    def z(self) -> Floats:
        return self.terms.z

    @property
    def columns(self) -> Ints:
        """Each candidate's column in the matrix; a covariate's is past the last feature."""
        return self.terms.columns[self.candidates]

    @property
    def training(self) -> Flags:
        return self.layout.training[self.fold]

    def objective(self) -> Objective:
        return Objective(self.layout.chains(self.fold), self.layout.weights, self.tail)


@dataclass(frozen=True)
class SolutionPath:
    """Panels from the simplest on. Every fit of one method gives the same number of points.

    `coefficients` is points x candidates x scores. `sigma` is the scale on which the method
    smooths its scores, and `details` is whatever else it has to show.
    """

    coefficients: Floats
    sigma: float = 1.0
    details: dict[str, np.ndarray] = field(default_factory=dict)

    def sizes(self, n_covariates: int) -> Ints:
        """The number of markers at each point."""
        return self.coefficients[:, n_covariates:].any(axis=2).sum(axis=1)


class Method(ABC):
    """A way to make a path. Tuning picks one point of it by cross-validation."""

    name: ClassVar[str]
    squash = False
    # Whether all features get the same transform, so that their SDs can be compared.
    shared_scale = False
    paper_cv_score = False

    @property
    def largest_size(self) -> int | None:
        """If the path ends with a panel of each size from 1 up, the last of them."""
        return None

    @abstractmethod
    def screen(self, n_rows: int, n_features: int) -> Screen:
        """Which features become candidates."""

    @abstractmethod
    def path(self, problem: Problem) -> SolutionPath: ...

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        """The point to lock, given each point's cross-validated score and number of markers."""
        return int(cv_scores.argmax())

    def kept_columns(self) -> tuple[int, ...]:
        """Features that must pass the screen."""
        return ()

    def seeks_suppressors(self, n_rows: int) -> bool:
        """Whether to screen a second time, for features that help only beside others."""
        return False
