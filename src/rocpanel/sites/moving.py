"""`transfer`: a locked panel put on the scale of a new site or assay."""

import hashlib
import warnings
from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import class_sizes, counted, listing
from rocpanel.fitting.substitutes import LEAST_CORRELATION
from rocpanel.model import LockedPanel
from rocpanel.model.columns import numeric_values
from rocpanel.model.fingerprint import Fingerprint
from rocpanel.model.locked import locked
from rocpanel.model.scales import Profile
from rocpanel.model.storage import encode_model
from rocpanel.model.transfers import Transfer
from rocpanel.options.declaring import documented
from rocpanel.options.transfer import TransferOptions
from rocpanel.preprocess.new_site import UNLABELLED, Habits, Moments, Readings, match_scale
from rocpanel.sites import editing
from rocpanel.sites.adapting import adapted
from rocpanel.sites.assay import Assay, replacements
from rocpanel.sites.reference import Reference
from rocpanel.sites.refitting import FEWEST_TO_REFIT, Refit, refit
from rocpanel.study import Study

_RESAMPLES = 200
_MOST_WITNESSES = 50
_REVISED = (
    "How the reference's classes differ also revised the weights. That assumes that all of its "
    "samples, labelled or not, were handled alike."
)


@documented(TransferOptions)
def transfer(
    model: Any, reference: Study | pd.DataFrame, y: ArrayLike | None = None, **options: Any
) -> LockedPanel:
    """Put a panel on the scale of a new site or assay, from some samples measured there.

    Known controls are best. Unlabelled samples alone are taken to have the training mix of classes.
    With 20 or more of every class, the cut-off and calibration are refitted too, and the weights if
    cross-validation favours that. A prognostic panel needs 20 events for this.

    Parameters
    ----------
    model : LockedPanel or fitted classifier
    reference : Study, or DataFrame of shape (n_samples, n_features)
        Raw values. A Study with labels brings its own.
    y : array-like of shape (n_samples,), optional
        The model's class names, or positions in `model.classes`, with None or NaN where unknown.
    {options}

    Returns
    -------
    LockedPanel
        It scores each new sample on its own. `transfers[-1].notes` say how it was made.

    Raises
    ------
    InputError
        If there are too few samples, or the reference lacks something that the panel needs.
    """
    asked, source = TransferOptions(**options), locked(model, "transfer")
    if not source.markers:
        raise InputError("The model has only covariates, which need no transfer. Use it as it is.")
    samples = Reference.of(reference, y, source.outcome, asked)
    replaced = replacements(source, asked)
    assay = Assay.of(source, samples.study, replaced, asked)
    samples = samples.take(assay.features.notna().any(axis=1).to_numpy())
    samples.require_enough()
    assay = Assay.of(source, samples.study, replaced, asked)
    can_refit = _can_refit(samples)

    panel, habits, is_blind = _edited(source, replaced, assay, samples, can_refit)
    site = assay.read(panel, habits)
    _check_markers(panel, site, assay)
    moved = _on_site(panel, site, samples.known, assay)
    values = moved.values(assay.table)
    terms, fitted = moved.formula.terms(values), None
    if can_refit:
        fitted = refit(moved, terms[samples.labelled], samples.labels, is_blind)
        moved = _with_own_profile(fitted.panel, site, terms, samples)
    else:
        moved = adapted(moved, terms, samples.known)

    cut_offs, changed = _resampled(panel, moved, fitted, site, samples, values)
    interval = None if np.isnan(cut_offs).all() else np.nanquantile(cut_offs, [0.025, 0.975])
    refitted = ["weights"] * bool(fitted and fitted.has_new_weights)
    refitted += ["calibration", "cut_off"][: bool(fitted) * (1 + (interval is not None))]
    notes = *assay.notes, *_notes(source, moved, samples, replaced, refitted, interval, changed)
    if can_refit:
        notes += tuple(moved.outcome.cautions(samples.labels.y, samples.study.source))
    elif not np.array_equal(moved.formula.weights, panel.formula.weights):
        notes += (_REVISED,)
    made = Transfer(
        source=hashlib.sha256(encode_model(source)).hexdigest(),
        reference=samples.study.source,
        class_counts=tuple(samples.class_counts.tolist()),
        n_unlabelled=int(np.count_nonzero(~samples.labelled)),
        refitted=tuple(refitted),
        replaced=replaced,
        cut_off_interval=None if interval is None else (float(interval[0]), float(interval[1])),
        notes=notes,
        fingerprint=_fingerprint(source, moved, assay, samples),
    )
    if not can_refit and (samples.known == UNLABELLED).all():
        warnings.warn(_assumed_mix(moved), PanelWarning, stacklevel=2)
    record = moved.record
    if record is not None and replaced:  # its held-out figures were for other markers
        record = msgspec.structs.replace(record, expected={})
    schema = replace(source.schema, names={**samples.study.schema.names, **source.schema.names})
    return replace(
        moved,
        schema=schema.restricted_to(moved.columns),
        record=record,
        substitutes={id: own for id, own in source.substitutes.items() if id in moved.markers},
        transfers=(*source.transfers, made),
    )


