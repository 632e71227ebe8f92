"""A fit on several cohorts, taken to one more that it has not seen."""

from collections.abc import Callable

import numpy as np

from rocpanel.common.arrays import Ints
from rocpanel.fitting.tuning import Fit
from rocpanel.model import Formula
from rocpanel.preprocess.new_site import UNLABELLED, Habits, Moments, match_scale, read_site
from rocpanel.preprocess.values import TrainingValues


def for_test_rows(fit: Fit, used: Ints, formula: Formula) -> Callable[[Ints], Formula]:
    """What gives `fit.panel`'s formula for some test rows. It keeps little of the fit alive.

    After several cohorts the rows are a new one, and set their own scale as unlabelled samples do
    in `transfer`: their values are used, and no label.
    """
    if not fit.maker.by_cohort or not formula.measured.any():
        return lambda _: formula
    chosen, columns = fit.problem.candidates[used], fit.problem.columns[used]
    habits = Habits.of(
        (*own.levels(columns), own.found.transforms.take(columns * formula.measured))
        for own in fit.maker.by_cohort.values()
    )
    training = Moments(np.ones(1), fit.terms.means[None, chosen], fit.terms.sds[None, chosen])
    features = fit.maker.matrix.features

    def on_their_scale(rows: Ints) -> Formula:
        site = read_site(TrainingValues(features, rows, formula.reading), columns, formula, habits)
        scale = match_scale(site, formula, training, np.full(len(rows), UNLABELLED))
        return scale.applied_to(formula)

    return on_their_scale
