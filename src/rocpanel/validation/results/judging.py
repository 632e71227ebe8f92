"""The checks of a validation, and its verdict."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rocpanel.common.names import listing
from rocpanel.validation.results import checks
from rocpanel.validation.results.checks import check, with_interval
from rocpanel.validation.results.verdict import (
    SIGNIFICANCE,
    Finding,
    Verdict,
    conclude,
    fewest_permutations,
)
from rocpanel.validation.statistics.scored import Estimate
from rocpanel.validation.trials.baselines import CLINICAL_BASELINE, DENSE_BASELINE

if TYPE_CHECKING:
    from rocpanel.validation.results.validation import ValidationResult

_NO_EVIDENCE = "There is no evidence of a usable panel."
_DIFFUSE = "There is a signal, but no small panel {} it."
_NOT_ACROSS = "The panel finds a signal, but it is not shown to hold across sites or batches."
_LEAST_PART = 0.5  # of ridge's way from chance to 1
_OUTSIDE = "Only new samples from elsewhere can show that."


def judge(result: "ValidationResult") -> Verdict:
    batches = result.batches
    estimate = Estimate(result.auc, result.auc_interval)
    if batches:
        estimate = Estimate(batches.within_auc, batches.within_interval)
    where = "cohorts that were left out" if result.cohorts else "held-out samples"
    claim = f"{checks.separation(result.outcome, estimate.interval)} in {where}"
    reach = f" This study could have shown only one above {result.detectable_auc:.2f}."
    findings = [
        _beats_chance(result, estimate, reach),
        _beats_shuffles(result),
        _holds_across_batches(result),
        _holds_across_cohorts(result),
        checks.parts_every_pair(result),
        _is_free_of_its_list(result, claim),
        None if result.doubts is None else checks.sound_design(result.doubts, claim),
    ]
    missed = any(finding and finding.level == "no_evidence" for finding in findings)
    findings.append(ridge := _holds_the_signal(result, estimate.value, missed))
    if not missed:
        outside = (
            None
            if result.cohorts
            else check("outside", "Holds in an outside cohort", None, _OUTSIDE)
        )
        findings += [_beats_simpler_models(result), checks.calls_both_classes(result), outside]
    verdict = conclude(claim, findings)
    return (
        replace(verdict, level=ridge.level, headline=ridge.words) if missed and ridge else verdict
    )


def _beats_chance(result: "ValidationResult", estimate: Estimate, reach: str) -> Finding:
    """Cohorts that differ widely leave the mean unsure, though each may show a signal."""
    if result.cohorts and result.cohorts.in_these.interval[0] > result.chance:
        found = checks.beats_chance(result, estimate, _NOT_ACROSS, " The cohorts differ too much.")
        if estimate.interval[0] <= result.chance:
            return Finding(found.check, "not_across_batches", _NOT_ACROSS)
    return checks.beats_chance(result, estimate, _NO_EVIDENCE, reach * (not result.cohorts))


def _beats_shuffles(result: "ValidationResult") -> Finding:
    """The shuffles keep the effect of any covariates, and then test the markers' added value."""
    p, needed = result.adjusted_p or result.p_value, fewest_permutations(result.n_tests)
    enough = len(result.permutation_means) >= needed
    sentences, gains = [], True
    if enough:
        sentences.append(
            f"p = {p:.2g}" + f", adjusted for {result.n_tests} pairs" * (result.n_tests > 1) + "."
        )
    baselines = (result.batches or result).baselines
    if CLINICAL_BASELINE in baselines.index:
        row = baselines.loc[CLINICAL_BASELINE]
        change = with_interval(Estimate(row["difference"], (row["low"], row["high"])), "+z.3f")
        scope = " within batches" * bool(result.batches)
        sentences.append(f"They change the {result.metric}{scope} by {change}.")
        gains = row["difference"] > 0
    if result.has_no_markers:
        sentences.append("The final fit chose no marker.")
    useful = gains and not result.has_no_markers
    passed = bool(useful and p and p <= SIGNIFICANCE) if enough or not useful else None
    if passed is None:
        sentences.append(f"Run it with at least {needed} permutations.")
    detail = " ".join(sentences)
    finding = check(
        "permutation", "Better than shuffled labels", passed, detail, "no_evidence", _NO_EVIDENCE
    )
    if result.given_covariates:
        finding = checks.added_value(passed, detail, result.schema.covariates)
    headline = f"The held-out {result.metric} is above chance, but no permutation test confirms it."
    return Finding(finding.check, "untested", headline) if passed is None else finding


