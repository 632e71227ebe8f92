"""Forward selection for many versions of the labels at once, on terms that are made only once.

The covariances of all the terms with all the targets are one matrix product. Selection then uses
the terms' total covariance, which needs no labels: it differs from that within the classes by a
term of rank one, which changes no weight but for its scale.
"""

from dataclasses import dataclass, replace

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.sites import for_test_rows
from rocpanel.fitting.tuning import eligible_features, forced_columns
from rocpanel.methods import Forward
from rocpanel.methods.binormal import select_each
from rocpanel.preprocess.terms import TermMaker, Terms

_USUAL_SIZE = 10
_PER_MARKER = 3  # candidates that pass the screen
# A correlation is known well enough from this many rows, whatever the size of the study.
_MOST_ROWS = 300


@dataclass(frozen=True)
class Panels:
    """A panel for each version of the labels.

    Attributes
    ----------
    terms : those that some panel uses, covariates first. `z` has only the few `rows`.
    candidates : versions x candidates, as positions in `terms`.
    weights : versions x candidates x scores.
    markers : versions x size: the columns of each panel's markers, in order of entry.
    strengths : for each version, the share of a target's variance that its best term explains.
    """

    maker: TermMaker
    terms: Terms
    rows: Ints
    candidates: Ints
    weights: Floats
    markers: Ints
    strengths: Floats

    def values(self, rows: Ints) -> Floats:
        """Terms x samples: what `z` would be for other rows."""
        maker, terms, every = self.maker, self.terms, np.arange(len(self.terms.z))
        z = np.empty((len(every), len(rows)), dtype=np.float32)
        formula = maker.formula(terms, every, np.zeros((1, len(every))))
        formula, start = for_test_rows(maker, terms, every, formula)(rows), 0
        for made in maker.matrix.terms(rows, terms.columns, formula):
            z[:, start : start + len(made)] = ((made - terms.offsets) * terms.gains).T
            start += len(made)
        return z

    def scores(self, values: Floats, markers_only: bool = False) -> Floats:
        """Versions x scores x samples."""
        n_covariates = np.count_nonzero(self.terms.columns >= self.maker.matrix.n_features)
        first = int(n_covariates) * markers_only
        return _weighted_sums(np.asarray(values, np.float32), self.candidates, self.weights, first)


