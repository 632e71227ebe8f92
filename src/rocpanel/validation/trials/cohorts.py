"""With several cohorts, a split is one of them left out: the panel is tested where it never was."""

import numpy as np

from rocpanel.common.arrays import Flags, Ints
from rocpanel.common.errors import InputError
from rocpanel.fitting import Labels

_FEWEST_UNITS = 2


def leave_out(labels: Labels, testing: Flags) -> tuple[Ints, Ints]:
    """Training and test rows. A patient with a test sample stays out of training altogether."""
    groups = labels.groups
    barred = testing if groups is None else np.isin(groups, groups[testing])
    return (~barred).nonzero()[0], testing.nonzero()[0]


def can_be_left_out(labels: Labels, testing: Flags) -> bool:
    """Whether these rows hold every class, and leave enough of each to train on."""
    train, test = leave_out(labels, testing)
    testable = len(train) and labels.take(test).has_every_class()
    return bool(testable and labels.take(train).fewest_units() >= _FEWEST_UNITS)


def cohorts_to_leave_out(labels: Labels) -> tuple[int, ...]:
    """Their codes, in the order of their names. Empty where the study has no cohorts."""
    if (cohorts := labels.design.cohorts) is None:
        return ()
    left_out = []
    for code in np.argsort(cohorts.names.astype(str)):
        testing = cohorts.codes == code
        own = labels.take(testing.nonzero()[0])
        if can_be_left_out(labels, testing) and own.has_a_comparison():
            left_out.append(int(code))
    if not left_out:
        shared = " If each site numbers its own patients, make their ids differ between sites."
        raise InputError(
            "No cohort can be left out and tested: that takes every class in it, and at least "
            f"{_FEWEST_UNITS} other patients of each class in the rest. Pool classes or cohorts."
            + shared
            * (labels.groups is not None)
        )
    return tuple(left_out)
