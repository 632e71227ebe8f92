"""The candidates' training values as the solvers want them: a standardised row for each.

This is the compiled twin of `Formula.terms`; a test holds the two together.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.model.formula import Formula, Level, Transforms
from rocpanel.model.scales import Scale
from rocpanel.preprocess.gaps import undetected_values
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.matrix import Matrix
from rocpanel.preprocess.passes import Summary
from rocpanel.preprocess.scale import own_knees
from rocpanel.preprocess.survey import Survey
from rocpanel.preprocess.values import TrainingValues, summary_of

# A squashed term is about linear within this many SDs of its centre, and levels off past them.
_SQUASH_WIDTH = 2.0
# A marker of a subtype is far above the controls in some cases, and like them in most. Its term is
# flat over the controls' own range, where it would add only noise.
_FAR, _NEAR = 3.0, 1.0  # in the controls' SDs
_FEWEST_FAR = 0.6  # times the square root of the number of samples
_LEAST_FAR_SHARE = 0.15  # of the cases past _NEAR; a plain shift takes under a third as many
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
    def joined(cls, parts: list["Terms"]) -> "Terms":
        if len(parts) == 1:
            return parts[0]
        columns, z, transforms, *rest = zip(*(vars(part).values() for part in parts), strict=True)
        both = Transforms(*map(np.concatenate, zip(*transforms, strict=True)))
        return cls(np.concatenate(columns), np.concatenate(z), both, *map(np.concatenate, rest))


@dataclass(frozen=True)
class TermMaker:
    """Makes terms for one training set."""

    matrix: Matrix
    found: Survey
    layout: Layout
    squash: bool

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
        return Terms.joined(list(self.make_by_tile(columns)))

    def make_by_tile(self, columns: Ints) -> Iterator[Terms]:
        measured = columns < self.matrix.n_features
        for part in self.found.values.tiles(columns[measured]):
            yield self._standardised(part, self.features(part), self.squash)
        for tile in self._covariates(columns[~measured]):
            yield self._standardised(columns[~measured], tile, False)

    def _standardised(self, columns: Ints, tile: Tile, squash: bool) -> Terms:
        values, transforms, observed = tile
        z, n_squashed = np.ascontiguousarray(values.T), len(columns) * squash
        onsets = self._subtype_onsets(z, n_squashed)
        for j in np.flatnonzero(onsets > transforms.limits):
            transforms.limits[j] = transforms.undetected[j] = onsets[j]
            z[j] = np.maximum(z[j], onsets[j])
        standardised = _standardise(z, self.layout.shares[-1], n_squashed)
        return Terms(columns, z, transforms, observed.means, observed.sds, *standardised)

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

    def _subtype_onsets(self, z: Floats, n_candidates: int) -> Floats:
        """Where each marker of a subtype leaves the controls' range; minus infinity for others."""
        onsets, contrasts = np.full(len(z), -np.inf), self.layout.contrasts[-1]
        if len(contrasts) == 1 and self.layout.outcome.classes_are_fixed:  # so there are controls
            fewest_far = _FEWEST_FAR * len(self.rows) * self.layout.per_unit(-1) ** 0.5
            _find_subtypes(z[:n_candidates], contrasts[0] > 0, fewest_far, onsets)
        return onsets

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
    piled = (tile == observed.lowest).sum(axis=0) > _MOST_TIES + _LEAST_PILE * len(tile)
    piled &= (observed.lowest != 0) & (observed.sds > 0) & (observed.lowest > own.limits)
    for j in piled.nonzero()[0]:
        own.limits[j] = observed.lowest[j] + 1e-9 * observed.sds[j]
        own.undetected[j] = undetected_values(observed)[j]
        tile[tile[:, j] <= own.limits[j], j] = own.undetected[j]


@kernel
def _find_subtypes(z: Floats, is_case: Flags, fewest_far: float, onsets: Floats) -> None:
    for j in range(len(z)):
        term, count, total, squares, lowest = z[j], 1e-300, 0.0, 0.0, np.inf
        for i in range(len(term)):
            control = not is_case[i] and term[i] == term[i]
            count += 1.0 if control else 0.0
            total += term[i] if control else 0.0
            lowest = term[i] if term[i] < lowest else lowest
        mean, ties = total / count, 0
        for i in range(len(term)):
            away = term[i] - mean if term[i] == term[i] else 0.0
            squares += 0.0 if is_case[i] else away * away
            ties += term[i] == lowest
        scale = np.sqrt(count / (squares + 1e-300))
        n_cases = far = not_near = 0
        for i in range(len(term)):
            away = (term[i] - mean) * scale
            n_cases += is_case[i]
            not_near += is_case[i] & (away > _NEAR)
            # A control that is as far out, or a case that is far the other way, counts against it.
            far += (is_case[i] & (away > _FAR)) * 3 - 2 * (abs(away) > _FAR)
        enough = far >= max(fewest_far, _LEAST_FAR_SHARE * not_near)
        if enough and 2 * not_near < n_cases and ties <= _MOST_TIES:
            onsets[j] = mean + _NEAR / scale


@kernel
def _standardise(
    z: Floats, shares: Floats, n_squashed: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """In place. The first `n_squashed` terms are squashed."""
    centres, spreads = np.empty(len(z)), np.empty(len(z))
    offsets, gains = np.zeros(len(z)), np.zeros(len(z))
    for j in range(len(z)):
        term, squashed = z[j], j < n_squashed
        mean, sd, balanced_mean = _moments(term, shares)
        varies = sd > 1e-13 * abs(mean)
        # A squash is steepest midway between the classes, where it matters.
        centres[j] = centre = balanced_mean if squashed else mean
        spreads[j] = (sd if varies else 1.0) * (_SQUASH_WIDTH if squashed else 1.0)
        gains[j], scale = varies, varies / spreads[j]
        for i in range(len(term)):
            term[i] = (term[i] - centre) * scale if term[i] == term[i] else 0.0
        if squashed and varies:
            for i in range(len(term)):
                term[i] /= np.sqrt(1 + term[i] ** 2)
            offset, sd, _ = _moments(term, shares)
            offsets[j], gains[j] = offset, 1 / sd
            for i in range(len(term)):
                term[i] = (term[i] - offset) * (1 / sd)
    return centres, spreads, offsets, gains


@kernel
def _moments(values: Floats, shares: Floats) -> tuple[float, float, float]:
    """The mean, the SD with each blank at that mean, and the mean weighted by `shares`."""
    count, total, weight, weighted = 1e-300, 0.0, 1e-300, 0.0
    for i in range(len(values)):
        known = values[i] == values[i]
        count += 1.0 if known else 0.0
        total += values[i] if known else 0.0
        weight += shares[i] if known else 0.0
        weighted += shares[i] * values[i] if known else 0.0
    mean, squares = total / count, 0.0
    for i in range(len(values)):
        squares += (values[i] - mean) ** 2 if values[i] == values[i] else 0.0
    return mean, np.sqrt(squares / len(values)), weighted / weight
