"""A panel's scale at one site, and what it takes to find its scale at another."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.model.formula import Formula, Level, Transforms

# Past this many terms, their covariances would make a model file too large to be worth it.
_MOST_COVARIED_TERMS = 100


class Scale(NamedTuple):
    """How one site reads each term: its transformed value is `offsets + slopes` times the model's.

    The other fields are as in `Formula`.
    """

    levels: tuple[Level, ...]
    level_of: Ints
    transforms: Transforms
    offsets: Floats
    slopes: Floats

    def of(self, values: Floats) -> Floats:
        """The site's equivalent of values on the model's transformed scale."""
        return self.offsets + self.slopes * values

    def common(self, normalised: Floats) -> Floats:
        """The site's normalised values, on the model's transformed scale."""
        return (self.transforms.apply(normalised) - self.offsets) / self.slopes

    def applied_to(self, formula: Formula) -> Formula:
        """The formula that gives the same terms, from the site's raw values."""
        given, own = formula.transforms, self.transforms
        # A term that is flat up to its limit keeps that. Other limits belong to the old assay.
        onsets = np.where(given.limits == given.undetected, self.of(given.limits), -np.inf)
        transforms = own._replace(
            undetected=np.maximum(own.undetected, onsets), limits=np.maximum(own.limits, onsets)
        )
        return replace(
            formula,
            levels=self.levels,
            level_of=self.level_of,
            transforms=transforms,
            centres=self.of(formula.centres),
            spreads=self.slopes * formula.spreads,
        )


@dataclass(frozen=True)
class Profile:
    """What each class looked like in training, which a new site's samples are matched to.

    The markers were chosen on those samples, so the classes are put only as far apart as held-out
    samples were.

    Attributes
    ----------
    shares : ndarray of shape (n_classes,)
        The mix of the training samples.
    means, sds : ndarray of shape (n_classes, n_terms)
        Of the transformed values.
    term_means : ndarray of shape (n_classes, n_terms)
        Of the terms, after any squash.
    term_covariance : ndarray of shape (n_terms, n_terms), or None
        Within the classes. None for a very large panel.
    """

    shares: Floats
    means: Floats
    sds: Floats
    term_means: Floats
    term_covariance: Floats | None

    @classmethod
    def of(cls, values: Floats, terms: Floats, strata: Ints) -> Self:
        """From the transformed `values` and the `terms` of the training samples."""
        members = [strata == code for code in range(strata.max() + 1)]
        shares = np.mean(members, axis=1)
        members = [own if own.any() else ~own for own in members]  # an empty class is like the rest
        inside, known = np.array(members, dtype=float), np.isfinite(values)
        overall = np.where(known, values, 0).sum(axis=0) / known.sum(axis=0).clip(1)
        away, counts = np.where(known, values - overall, 0), (inside @ known).clip(1)
        shifts = inside @ away / counts
        means, sds = overall + shifts, np.sqrt((inside @ away**2 / counts - shifts**2).clip(0))
        term_means = inside @ terms / inside.sum(axis=1, keepdims=True)
        covariance = None
        if terms.shape[1] <= _MOST_COVARIED_TERMS:
            residuals = terms - term_means[strata]
            covariance = residuals.T @ residuals / len(terms)
        return cls(shares, means, sds, term_means, covariance)

    def narrowed(self, share: float) -> Self:
        """The classes only this `share` as far apart. What that takes away is then within them."""
        away, term_away = (means - self.shares @ means for means in (self.means, self.term_means))
        lost, covariance = (1 - share**2) * self.shares, self.term_covariance
        return replace(
            self,
            means=self.means - (1 - share) * away,
            sds=np.sqrt(self.sds**2 + lost @ away**2),
            term_means=self.term_means - (1 - share) * term_away,
            term_covariance=None
            if covariance is None
            else covariance + (term_away.T * lost) @ term_away,
        )

    def on(self, scale: Scale) -> Self:
        return replace(self, means=scale.of(self.means), sds=scale.slopes * self.sds)
