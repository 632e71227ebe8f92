"""A fit on several cohorts, taken to one more that it has not seen."""

from collections.abc import Callable

import numpy as np

from rocpanel.common.arrays import Ints
from rocpanel.model import Formula
from rocpanel.preprocess.new_site import UNLABELLED, Habits, Moments, match_scale, read_site
from rocpanel.preprocess.terms import TermMaker, Terms
from rocpanel.preprocess.values import TrainingValues


def for_test_rows(
    maker: TermMaker, terms: Terms, chosen: Ints, formula: Formula
) -> Callable[[Ints], Formula]:
    """What gives the `formula` of the `chosen` terms for some test rows. It keeps little alive.

    After several cohorts the rows are a new one, and set their own scale as unlabelled samples do
    in `transfer`: their values are used, and no label.
    """
    if not maker.by_cohort or not formula.measured.any():
        return lambda _: formula
    columns = terms.columns[chosen]
    habits = Habits.of(
        (*own.levels(columns), own.found.transforms.take(columns * formula.measured))
        for own in maker.by_cohort.values()
    )
    training = Moments(np.ones(1), terms.means[None, chosen], terms.sds[None, chosen])
    features = maker.matrix.features

    def on_their_scale(rows: Ints) -> Formula:
        site = read_site(TrainingValues(features, rows, formula.reading), columns, formula, habits)
        scale = match_scale(site, formula, training, np.full(len(rows), UNLABELLED))
        return scale.applied_to(formula)

    return on_their_scale
