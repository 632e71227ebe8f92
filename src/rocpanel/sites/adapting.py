"""What known and unlabelled samples show together, beyond each marker's own scale.

A marker whose effect holds at the new site is higher in the unlabelled samples, which include
cases, than in the known controls. And markers seldom go together there just as in training, so the
scores spread more or less, and the same cut-off would have another specificity.
"""

from dataclasses import replace

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.model import LockedPanel
from rocpanel.preprocess.new_site import Moments, match_moments
from rocpanel.sites.editing import covariance_of, profile_of

# How much a marker's effect differs between sites, in its SDs within the classes.
# On real cohorts 0.3 to 0.5 do equally well, and the least costs least where sites are alike.
_SD_BETWEEN_SITES = 0.3
# With fewer samples, the spread of their scores says less than the training samples do.
_FEWEST_SAMPLES = 20


def adapted(panel: LockedPanel, terms: Floats, known: Ints) -> LockedPanel:
    """The panel with its markers' scores matched to those of training, and their weights revised.

    That takes two kinds of sample, of which one may be the unlabelled.
    """
    formula, profile = panel.formula, profile_of(panel)
    markers = formula.measured
    weights, terms = formula.weights[:, markers], terms[:, markers]
    means, covariance = (
        profile.term_means[:, markers],
        covariance_of(panel)[np.ix_(markers, markers)],
    )
    sds, scores = np.sqrt(np.einsum("st,tu,su->s", weights, covariance, weights)), terms @ weights.T
    if len(set(known)) < 2 or len(known) < _FEWEST_SAMPLES or not (sds * np.ptp(scores, 0)).all():
        return panel
    training = Moments(profile.shares, means @ weights.T, np.tile(sds, (len(means), 1)))
    offsets, slopes, mixes = match_moments(scores, training, known, np.eye(len(weights)))
    if len(weights) == 1:
        weights, fair = _revised(weights[0], terms, mixes.clip(0, 1), means, covariance)
        offsets, slopes, _ = match_moments(fair, training, known, np.eye(1))

    all_weights, term_means = formula.weights.copy(), profile.term_means.copy()
    all_weights[:, markers], shifts = weights / slopes[:, None], offsets / slopes
    # The profile follows, so that it describes this site to any later transfer.
    missed = training.means + shifts - means @ all_weights[:, markers].T
    term_means[:, markers] += missed @ np.linalg.pinv(all_weights[:, markers]).T
    stretch = np.where(markers, np.sqrt(np.mean(slopes**2)), 1.0)
    own = (
        None
        if profile.term_covariance is None
        else profile.term_covariance * np.outer(stretch, stretch)
    )
    return replace(
        panel,
        formula=replace(formula, weights=all_weights),
        calibration=panel.calibration.unstandardised(shifts, np.ones(len(shifts))),
        profile=replace(profile, term_means=term_means, term_covariance=own),
    )


def _revised(
    weights: Floats, terms: Floats, mixes: Floats, means: Floats, covariance: Floats
) -> tuple[Floats, Floats]:
    """The weights at the posterior mean of the site's effects, and each sample's score by them.

    The scores are less what each sample lent to its own, which would flatter the known controls.
    """
    by_class, variances = means @ weights, np.diag(covariance.diagonal() + 1e-12)
    effects = means[by_class.argmax()] - means[by_class.argmin()]
    disease = mixes @ by_class / (np.ptp(by_class) + 1e-300)
    disease -= disease.mean()
    surprises = disease @ (terms - mixes @ means)
    prior = _SD_BETWEEN_SITES**2 * variances
    to_effects = prior @ np.linalg.inv(disease @ disease * prior + covariance + 1e-6 * variances)
    # Effects become weights as in training, where the ridge is about as large as the variances.
    to_weights = np.linalg.inv(covariance + variances)
    gain = to_weights @ to_effects * (weights @ effects) / (effects @ to_weights @ effects + 1e-300)
    revised = weights + gain @ surprises
    scores = terms @ revised - disease * np.trace(gain @ covariance)
    shrink = np.sqrt(weights @ covariance @ weights / (revised @ covariance @ revised))
    return shrink * revised[None], shrink * scores[:, None]
