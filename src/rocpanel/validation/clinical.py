"""The columns that `compare` and `subgroup` name, found and checked before anything is fitted."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.fitting import Labels
from rocpanel.options.validation import ClinicalOptions
from rocpanel.readers.samples.columns import levels_in, numbers_in
from rocpanel.study import Study

_MOST_LEVELS = 30
_MOST_NUMBERED_LEVELS = 10  # a column with more different numbers is cut at its median
_FEWEST_UNITS = 2


class ClinicalColumns(NamedTuple):
    """Each existing test's values, and each sample's subgroups, by the name of the column."""

    tests: dict[str, Floats]
    subgroups: dict[str, pd.Categorical]

    @classmethod
    def of(cls, study: Study, asked: ClinicalOptions) -> Self:
        labels = Labels.of(study)
        if asked.compare:
            labels.outcome.require_one_direction("--compare", "Leave it out, or give --pairwise.")
        tests = (study.column("--compare", name) for name in asked.compare)
        subgroups = (study.column("--subgroup", name) for name in asked.subgroup)
        return cls(
            {str(column.name): _as_test(column, labels) for column in tests},
            {str(column.name): _as_levels(column) for column in subgroups},
        )


def _as_test(column: pd.Series, labels: Labels) -> Floats:
    values = numbers_in(column)
    if values is None:
        levels = _as_levels(column)
        if len(levels.categories) != 2:
            raise InputError(
                f"--compare needs numbers or two results, and {column.name!r} has "
                f"{listing(levels.categories)}. Write its results as numbers that rise with "
                "disease."
            )
        values = np.where(levels.codes < 0, np.nan, levels.codes)
    known = np.flatnonzero(~np.isnan(values))
    if not len(known) or labels.take(known).fewest_units() < _FEWEST_UNITS:
        raise InputError(
            f"--compare needs values of {column.name!r} for {_FEWEST_UNITS} or more of each class. "
            "Fill them in, or leave it out."
        )
    return values


def _as_levels(column: pd.Series) -> pd.Categorical:
    numbers = numbers_in(column)
    if numbers is not None and pd.Series(numbers).nunique() > _MOST_NUMBERED_LEVELS:
        median = np.nanmedian(numbers)
        halves = [f"up to {median:g}", f"above {median:g}"]
        return pd.cut(numbers, [-np.inf, median, np.inf], labels=halves).remove_unused_categories()
    levels = levels_in(column)
    if not 0 < len(levels.categories) <= _MOST_LEVELS:
        raise InputError(
            f"The column {column.name!r} has {len(levels.categories)} different values, and from 1 "
            f"to {_MOST_LEVELS} can be shown. Fill it in, or pool some of them."
        )
    return levels
