"""Whether markers tell anything about the outcome that the covariates do not.

A gain in AUC is a weak test of that. The statistic here is a score test, as powerful as a
likelihood-ratio test: the covariance of the markers' score with the outcome, once both are
regressed on the covariates, over its standard error (Shah and Peters 2020).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting import Labels
from rocpanel.model.columns import levels_of
from rocpanel.study import Factor, Schema

# Labels are shuffled among this many units of like risk. Fewer would leave much of the markers'
# effect in place, and more would not keep the covariates'.
_BLOCK_UNITS = 10
_SAMPLES_PER_COLUMN = 8  # with fewer, the regression keeps to straight lines
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Covariates:
    """`ranks` are the numeric ones, from -1 to 1; `indicators` are for levels and for gaps."""

    ranks: Floats
    indicators: Floats

    @classmethod
    def of(cls, table: pd.DataFrame, schema: Schema) -> Self | None:
        if not schema.covariates:
            return None
        numeric = [name for name, kind in schema.covariates.items() if kind == "number"]
        numbers = table[numeric].astype(float)
        levels = [levels_of(table[name]) for name in schema.covariates if name not in numeric]
        indicators = [numbers.isna().loc[:, numbers.isna().any()], *map(pd.get_dummies, levels)]
        return cls(_ranks(numbers), np.column_stack(indicators).astype(float))

    def take(self, rows: Ints) -> "Covariates":
        return Covariates(self.ranks[rows], self.indicators[rows])

    def added_value(self, labels: Labels, marker_scores: Floats) -> float:
        """The z statistic, which is standard normal if the markers add nothing."""
        targets = labels.outcome.targets(labels.y, labels.batches)
        return float(self.added_values(labels, targets[None], marker_scores.T[None])[0])

    def added_values(self, labels: Labels, targets: Floats, marker_scores: Floats) -> Floats:
        """The same for several versions of both, which are versions x scores x samples."""
        basis, n_samples = self._basis(labels), len(labels.y)
        left, right = (
            _residuals(part.reshape(-1, n_samples).T, basis, labels)
            for part in (targets, marker_scores)
        )
        products = (left * right).reshape(n_samples, len(targets), -1).sum(axis=2)
        if labels.groups is not None:
            products = pd.DataFrame(products).groupby(labels.groups).sum().to_numpy()
        spreads = np.linalg.norm(products, axis=0)
        return products.sum(axis=0) / np.where(spreads > _ROUNDING, spreads, np.inf)

    def blocked(self, labels: Labels) -> Labels:
        """The labels with blocks of like risk as batches, so shuffles keep that risk's effect."""
        targets = labels.outcome.targets(labels.y, labels.batches).T
        risks = targets - _residuals(targets, self._basis(labels), labels)
        # With several scores, samples are sorted along the direction in which their risks vary
        # most.
        risk = risks @ np.linalg.eigh(np.atleast_2d(np.cov(risks.T)))[1][:, -1]
        units = np.arange(len(risk)) if labels.groups is None else labels.groups
        batches = np.zeros_like(units) if labels.batches is None else labels.batches
        by_unit = pd.Series(risk.round(9)).groupby([batches, units]).mean()
        in_batch = by_unit.groupby(level=0)
        n_blocks = np.ceil(in_batch.transform("size") / _BLOCK_UNITS)
        blocks = np.ceil(in_batch.rank(method="min", pct=True) * n_blocks)
        cells = blocks.loc[list(zip(batches, units, strict=True))].to_numpy() + batches * len(risk)
        return replace(
            labels, design=replace(labels.design, batches=Factor.of(cells, "", len(risk)))
        )

    def _basis(self, labels: Labels) -> Floats:
        """Curved terms too where the samples allow, so that a marker cannot gain by being one."""
        straight = np.column_stack([ndtri((self.ranks + 1) / 2), self.indicators])
        curved = np.column_stack([straight, self.ranks, self.ranks**2, self.ranks**3])
        if len(curved) < _SAMPLES_PER_COLUMN * curved.shape[1]:
            return straight
        if straight.shape[1] == 1:
            return curved
        # A risk levels off where several covariates all point one way.
        targets = labels.outcome.targets(labels.y, labels.batches).T
        risks = _ranks(pd.DataFrame(targets - _residuals(targets, straight, labels)).round(9))
        return np.column_stack([curved, risks, risks**3])


def _ranks(table: pd.DataFrame) -> Floats:
    return (2 * table.rank() / (table.count() + 1) - 1).fillna(0).to_numpy(dtype=float)


def _residuals(values: Floats, basis: Floats, labels: Labels) -> Floats:
    """What least squares on `basis` leaves, with an intercept for each batch."""
    both = np.column_stack([values, basis])
    if labels.batches is None:
        both = both - both.mean(axis=0)
    else:
        both = both - pd.DataFrame(both).groupby(labels.batches).transform("mean").to_numpy()
    centred, basis = np.hsplit(both, [values.shape[1]])
    return centred - basis @ np.linalg.lstsq(basis, centred, rcond=_ROUNDING)[0]
