"""The result in plain words."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import Interval

SIGNIFICANCE = 0.05
CLINICAL_BASELINE = "Clinical model alone"
NO_EVIDENCE = "There is no evidence of a usable panel."


@dataclass(frozen=True)
class Verdict:
    level: Literal["evidence", "no_added_value", "untested", "no_evidence"]
    headline: str
    details: tuple[str, ...] = ()


def separation(metric: Outcome, interval: Interval) -> str:
    """What the panel does, judged by the low end of its interval."""
    headroom = (interval[0] - metric.chance) / (1 - metric.chance)
    how = "well" if headroom >= 0.6 else "better than chance"
    return f"The panel {metric.task} {how}"


def judge(
    metric: Outcome,
    interval: Interval,
    p_value: float | None,
    n_permutations: int,
    baselines: pd.DataFrame,
    within_batches: bool,
) -> Verdict:
    """Evidence needs both a small p and an interval that clears chance."""
    scope = " within batches" * within_batches
    measure = f"held-out {metric.metric}{scope}"
    tested = p_value is not None and 1 / (n_permutations + 1) <= SIGNIFICANCE
    doubts = []
    if not interval[0] > metric.chance:
        doubts.append(
            f"The interval for the {measure} does not clear chance ({metric.chance:.2g})."
        )
    if tested and p_value is not None and p_value > SIGNIFICANCE:
        doubts.append(f"Shuffled labels do as well too often (p = {p_value:.2g}).")
    if doubts:
        return Verdict("no_evidence", NO_EVIDENCE, (*doubts, "Do not rely on the markers listed."))

    details = [_compare(str(name), row, metric, scope) for name, row in baselines.iterrows()]
    said = tuple(sentence for sentence in details if sentence)
    if CLINICAL_BASELINE in baselines.index and baselines.loc[CLINICAL_BASELINE, "low"] <= 0:
        headline = "There is no evidence that the markers add to the clinical covariates."
        return Verdict("no_added_value", headline, said)
    if not tested:
        headline = (
            f"The {measure} is above chance, but this is not confirmed by a permutation test."
        )
        return Verdict("untested", headline, ("Run it with at least 19 permutations.", *said))
    limit = "Only new samples from elsewhere can show that it holds outside this study."
    return Verdict(
        "evidence", f"{separation(metric, interval)} in held-out samples.", (*said, limit)
    )


def _compare(name: str, row: pd.Series, metric: Outcome, scope: str) -> str | None:
    subject = f"the {name[0].lower()}{name[1:]}"
    change = f"{row['difference']:+z.3f}, 95% interval {row['low']:+z.3f} to {row['high']:+z.3f}"
    if name == CLINICAL_BASELINE:
        return f"The markers change the {metric.metric} of the clinical model{scope} by {change}."
    if row["high"] < 0:
        return f"The panel is beaten by {subject}: the difference{scope} is {change}."
    if row["difference"] <= 0:
        return f"The panel does no better than {subject}: the difference{scope} is {change}."
    return None
