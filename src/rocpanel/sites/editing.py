"""Changing a locked panel's markers, by what its profile says of how they go together."""

import re
from dataclasses import replace

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.model import LockedPanel
from rocpanel.model.scales import Profile
from rocpanel.outcomes import CallRule

_JITTER = 1e-6  # of each variance: it keeps the levels of a covariate, which sum to 1, solvable
_SQUASH_GAIN = 0.79  # the share of a normal marker's SD that the squash leaves
_ROUNDS = 20


def call_rule(panel: LockedPanel) -> CallRule:
    """The rule that set the cut-off, which every format version has in words."""
    words = re.match(r"(specificity|sensitivity|probability) ([\d.e-]+)", panel.calibration.rule)
    if words is None:
        return CallRule()
    if words[1] == "probability":
        return CallRule("probability")
    return CallRule()._replace(**{words[1]: float(words[2])})  # type: ignore[arg-type]


def profile_of(panel: LockedPanel) -> Profile:
    assert panel.profile is not None
    return panel.profile


def score_moments(panel: LockedPanel) -> tuple[Floats, float]:
    """The first score's mean in each class in training, and its SD within them."""
    weights = panel.formula.weights[0]
    return profile_of(panel).term_means @ weights, float(
        weights @ covariance_of(panel) @ weights
    ) ** 0.5


def with_stand_in(panel: LockedPanel, old: int, name: str, correlation: float) -> LockedPanel:
    """One more marker, of no weight yet, that goes with the classes only by way of term `old`."""
    panel = _with_terms(panel, np.r_[: len(panel.terms), old])
    formula, profile, covariance = panel.formula, profile_of(panel), covariance_of(panel)

    def diluted(means: Floats, variances: Floats, centre: float) -> tuple[Floats, Floats]:
        total = profile.shares @ (variances + (means - profile.shares @ means) ** 2)
        own = correlation**2 * variances + (1 - correlation**2) * total
        return centre + correlation * (means - centre), own

    formula.weights[:, -1], formula.transforms.limits[-1] = 0.0, -np.inf
    profile.means[:, -1], variances = diluted(
        profile.means[:, old], profile.sds[:, old] ** 2, formula.centres[old]
    )
    profile.sds[:, -1] = np.sqrt(variances)
    profile.term_means[:, -1], variance = diluted(
        profile.term_means[:, old], covariance[old, old], 0
    )
    covariance[-1] = covariance[:, -1] = correlation * covariance[old]
    covariance[-1, -1] = variance
    terms = (*panel.terms[:-1], replace(panel.terms[-1], name=name))
    return replace(panel, terms=terms, profile=replace(profile, term_covariance=covariance))


def without(panel: LockedPanel, gone: Flags) -> LockedPanel:
    """Each term that is `gone` hands its weight to the others, as far as they predict it.

    For normal markers those are the best weights, and a unit of score keeps its odds.
    """
    covariance, weights, kept = covariance_of(panel), panel.formula.weights, np.flatnonzero(~gone)
    among_kept = covariance[np.ix_(kept, kept)]
    among_kept += np.diag(_JITTER * among_kept.diagonal() + 1e-12)
    predicted = np.linalg.solve(among_kept, covariance[np.ix_(kept, gone)]).T
    rest = _with_terms(panel, kept)
    rest.formula.weights[:] += weights[:, gone] @ predicted

    mix = None if panel.outcome.classes_are_fixed else profile_of(panel).shares
    midway = np.average(profile_of(panel).term_means, axis=0, weights=mix)
    shifts = rest.formula.weights @ midway[kept] - weights @ midway
    calibration = panel.calibration.unstandardised(shifts, np.ones(len(shifts)))
    for name, code in panel.outcome.rates.items():
        if getattr(call_rule(panel), name) is not None and panel.calibration.cut_off is not None:
            (old_means, old_sd), (means, sd) = score_moments(panel), score_moments(rest)
            distance = (panel.calibration.cut_off - old_means[code]) / old_sd
            calibration = replace(calibration, cut_off=float(means[code] + distance * sd))
    return replace(rest, calibration=calibration)


def mirrored(panel: LockedPanel) -> LockedPanel:
    """The same scores, from transformed values that run the other way."""
    formula, profile = panel.formula, profile_of(panel)
    signs = np.where(formula.measured, -1.0, 1.0)
    formula = replace(
        formula,
        transforms=formula.transforms._replace(limits=np.full(len(signs), -np.inf)),
        centres=signs * formula.centres,
        weights=signs * formula.weights,
    )
    profile = replace(
        profile,
        means=signs * profile.means,
        term_means=signs * profile.term_means,
        term_covariance=np.outer(signs, signs) * covariance_of(panel),
    )
    terms = (
        replace(t, mean=sign * t.mean) for t, sign in zip(panel.terms, signs.tolist(), strict=True)
    )
    return replace(panel, terms=tuple(terms), formula=formula, profile=profile)


def guessed_profile(panel: LockedPanel, correlations: Floats) -> Profile:
    """For format version 1, which kept no profile, from the terms' `correlations` at the new site.

    Normal terms differ between classes by their covariance times their weights in the log odds.
    """
    formula, n_classes = panel.formula, len(panel.classes)
    means, sds = np.array([(term.mean, term.sd) for term in panel.terms]).T
    gains = np.where(formula.squashed, _SQUASH_GAIN, 1.0) / formula.spreads
    log_odds = panel.calibration.slopes @ formula.weights
    log_odds -= log_odds.mean(axis=0)
    within = gains * sds
    for _ in range(_ROUNDS):  # the SD within the classes is what their means leave of the total
        term_means = log_odds @ (correlations * np.outer(within, within))
        within = within * np.sqrt(gains * sds / np.sqrt(within**2 + term_means.var(axis=0)))
    # A squash is centred midway between the classes, and so shows the training mix too.
    offsets, shares = term_means / gains, np.full(n_classes, 1 / n_classes)
    shares += np.linalg.lstsq((offsets / sds).T, (means - formula.centres) / sds, rcond=1e-6)[0]
    shares = shares.clip(0.01) / shares.clip(0.01).sum()
    covariance = correlations * np.outer(within, within)
    class_sds = np.tile(within / gains, (n_classes, 1))
    return Profile(shares, formula.centres + offsets, class_sds, term_means, covariance)


def covariance_of(panel: LockedPanel) -> Floats:
    """A copy. The terms of a panel too large to keep theirs are taken to be independent."""
    profile, formula = profile_of(panel), panel.formula
    if profile.term_covariance is not None:
        return profile.term_covariance.copy()
    gains = np.where(formula.squashed, _SQUASH_GAIN, 1.0) / formula.spreads
    return np.diag(gains**2 * (profile.shares @ profile.sds**2))


def _with_terms(panel: LockedPanel, places: Ints) -> LockedPanel:
    """A copy with these terms, of which some may repeat."""
    formula, profile = panel.formula, profile_of(panel)
    by_class = (part[:, places] for part in (profile.means, profile.sds, profile.term_means))
    profile = Profile(profile.shares, *by_class, covariance_of(panel)[np.ix_(places, places)])  # type: ignore[call-arg]
    by_term = ("level_of", "measured", "squashed", "centres", "spreads")
    formula = replace(
        formula,
        **{name: getattr(formula, name)[places] for name in by_term},
        transforms=formula.transforms.take(places),
        weights=formula.weights[:, places],
    )
    terms = tuple(panel.terms[place] for place in places)
    return replace(panel, terms=terms, formula=formula, profile=profile)