def _holds_across_batches(result: "ValidationResult") -> Finding | None:
    if (batches := result.batches) is None:
        return None
    claim = "Holds in batches that were left out"
    if batches.most_telling is None:
        return check("batches", claim, None, "Too few batches hold every class to leave any out.")
    detail = (
        f"Trained on the other batches, it reaches {with_interval(batches.without_it)} in all but "
        f"the one that adds most, {listing([batches.most_telling])}."
    )
    passed = batches.without_it.interval[0] > result.chance
    return check("batches", claim, passed, detail, "not_across_batches", _NOT_ACROSS)


def _holds_across_cohorts(result: "ValidationResult") -> Finding | None:
    if (cohorts := result.cohorts) is None or cohorts.most_telling is None:
        return None
    detail = (
        f"It reaches {with_interval(cohorts.without_it)} in all but the one that adds most, "
        f"{listing([cohorts.most_telling])}."
    )
    passed, claim = cohorts.without_it.interval[0] > result.chance, "Does not rest on one cohort"
    return check("cohorts", claim, passed, detail, "not_across_batches", _NOT_ACROSS)


def _is_free_of_its_list(result: "ValidationResult", claim: str) -> Finding | None:
    if result.prespecified is None:
        return None
    passed, detail = None, "If the list came from these samples, even noise would do well."
    if result.prespecified:
        passed, detail = True, "The list was declared to be fixed without these samples."
    elif (free := result.unrestricted) is not None:
        adjusted = free.p_value and min(free.p_value * result.n_tests, 1)
        level = replace(free, n_tests=result.n_tests, adjusted_p=adjusted).verdict.level
        passed = level in ("evidence", "partial")
        detail = (
            f"A search of all features gives {'evidence too' if passed else 'no evidence'}, at "
            f"{free.auc:.2f}. Quote that figure, unless the list was fixed without these samples; "
            "then give --prespecified."
        )
    headline = f"{claim} only if its list of markers was fixed without them."
    return check("list", "Does not rest on the list given", passed, detail, "conditional", headline)


def _holds_the_signal(result: "ValidationResult", figure: float, missed: bool) -> Finding | None:
    """Where ridge finds a signal. With covariates it has them too, and so says nothing here."""
    baselines = (result.batches or result).baselines
    if result.given_covariates or not baselines["auc_low"].get(DENSE_BASELINE, 0) > result.chance:
        return None
    ridge = baselines.loc[DENSE_BASELINE]
    reached = with_interval(Estimate(ridge["auc"], (ridge["auc_low"], ridge["auc_high"])))
    small_part = figure - result.chance < _LEAST_PART * (ridge["auc"] - result.chance)
    headline = _DIFFUSE.format("holds" if ridge["high"] < 0 else "is shown to hold")
    passed = not (missed or (small_part and ridge["high"] < 0))
    return check(
        "ridge",
        "Holds most of the signal",
        passed,
        f"{DENSE_BASELINE} reaches {reached}.",
        "diffuse",
        headline,
    )


def _beats_simpler_models(result: "ValidationResult") -> Finding | None:
    baselines = (result.batches or result).baselines
    table = baselines.drop([CLINICAL_BASELINE, DENSE_BASELINE], errors="ignore")
    if table.empty:
        return None
    name = table["high" if (table["high"] < 0).any() else "difference"].idxmin()
    row, caveat = table.loc[name], f"the {name[0].lower()}{name[1:]} does better"
    gain = with_interval(Estimate(row["difference"], (row["low"], row["high"])), "+z.3f")
    detail = f"{name} reaches {row['auc']:.2f}; the panel's gain is {gain}."
    return check("baselines", "No simpler model is better", row["high"] >= 0, detail, words=caveat)
