"""The result in plain words."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import Interval
from rocpanel.validation.trials.baselines import CLINICAL_BASELINE

SIGNIFICANCE = 0.05
NO_EVIDENCE = "There is no evidence of a usable panel."


@dataclass(frozen=True)
class Verdict:
    level: Literal["evidence", "no_added_value", "untested", "no_evidence"]
    headline: str
    details: tuple[str, ...] = ()


def _separation(outcome: Outcome, interval: Interval) -> str:
    """What the panel does, judged by the low end of its interval."""
    headroom = (interval[0] - outcome.chance) / (1 - outcome.chance)
    how = "well" if headroom >= 0.6 else "better than chance"
    return f"The panel {outcome.task} {how}"


def fewest_permutations(n_tests: int) -> int:
    """With fewer, no p-value can be significant once it is adjusted for this many tests."""
    return round(n_tests / SIGNIFICANCE) - 1


def judge_cohort(outcome: Outcome, interval: Interval, within_batches: bool) -> Verdict:
    if interval[0] > outcome.chance:
        return Verdict("evidence", f"{_separation(outcome, interval)} in this cohort.")
    measure = outcome.metric + " within batches" * within_batches
    return Verdict(
        "no_evidence",
        "There is no evidence that the panel works in this cohort.",
        (f"The interval for the {measure} does not clear chance ({outcome.chance:.2g}).",),
    )


def judge(
    outcome: Outcome,
    interval: Interval,
    p_value: float | None,
    n_permutations: int,
    baselines: pd.DataFrame,
    within_batches: bool,
    n_tests: int = 1,
) -> Verdict:
    """Evidence needs both a small p and an interval that clears chance.

    `p_value` is already adjusted for the `n_tests` that were made.
    """
    scope = " within batches" * within_batches
    measure = f"held-out {outcome.metric}{scope}"
    needed = fewest_permutations(n_tests)
    tested = n_permutations >= needed
    doubts = []
    if not interval[0] > outcome.chance:
        doubts.append(
            f"The interval for the {measure} does not clear chance ({outcome.chance:.2g})."
        )
    if tested and p_value is not None and p_value > SIGNIFICANCE:
        adjusted = f", adjusted for {n_tests} pairs" * (n_tests > 1)
        doubts.append(f"Shuffled labels do as well too often (p = {p_value:.2g}{adjusted}).")
    if doubts:
        return Verdict("no_evidence", NO_EVIDENCE, (*doubts, "Do not rely on the markers listed."))

    details = [_compare(str(name), row, outcome, scope) for name, row in baselines.iterrows()]
    said = tuple(sentence for sentence in details if sentence)
    if CLINICAL_BASELINE in baselines.index and baselines.loc[CLINICAL_BASELINE, "low"] <= 0:
        headline = "There is no evidence that the markers add to the clinical covariates."
        return Verdict("no_added_value", headline, said)
    if not tested:
        headline = (
            f"The {measure} is above chance, but this is not confirmed by a permutation test."
        )
        return Verdict(
            "untested", headline, (f"Run it with at least {needed} permutations.", *said)
        )
    limit = "Only new samples from elsewhere can show that it holds outside this study."
    return Verdict(
        "evidence", f"{_separation(outcome, interval)} in held-out samples.", (*said, limit)
    )


def _compare(name: str, row: pd.Series, outcome: Outcome, scope: str) -> str | None:
    subject = f"the {name[0].lower()}{name[1:]}"
    change = f"{row['difference']:+z.3f}, 95% interval {row['low']:+z.3f} to {row['high']:+z.3f}"
    if name == CLINICAL_BASELINE:
        return f"The markers change the {outcome.metric} of the clinical model{scope} by {change}."
    if row["high"] < 0:
        return f"The panel is beaten by {subject}: the difference{scope} is {change}."
    if row["difference"] <= 0:
        return f"The panel does no better than {subject}: the difference{scope} is {change}."
    return None
