"""From the labels that a user gives to an outcome, with no guess about which is the case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.outcomes import Outcome, outcome_of
from rocpanel.study import Design, Study


@dataclass(frozen=True)
class LabelValues:
    """The labels as scikit-learn shows them: sorted. Class c is `values[by_code[c]]`."""

    values: np.ndarray
    by_code: Ints
    case_is_known: bool = True

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        values, by_code = np.unique(np.array(outcome.classes, dtype=object), return_inverse=True)
        return cls(values, by_code)

    def require_case(self, purpose: str) -> None:
        if not self.case_is_known:
            raise InputError(
                f"{purpose} needs to know which of {listing(self.values)} is the disease. "
                "Name it with case=."
            )


def as_study(
    X: Any, y: Any, case: Any, order: Sequence[Any] | None, **design: ArrayLike | None
) -> tuple[Study, LabelValues]:
    """A Study as it is, or one made of a data frame, its labels and its design."""
    if isinstance(X, Study):
        if y is not None or any(part is not None for part in design.values()):
            raise InputError("A Study has its own labels and design. Give it alone, or study.X.")
        return X, LabelValues.of(_require_own_outcome(X, case, order))
    labels = np.asarray(y)
    if missing := pd.isna(labels).sum():
        raise InputError(f"{missing} labels are missing. Drop those samples.")
    values, positions = np.unique(labels, return_inverse=True)
    given = _in_order_of_disease(values, case, order)
    outcome = outcome_of([str(value) for value in values[given.by_code]], order is not None)
    codes = pd.Series(given.by_code.argsort()[positions], X.index)
    return Study(X, codes, outcome, Design.of(len(X), **design)), given


def _require_own_outcome(study: Study, case: Any, order: Sequence[Any] | None) -> Outcome:
    if study.outcome is None:
        raise InputError(f"{study.source} was read without labels. Give read_study a label.")
    other_order = order is not None and outcome_of([*map(str, order)], True) != study.outcome
    if other_order or str(case) in study.classes[:-1]:
        raise InputError(
            f"case= or order= disagrees with how {study.source} was read, with the classes "
            f"{listing(study.classes)}. Give it to read_study, and leave it out here."
        )
    return study.outcome


def _in_order_of_disease(values: np.ndarray, case: Any, order: Sequence[Any] | None) -> LabelValues:
    found = values.tolist()
    if order is not None:
        if case is not None:
            raise InputError("Give case or order, not both.")
        if len(order) != len(found) or set(order) != set(found):
            raise InputError(f"order must list each class once; they are {listing(found)}.")
        return LabelValues(values, np.array([found.index(value) for value in order]))
    if case is None or len(found) < 2:
        evident = len(found) > 2 or found in ([0, 1], [-1, 1])
        return LabelValues(values, np.arange(len(found)), evident)
    if case not in found:
        raise InputError(f"case={case!r} is not among the labels, which are {listing(found)}.")
    if len(found) > 2:
        raise InputError(
            f"case= is for two classes, and the labels have {len(found)}: {listing(found)}. "
            "Pool or drop some, or leave case out for a panel that tells them all apart."
        )
    return LabelValues(values, np.array([1 - found.index(case), found.index(case)]))
