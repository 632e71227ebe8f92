"""What is to be predicted. A class for each kind owns all that differs between the kinds."""

from collections.abc import Sequence

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.outcomes.base import Chains, Contrast, Outcome
from rocpanel.outcomes.calibration import Calibration, CallRule
from rocpanel.outcomes.ordered import OrderedClasses
from rocpanel.outcomes.survival import Survival
from rocpanel.outcomes.two_classes import TwoClasses
from rocpanel.outcomes.unordered import UnorderedClasses

__all__ = [
    "KINDS",
    "MOST_CLASSES",
    "Calibration",
    "CallRule",
    "Chains",
    "Contrast",
    "OrderedClasses",
    "Outcome",
    "Survival",
    "TwoClasses",
    "UnorderedClasses",
    "outcome_of",
]

KINDS: dict[str, type[Outcome]] = {
    outcome.kind: outcome for outcome in (TwoClasses, UnorderedClasses, OrderedClasses, Survival)
}
MOST_CLASSES = 50


def outcome_of(classes: Sequence[str], ordered: bool = False) -> Outcome:
    """The outcome for these classes: the control and the case, or more of them."""
    if len(classes) < 2:
        raise InputError(f"The labels have only one class, {listing(classes)}; a panel needs two.")
    if len(classes) > MOST_CLASSES:
        raise InputError(f"The labels have {len(classes)} classes; the limit is {MOST_CLASSES}.")
    if len(classes) == 2:
        return TwoClasses(tuple(classes))
    return (OrderedClasses if ordered else UnorderedClasses)(tuple(classes))