def fit_many(maker: TermMaker, plan: Plan, targets: Floats) -> Panels:
    """`targets` is versions x scores x the maker's rows.

    No size is tuned. Each panel is the mean of those of every size, which suits one strong marker
    as well as several weak ones.
    """
    layout, (n_versions, n_scores, n_rows) = maker.layout, targets.shape
    covariates, included = forced_columns(maker, plan)
    free = np.setdiff1d(eligible_features(maker, plan).nonzero()[0], included)
    size = max(plan.method.largest_size or _USUAL_SIZE, len(included))
    n_forced, shares = len(covariates) + len(included), layout.weights / layout.weights.sum()
    few = np.arange(0, n_rows, -(-n_rows // _MOST_ROWS))

    def terms_of(columns: Ints) -> Terms:
        terms = maker.make(columns)
        if not layout.batches[-1]:
            return terms
        z, scales = _standardised(maker, terms.z, shares)
        return replace(terms, z=z, gains=terms.gains * scales)

    targets = _standardised(maker, targets.reshape(-1, n_rows), shares)[0]
    explained = np.zeros((0, len(targets)))
    if len(covariates):  # markers are screened and chosen on what these leave unexplained
        z = terms_of(covariates).z
        explained = np.linalg.pinv(z * shares @ z.T, 1e-9) @ (z * shares @ targets.T)
        targets -= explained.T @ z
    contrasts = (targets * shares).astype(np.float32)
    shortlist = _Shortlist(n_versions, n_forced + min(_PER_MARKER * size, len(free)), n_scores)
    kept = []
    for columns in filter(len, [covariates, included, *maker.found.values.tiles(free)]):
        terms = terms_of(columns)
        products = (contrasts @ terms.z.T.astype(np.float32)).reshape(n_versions, n_scores, -1)
        wanted = shortlist.offer(products, forced=shortlist.n_seen < n_forced)
        kept.append(replace(terms, z=terms.z.take(few, axis=1)).take(wanted))

    terms, candidates = Terms.joined(kept, shortlist.n_seen), shortlist.candidates
    ridges, chance = Forward(size, False).penalties(layout, -1, len(free), len(covariates))
    weights, lives = np.zeros(shortlist.differences.shape), np.zeros_like(candidates)
    search = terms.z, shares[few] / shares[few].sum(), candidates, shortlist.differences
    select_each(*search, n_forced, ridges, chance, weights, lives)
    weights[:, : len(covariates)] += explained.reshape(-1, n_versions, n_scores).swapaxes(0, 1)
    by_entry = len(covariates) + (-lives[:, len(covariates) :]).argsort(axis=1)[:, :size]
    markers = terms.columns[np.take_along_axis(candidates, by_entry, axis=1)]
    strengths = (shortlist.differences**2).sum(axis=2).max(axis=1)
    needed = weights.any(axis=2) | (np.arange(candidates.shape[1]) < len(covariates))
    used = np.unique(np.append(candidates[needed], 0))
    places = used.searchsorted(candidates * needed)  # one with no weight may stand for any term
    return Panels(maker, terms.take(used), maker.rows[few], places, weights, markers, strengths)


class _Shortlist:
    """For each version, the best of the terms so far. They are numbered as they are kept."""

    def __init__(self, n_versions: int, size: int, n_scores: int) -> None:
        self.candidates = np.zeros((n_versions, size), dtype=np.int64)
        self.differences = np.zeros((n_versions, size, n_scores))
        self.n_seen, self._merits = 0, np.full((n_versions, size), -1.0)

    def offer(self, products: Floats, forced: bool) -> Ints:
        """Given versions x scores x new terms, say which of those any version has taken."""
        first, n_new = self.n_seen, products.shape[2]
        if forced:
            own = slice(first, first + n_new)
            self.candidates[:, own], self._merits[:, own] = first + np.arange(n_new), np.inf
            self.differences[:, own] = products.swapaxes(1, 2)
        else:
            _keep_best(products, first, self.candidates, self.differences, self._merits)
        is_new = (self.candidates >= first) & (self._merits >= 0)
        places = self.candidates[is_new] - first
        taken = np.bincount(places, minlength=n_new) > 0
        self.candidates[is_new] = first - 1 + taken.cumsum()[places]
        self.n_seen += int(taken.sum())
        return taken.nonzero()[0]


def _standardised(maker: TermMaker, rows: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Each row centred within the batches and scaled to an SD of 1, and the scale that did it."""
    centred = maker.layout.centred(rows, shares)
    scales = 1 / np.sqrt(centred**2 @ shares + 1e-12)
    return centred * scales[:, None], scales


@kernel
def _keep_best(
    products: Floats, first: int, candidates: Ints, differences: Floats, merits: Floats
) -> None:
    """Let each version's weakest candidate give way to any stronger term of this tile."""
    n_versions, n_scores, n_terms = products.shape
    strengths = np.empty(n_terms, np.float32)
    for version in range(n_versions):
        for j in range(n_terms):
            strengths[j] = abs(products[version, 0, j])
        for k in range(1, n_scores):
            for j in range(n_terms):
                strengths[j] = max(strengths[j], abs(products[version, k, j]))
        own, bar, weakest = merits[version], -np.inf, -1
        for j in range(n_terms):
            if strengths[j] > bar:
                weakest = _place_of_least(own) if weakest < 0 else weakest
                if strengths[j] > own[weakest]:
                    own[weakest], candidates[version, weakest] = strengths[j], first + j
                    for k in range(n_scores):
                        differences[version, weakest, k] = products[version, k, j]
                    weakest = _place_of_least(own)
                bar = own[weakest]


@kernel
def _place_of_least(values: Floats) -> int:
    place, least = 0, values[0]
    for i in range(1, len(values)):
        if values[i] < least:
            place, least = i, values[i]
    return place


@kernel
def _weighted_sums(values: Floats, candidates: Ints, weights: Floats, first: int) -> Floats:
    scores = np.zeros((len(weights), weights.shape[2], values.shape[1]))
    for version in range(len(weights)):
        for j in range(first, candidates.shape[1]):
            term = values[candidates[version, j]]
            for k in range(weights.shape[2]):
                weight = weights[version, j, k]
                if weight != 0:
                    for i in range(len(term)):
                        scores[version, k, i] += weight * term[i]
    return scores
