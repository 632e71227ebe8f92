"""The checks that a validation and a new cohort both get."""

from collections.abc import Iterable

from rocpanel.common.names import listing
from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import Interval
from rocpanel.validation.results.performance import Performance
from rocpanel.validation.results.verdict import Check, Finding, Result
from rocpanel.validation.statistics.scored import Estimate

# "Well" needs the low end of the interval this far from chance to 1, which is an AUC of 0.8.
_WELL = 0.6
_WORST_USABLE_RATE = 0.5  # below it, most of a class is called wrongly


def check(
    name: str,
    claim: str,
    passed: bool | None,
    detail: str,
    level: str = "evidence",
    words: str = "",
) -> Finding:
    """`passed` is None where it was not tested. `level` and `words` hold unless it passed."""
    result: Result = "not_tested" if passed is None else "passed" if passed else "failed"
    made = Check(name, claim, result, detail)
    return Finding(made) if passed else Finding(made, level, words)


def with_interval(estimate: Estimate, spec: str = ".2f") -> str:
    value, low, high = (format(figure, spec) for figure in (estimate.value, *estimate.interval))
    return f"{value} (95% CI {low} to {high})"


def separation(outcome: Outcome, interval: Interval) -> str:
    """What the panel does, judged by the low end of its interval."""
    headroom = (interval[0] - outcome.chance) / (1 - outcome.chance)
    return f"The panel {outcome.task} {'well' if headroom >= _WELL else 'better than chance'}"


def beats_chance(result: Performance, estimate: Estimate, headline: str, more: str = "") -> Finding:
    passed = estimate.interval[0] > result.chance
    design = result.labels.design
    scope = " within cohorts" if design.cohorts else " within batches" * bool(design.batches)
    detail = f"The {result.metric}{scope} is {with_interval(estimate)}."
    if not passed:
        detail += f" That does not clear {result.chance:.2g}.{more}"
    return check("chance", "Better than chance", passed, detail, "no_evidence", headline)


def added_value(passed: bool | None, detail: str, covariates: Iterable[str]) -> Finding:
    names = listing(covariates, 4, quoted=False)
    headline = f"There is no evidence that the markers add to the clinical covariates ({names})."
    return check(
        "added_value",
        "The markers add to the covariates",
        passed,
        detail,
        "no_added_value",
        headline,
    )


def parts_every_pair(result: Performance) -> Finding | None:
    if result.pairs.empty:
        return None
    pairs = result.pairs.assign(name=result.pairs["first"] + " from " + result.pairs["second"])
    alike, hardest = pairs[~(pairs["auc_low"] > 0.5)], pairs.iloc[0]
    estimate = Estimate(hardest["auc"], (hardest["auc_low"], hardest["auc_high"]))
    detail = f"The hardest is {hardest['name']}, with an AUC of {with_interval(estimate)}."
    names = listing(alike["name"], 3, quoted=False)
    headline = f"The panel carries a signal, but there is no evidence that it tells {names}."
    return check("pairs", "Every pair of classes", alike.empty, detail, "partial", headline)


def calls_both_classes(result: Performance) -> Finding | None:
    rates = {name: getattr(result, name) for name in result.outcome.rates}
    if not rates:
        return None
    worst = min(rates, key=rates.__getitem__)
    detail = " and ".join(f"{name} {rate:.0%}" for name, rate in rates.items()).capitalize() + "."
    caveat = f"the {worst} at its cut-off is only {rates[worst]:.0%}"
    return check(
        "calls",
        "Most of each class called rightly",
        rates[worst] >= _WORST_USABLE_RATE,
        detail,
        words=caveat,
    )


def sound_design(doubts: tuple[str, ...], claim: str) -> Finding:
    detail = (
        "See the warning below."
        if doubts
        else "No leak, repeated patient or hidden batch was found."
    )
    headline = f"{claim}, but a flaw in the design could explain that."
    return check("design", "Sound design", not doubts, detail, "conditional", headline)