def _can_refit(samples: Reference) -> bool:
    """It takes enough of each class, and a ROC curve: a follow-up must reach the horizon."""
    if not samples.labelled.any() or samples.labels.fewest_units() < FEWEST_TO_REFIT:
        return False
    y = samples.labels.y
    return bool(samples.outcome.contrasts(y, np.zeros((len(y), len(samples.outcome.score_names)))))


def _edited(
    panel: LockedPanel,
    replaced: dict[str, str | None],
    assay: Assay,
    samples: Reference,
    can_refit: bool,
) -> tuple[LockedPanel, Habits, bool]:
    """The panel that the assay can measure, and whether a new marker's weight is still unknown."""
    formula, names = panel.formula, [term.name for term in panel.terms]
    sites = [scale[:3] for scale in panel.sites.values()]
    habits = Habits.of(sites or [(formula.levels, formula.level_of, formula.transforms)])
    if panel.profile is None:
        correlations = assay.correlations(panel, samples.known)
        panel = replace(panel, profile=editing.guessed_profile(panel, correlations))
    origins, is_blind = list(range(len(names))), False
    for old, new in replaced.items():
        if new is not None:
            correlation = panel.substitutes.get(old, {}).get(new) or assay.correlation(old, new)
            if not abs(correlation) >= LEAST_CORRELATION:
                if not can_refit:
                    raise _unknown_substitute(panel, old, new)
                correlation, is_blind = 0.0, True
            origins.append(names.index(old))
            panel = editing.with_stand_in(panel, origins[-1], new, correlation)
    gone = np.array([term.name in replaced for term in panel.terms])
    panel = editing.without(panel, gone) if replaced else panel
    panel = editing.mirrored(panel) if assay.asked.ct else panel
    return panel, habits.take(np.array(origins)[~gone]), is_blind


def _unknown_substitute(panel: LockedPanel, old: str, new: str) -> InputError:
    known = listing(panel.substitutes.get(old, ()))
    return InputError(
        f"Nothing shows how {new!r} goes with {old!r}, so it cannot be given a weight. "
        + f"Take one of the run's substitutes, {known}; or give" * bool(known)
        + "Give" * (not known)
        + f" a reference in which the two correlate by {LEAST_CORRELATION}, or one with "
        f"{FEWEST_TO_REFIT} samples of each class. If it is the same analyte, use --mapping."
    )


def _check_markers(panel: LockedPanel, site: Readings, assay: Assay) -> None:
    markers = pd.DataFrame(site.values[:, panel.formula.measured], columns=panel.markers)
    distinct = markers.nunique()
    # Markers may well be absent from every control, if some feature shows that the assay ran.
    nothing_varies = distinct.max() < 2 and assay.features.nunique().max() < 2
    if len(empty := distinct.index[distinct == 0]) or nothing_varies:
        raise InputError(
            f"The reference has no values, or always the same, for "
            f"{listing(empty if len(empty) else distinct.index)}. Add samples, or for a marker "
            "that cannot be measured here give --drop or --swap."
        )
    if len(constant := distinct.index[distinct == 1]):
        how = "counts as extreme" if panel.formula.squashed.any() else "is ignored"
        warnings.warn(
            f"{listing(constant)} never varies in the reference, so its scale is unknown, and any "
            f"other value {how}. More samples, even unlabelled, would mend that.",
            PanelWarning,
            stacklevel=3,
        )


def _on_site(
    panel: LockedPanel, site: Readings, known: Ints, assay: Assay | None = None
) -> LockedPanel:
    profile = editing.profile_of(panel)
    training = Moments(profile.shares, profile.means, profile.sds)
    moved = panel.on_scale(match_scale(site, panel.formula, training, known))
    return (
        moved
        if assay is None
        else replace(moved, formula=replace(moved.formula, reading=assay.reading))
    )


def _with_own_profile(
    panel: LockedPanel, site: Readings, terms: Floats, samples: Reference
) -> LockedPanel:
    """After a refit, a later transfer must match this site's classes, and not those of training."""
    if not panel.outcome.classes_are_fixed:
        return panel
    rows = samples.labelled
    own = Profile.of(site.values[rows], terms[rows], samples.known[rows])
    return replace(panel, profile=replace(own, shares=editing.profile_of(panel).shares))


