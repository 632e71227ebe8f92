"""How many new samples it takes to validate a locked panel, by the intervals of `evaluate`."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.common.arguments import number_above
from rocpanel.common.errors import InputError
from rocpanel.model.locked import LockedPanel
from rocpanel.options.declaring import documented
from rocpanel.options.validation import PlanOptions
from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import normal_quantile

_USUAL_PRECISION = 0.05
_CAUTION = "These are independent patients. A panel often does worse elsewhere, and needs more."
_SIZES = range(2, 1_000_000)


@dataclass(frozen=True)
class StudyPlan:
    """`table` has a row for each figure: what is `expected`, and the samples needed of each class.

    A class that a figure does not need has 0. A figure that cannot meet the aim has NaN.
    """

    aim: str
    table: pd.DataFrame
    verdict: str

    def __str__(self) -> str:
        lines = [self.verdict, "", self.aim]
        for name, row in self.table.iterrows():
            sizes = ", ".join(f"{n:,.0f} {label}" for label, n in row.iloc[1:].items() if n > 0)
            lines.append(f"  {name}, expected to be {row.iloc[0]:.3f}: {sizes or 'out of reach'}")
        most = self.table.iloc[:, 1:].max()
        if most.min() > 0:
            lines.append(
                "In all: " + ", ".join(f"{n:,.0f} {label}" for label, n in most.items()) + "."
            )
        return "\n".join([*lines, _CAUTION])


@documented(PlanOptions)
def plan_study(model: LockedPanel, **options: Any) -> StudyPlan:
    """The size of a study that would confirm the performance which the model's run found.

    Parameters
    ----------
    model : LockedPanel
        From `rocpanel run` or `analyse`.
    {options}

    Returns
    -------
    StudyPlan
    """
    asked, record, outcome = _checked(PlanOptions(**options)), model.record, model.outcome
    if record is None or not record.expected:
        raise InputError(
            "The model does not say how well it is expected to do, because its markers were "
            "changed, or it is from an older "
            "rocpanel or was never validated. Make it again with `rocpanel run`."
        )
    shares = np.isin(range(len(outcome.classes)), outcome.needed) * 1.0
    if asked.controls_per_case != 1:
        outcome.require_two_classes("--controls-per-case", "Leave it out.")
        shares[0] = asked.controls_per_case
    auc = record.expected["auc"].value
    n = _fewest(lambda n: _metric_is_shown(outcome, auc, n * shares, asked))
    rows = {outcome.metric: [auc, *np.ceil(n * shares)]}
    for name, code in outcome.rates.items():
        rate = record.expected[name].value
        rows[name] = [rate, *(np.arange(len(shares)) == code) * _size_for_rate(rate, asked)]
    aim = f"For a 95% interval of about \N{PLUS-MINUS SIGN}{asked.precision or _USUAL_PRECISION:g}:"
    if asked.lower_bound is not None:
        aim = f"For a 95% interval above {asked.lower_bound:g}, each with {asked.power:.0%} power:"
    table = pd.DataFrame.from_dict(rows, "index", columns=["expected", *outcome.classes])
    return StudyPlan(aim, table, record.sentence)


def _checked(asked: PlanOptions) -> PlanOptions:
    if asked.precision is not None and asked.lower_bound is not None:
        raise InputError("Give --precision or --lower-bound, not both.")
    for name, low, high in (("precision", 0, 0.5), ("lower_bound", 0, 1), ("power", 0.5, 1)):
        if getattr(asked, name) is not None:
            number_above(name, getattr(asked, name), low, high)
    number_above("controls_per_case", asked.controls_per_case, 0.01, 1000)
    return asked


def _fewest(is_enough: Callable[[int], bool]) -> float:
    place = bisect_left(_SIZES, True, key=is_enough)
    return _SIZES[place] if place < len(_SIZES) else math.nan


def _metric_is_shown(
    outcome: Outcome, expected: float, units: np.ndarray, asked: PlanOptions
) -> bool:
    low, high = outcome.interval(expected, 0.0, units)
    if asked.lower_bound is None:
        return (high - low) / 2 <= (asked.precision or _USUAL_PRECISION)
    # The study must still succeed where it is as unlucky as all but 1 - power of such studies.
    error = (high - low) / 2 / normal_quantile(0.95)
    unlucky = max(expected - normal_quantile(2 * asked.power - 1) * error, 0)
    return outcome.interval(unlucky, 0.0, units)[0] > asked.lower_bound


def _size_for_rate(expected: float, asked: PlanOptions) -> float:
    from scipy.stats import binom  # a slow import, which scoring does not need

    def is_enough(n: int) -> bool:
        if asked.lower_bound is None:
            low, high = roc.exact_interval(round(expected * n), n)
            return (high - low) / 2 <= (asked.precision or _USUAL_PRECISION)
        unlucky = int(binom.ppf(1 - asked.power, n, expected))
        return roc.exact_interval(unlucky, n)[0] > asked.lower_bound

    return _fewest(is_enough)
