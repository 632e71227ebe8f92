"""The candidates' training values as the solvers want them: a standardised row for each.

This is the compiled twin of `Formula.terms`; a test holds the two together.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.model.formula import Formula, Level, Transforms
from rocpanel.model.scales import Scale
from rocpanel.preprocess.gaps import undetected_values
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.matrix import Matrix
from rocpanel.preprocess.passes import Summary
from rocpanel.preprocess.scale import own_knees
from rocpanel.preprocess.standardising import standardise, subtype_onsets
from rocpanel.preprocess.survey import Survey
from rocpanel.preprocess.values import TrainingValues, summary_of

# The cases that a marker of a subtype must have far above the controls, over the square root of
# the number of samples.
_FEWEST_FAR = 0.6
_MOST_TIES = 2  # controls that pile up at a limit have no SD to speak of
_LEAST_PILE = 0.1  # of the samples

Tile = tuple[Floats, Transforms, Summary]


@dataclass(frozen=True)
class Terms:
    """`z` is columns x training rows, each with mean 0 and SD 1, or all 0 if it is constant."""

    columns: Ints
    z: Floats
    transforms: Transforms
    means: Floats  # of the transformed values that were measured
    sds: Floats
    centres: Floats
    spreads: Floats
    offsets: Floats  # a formula's term is offset + z / gain
    gains: Floats

    def take(self, chosen: Ints) -> "Terms":
        columns, z, transforms, *rest = vars(self).values()
        own = (part[chosen] for part in rest)
        return Terms(columns[chosen], z[chosen], transforms.take(chosen), *own)

    @classmethod
    def joined(cls, parts: Iterable["Terms"], count: int) -> "Terms":
        """`count` terms in all. Each part is let go in turn, so no values are held twice."""
        kept, start = list[Terms](), 0
        for part in parts:
            if not start:
                if len(part.z) == count:
                    return part
                z = np.empty((count, part.z.shape[1]))
            z[start : start + len(part.z)] = part.z
            kept.append(replace(part, z=z))
            start += len(part.z)
        columns, _, transforms, *rest = zip(*(vars(part).values() for part in kept), strict=True)
        both = Transforms(*map(np.concatenate, zip(*transforms, strict=True)))
        return cls(np.concatenate(columns), z, both, *map(np.concatenate, rest))


@dataclass(frozen=True)
class TermMaker:
    """Makes terms for one training set. If `blind`, the labels do not shape them."""

    matrix: Matrix
    found: Survey
    layout: Layout
    squash: bool
    blind: bool = field(default=False, kw_only=True)

    @property
    def rows(self) -> Ints:
        return self.found.values.rows

    @property
    def by_cohort(self) -> dict[str, "TermMaker"]:
        """Where there are several cohorts, what was learned of each one's raw values."""
        return {}

    def squashing(self, squash: bool) -> Self:
        """The same transforms, for a method that does or does not squash its terms."""
        return self if squash == self.squash else replace(self, squash=squash)

    def scales(self, columns: Ints, transforms: Transforms) -> Iterator[tuple[str, Scale]]:
        """And each one's scale for these columns. Covariates keep their `transforms`."""
        return iter(())

    def make(self, columns: Ints) -> Terms:
        """Terms for `columns` of the matrix, any covariates last."""
        return Terms.joined(self.make_by_tile(columns), len(columns))

    def make_by_tile(self, columns: Ints) -> Iterator[Terms]:
        measured = columns < self.matrix.n_features
        for part in self.found.values.tiles(columns[measured]):
            yield self._standardised(part, self.features(part), self.squash)
        for tile in self._covariates(columns[~measured]):
            yield self._standardised(columns[~measured], tile, False)

    def _standardised(self, columns: Ints, tile: Tile, squash: bool) -> Terms:
        values, transforms, observed = tile
        if squash and not self.blind:
            self._flatten_under_onsets(values, transforms)
        shares = np.ones(len(values)) if self.blind else self.layout.shares[-1]
        z, *scales = standardise(values, shares, squash)
        return Terms(columns, z, transforms, observed.means, observed.sds, *scales)

    def formula(self, terms: Terms, chosen: Ints, coefficients: Floats) -> Formula:
        """The formula whose scores are `coefficients @ z[chosen]`, up to a constant."""
        measured = terms.columns[chosen] < self.matrix.n_features
        return Formula(
            self.found.values.reading,
            *self.levels(terms.columns[chosen]),
            measured,
            terms.transforms.take(chosen),
            measured & self.squash,
            terms.centres[chosen],
            terms.spreads[chosen],
            coefficients * terms.gains[chosen],
        )

    def levels(self, columns: Ints) -> tuple[tuple[Level, ...], Ints]:
        """The levels that are removed from any of `columns`, and which from each; -1 for none."""
        levels, level_of = list[Level](), np.full(len(columns), -1)
        for block, level in self.found.values.levels:
            if (own := (columns >= block.start) & (columns < block.stop)).any():
                level_of[own] = len(levels)
                levels.append(level)
        return tuple(levels), level_of

    def transformed(self, columns: Ints) -> Floats:
        """Training rows x `columns`, before they are standardised. A neutral blank is NaN."""
        tile, measured = np.empty((len(self.rows), len(columns))), columns < self.matrix.n_features
        tile[:, measured] = self.features(columns[measured])[0]
        for covariates, _, _ in self._covariates(columns[~measured]):
            tile[:, ~measured] = covariates
        return tile

    def products(self, columns: Ints, vectors: Floats) -> Floats:
        """Vectors x features: each vector's product with each standardised feature."""
        parts = []
        for part in self.found.values.tiles(columns):
            tile = self.found.transformed(part)
            tile -= tile.mean(axis=0)
            parts.append(
                vectors @ tile / np.sqrt(np.einsum("ij,ij->j", tile, tile) / len(tile) + 1e-300)
            )
        return np.concatenate(parts, axis=1)

    def _flatten_under_onsets(self, tile: Floats, transforms: Transforms) -> None:
        """Give each marker of a subtype a limit where it leaves the controls' range."""
        contrasts = self.layout.contrasts[-1]
        if len(contrasts) > 1 or not self.layout.outcome.classes_are_fixed:  # there are no controls
            return
        fewest_far = _FEWEST_FAR * len(tile) * self.layout.per_unit(-1) ** 0.5
        onsets = subtype_onsets(tile, contrasts[0] > 0, fewest_far)
        for j in (onsets > transforms.limits).nonzero()[0]:
            if np.count_nonzero(tile[:, j] == np.fmin.reduce(tile[:, j])) <= _MOST_TIES:
                transforms.limits[j] = transforms.undetected[j] = onsets[j]
                tile[:, j] = np.maximum(tile[:, j], onsets[j])

    def features(self, columns: Ints) -> Tile:
        """Their transformed values, the transforms, and a summary of what was measured."""
        tile = self.found.values.logged(columns, self.found.transforms.knees)
        observed = summary_of(tile)
        self.found.substitute(tile, columns, neutral_blanks=False)
        own = self.found.transforms.take(columns)
        if self.squash:
            lower_pile_ups(tile, own, observed)
        return tile, _with_stand_ins(own, observed), observed

    def _covariates(self, columns: Ints) -> Iterator[Tile]:
        """A skewed covariate is logged as a feature is. A blank is always neutral."""
        if len(columns):
            tile = TrainingValues(self.matrix.clinical, self.rows).raw(
                columns - self.matrix.n_features
            )
            transforms = Transforms.of_logs(own_knees(summary_of(tile), "auto"))
            tile = transforms.log(tile)
            observed = summary_of(tile)
            yield tile, _with_stand_ins(transforms, observed), observed


def _with_stand_ins(transforms: Transforms, observed: Summary) -> Transforms:
    given = transforms.undetected
    return transforms._replace(
        undetected=np.where(np.isnan(given), undetected_values(observed), given)
    )


def lower_pile_ups(tile: Floats, own: Transforms, observed: Summary) -> None:
    """Values that pile up at a limit, as "<0.5" does, stand for lower ones: count them undetected.

    Zeros are already far from the other values, once logged.
    """
    fewest = _MOST_TIES + _LEAST_PILE * len(tile)
    if observed.at_ends.max(initial=0) <= fewest:
        return
    piled = ((tile == observed.lowest).sum(axis=0) > fewest) & (observed.lowest > own.limits)
    piled &= (observed.lowest != 0) & (observed.sds > 0)
    for j in piled.nonzero()[0]:
        own.limits[j] = observed.lowest[j] + 1e-9 * observed.sds[j]
        own.undetected[j] = undetected_values(observed)[j]
        tile[tile[:, j] <= own.limits[j], j] = own.undetected[j]
