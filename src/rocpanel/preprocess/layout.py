"""How the training rows fall into batches, classes and folds, and what each fit is to predict."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.outcomes import Chains, Outcome, outcome_of


@dataclass(frozen=True)
class Layout:
    """Training rows, sorted by batch and then by class. A cell is one class in one batch.

    There is a fit for each fold, which holds that fold out, and a last that holds out nothing.

    Attributes
    ----------
    cells : each row's batch times the number of classes, plus its class.
    groups : each row's patient or pair, if there are any.
    training : fits x rows, true for the rows that a fit learns from.
    """

    outcome: Outcome
    y: np.ndarray
    cells: Ints
    groups: Ints | None
    training: Flags

    @classmethod
    def unlabelled(cls, n_rows: int) -> "Layout":
        """All rows in one class, so that nothing can seem to differ between classes."""
        alike = np.zeros(n_rows, dtype=np.intp)
        return cls(outcome_of(("", "")), alike, alike, None, np.ones((1, n_rows), dtype=bool))

    def take(self, rows: Ints) -> "Layout":
        """Some whole batches, with only the fit that holds out nothing."""
        batches = np.unique(self.batches[rows], return_inverse=True)[1]
        cells = self.cells[rows] + (batches - self.batches[rows]) * len(self.outcome.classes)
        groups = None if self.groups is None else self.groups[rows]
        return Layout(self.outcome, self.y[rows], cells, groups, self.training[-1:, rows])

    @cached_property
    def bounds(self) -> Ints:
        """Cell c is rows bounds[c] to bounds[c + 1]."""
        n_cells = (self.batches[-1] + 1) * len(self.outcome.classes)
        return self.cells.searchsorted(np.arange(n_cells + 1))

    @cached_property
    def batches(self) -> Ints:
        return self.cells // len(self.outcome.classes)

    @cached_property
    def batch_bounds(self) -> Ints:
        return self.bounds[:: len(self.outcome.classes)].copy()

    @cached_property
    def weights(self) -> Floats:
        """A patient's samples of one class share a weight of 1, so that patients count alike."""
        if self.groups is None:
            return np.ones(len(self.y))
        own = self.groups * len(self.outcome.classes) + self.outcome.strata(self.y)
        return 1 / np.bincount(own)[own]

    @cached_property
    def shares(self) -> Floats:
        """Fits x rows: each row's weight, balanced as the outcome asks. A fit's sum to 1."""
        return self.outcome.balance(self.y, self.training * self.weights)

    @cached_property
    def targets(self) -> Floats:
        """Scores x rows: what each score should rise with."""
        return self.outcome.targets(self.y, self.batches)

    @cached_property
    def contrasts(self) -> Floats:
        """Fits x scores x rows. Times a feature, this is its covariance with a standardised target.

        Targets are centred within each batch, which leaves a batch effect nothing to go with.
        """
        shares = self.shares[:, None]
        centred = self.centred(self.targets, shares)
        variances = (shares * centred**2).sum(axis=2, keepdims=True)
        return np.ascontiguousarray(shares * centred / np.sqrt(variances + 1e-12))

    def centred(self, values: Floats, shares: Floats) -> Floats:
        """`values` less their weighted mean in each batch. Rows are along the last axis."""
        starts = self.batch_bounds[:-1]
        totals = np.add.reduceat(shares * values, starts, axis=-1)
        means = totals / (np.add.reduceat(shares, starts, axis=-1) + 1e-300)
        return values - means.take(self.batches, axis=-1)

    def per_unit(self, fold: int) -> float:
        """One over the effective number of independent samples that a fit learns from."""
        return float(self.shares[fold] @ (self.shares[fold] / self.weights))

    def chains(self, fold: int) -> Chains:
        """The outcome's comparisons among the rows that a fit learns from."""
        rows = self.training[fold].nonzero()[0]
        chains = self.outcome.chains(self.y[rows], self.batches[rows], self.weights[rows])
        return Chains(rows[chains.members], chains.edges, chains.weights)