def _resampled(
    panel: LockedPanel,
    moved: LockedPanel,
    fitted: Refit | None,
    site: Readings,
    samples: Reference,
    values: Floats,
) -> tuple[Floats, float]:
    """Where other such references would put the cut-off, and the share of calls changed."""
    rng, scores = np.random.default_rng(0), moved.formula.scores(values)
    calls, cut_offs, changed = moved.calibration.calls(scores), np.full(_RESAMPLES, np.nan), 0.0
    for draw in range(_RESAMPLES):
        rows, own, calibration = samples.resampled(rng), scores, moved.calibration
        if fitted:
            calibration = fitted.calibration(
                samples.labelled.cumsum()[rows[samples.labelled[rows]]] - 1
            )
        else:
            other = _on_site(panel, replace(site, values=site.values[rows]), samples.known[rows])
            other = adapted(other, other.formula.terms(values[rows]), samples.known[rows])
            own, calibration = other.formula.scores(values), other.calibration
        changed += np.mean(calibration.calls(own) != calls) / _RESAMPLES
        if calibration.cut_off is not None and own.std() > 0:
            distance = (calibration.cut_off - own.mean()) / own.std()
            cut_offs[draw] = scores.mean() + distance * scores.std()
    return cut_offs, changed


def _assumed_mix(panel: LockedPanel) -> str:
    if not panel.outcome.classes_are_fixed:
        return (
            "The reference is assumed to be as much at risk as the training samples. If it is not, "
            f"the ranking holds but the risks do not; {FEWEST_TO_REFIT} events, with follow-up "
            "past the horizon, would mend that."
        )
    shares = zip(panel.classes, editing.profile_of(panel).shares, strict=True)
    mix = ", ".join(f"{share:.0%} {name}" for name, share in shares)
    return (
        f"No reference sample is labelled, so they are assumed to have the training mix ({mix}). "
        "If they do not, the ranking holds but the calls do not; known controls would mend that."
    )


def _notes(
    source: LockedPanel,
    moved: LockedPanel,
    samples: Reference,
    replaced: dict[str, str | None],
    refitted: list[str],
    interval: Floats | None,
    changed: float,
) -> Iterator[str]:
    counts = {name: n for name, n in zip(moved.classes, samples.class_counts, strict=True) if n}
    unlabelled = int(np.count_nonzero(~samples.labelled))
    used = [f"labelled samples ({class_sizes(counts)})"] * bool(counts)
    used += [counted(unlabelled, "unlabelled sample")] * bool(unlabelled)
    yield f"The model was put on the scale of {samples.study.source}, by {' and '.join(used)}."
    if not refitted and (samples.known == UNLABELLED).all():
        yield _assumed_mix(moved)
    if source.profile is None:
        yield (
            "The old model does not say what each class looked like, so that was worked out from "
            "its weights. A model from a new run would transfer more exactly."
        )
    if moved.references:
        yield f"Each sample's level is measured on {listing(moved.references)}."
    for old, new in replaced.items():
        fate = "dropped" if new is None else f"replaced by {new!r}"
        yield f"{old!r} was {fate}. The run's held-out figures are not for this panel."
    if refitted:
        weights = (
            "were refitted" if "weights" in refitted else "were kept, as new ones did no better"
        )
        yield f"The weights {weights}. Calls and probabilities are from cross-validated scores."
    doubt = (
        f"Another reference like this one would change about {changed:.0%} of these samples' calls."
    )
    if interval is not None and moved.calibration.cut_off is not None:
        low, high = interval
        doubt += f" The cut-off is {moved.calibration.cut_off:.3g} (95% CI {low:.3g} to {high:.3g})"
        means, sd = editing.score_moments(moved)
        if not refitted and sd > 0 and moved.outcome.rates:
            cleared = NormalDist(means[0], sd).cdf
            low, high = (cleared(end) - cleared(moved.calibration.cut_off) for end in interval)
            doubt += f", which is about {100 * low:+.0f} to {100 * high:+.0f} points of specificity"
        doubt += "."
    yield doubt


def _fingerprint(
    source: LockedPanel, panel: LockedPanel, assay: Assay, samples: Reference
) -> Fingerprint | None:
    """Training samples count too, since without a marker that was dropped they would be unknown."""
    used = samples.labelled
    if source.record is not None and source.markers != panel.markers:
        markers = assay.features.reindex(columns=source.markers)
        used = used | source.record.fingerprint.recognise(markers, assay.features)
    if not used.any():
        return None
    others = assay.features.columns.difference(panel.columns)[:_MOST_WITNESSES]
    names = list(dict.fromkeys([*panel.markers, *panel.references[:_MOST_WITNESSES], *others]))
    values = numeric_values(assay.features[names])[used]
    return Fingerprint.of(values, names, len(panel.markers))
