"""Several cohorts as one study: their features matched by id, and each fit to be compared."""

from dataclasses import replace

import numpy as np

from rocpanel.common.arrays import Flags
from rocpanel.common.errors import InputError
from rocpanel.common.names import class_sizes
from rocpanel.study.study import Exclusion, Study, without_columns

# Each is left out in turn, for every shuffle too.
MOST_COHORTS = 100
_FEWEST_IN_A_CLASS = 2


def comparable(study: Study) -> Study:
    """The study without the cohorts in which no classes can be compared.

    In such a cohort the disease cannot be told from the scale. One cohort alone is a plain study.
    """
    cohorts = study.design.cohorts
    if cohorts is None or study.outcome is None:
        return study
    if len(cohorts.names) > MOST_COHORTS:
        raise InputError(
            f"There are {len(cohorts.names):,} cohorts; the limit is {MOST_COHORTS}. If they are "
            "runs on one scale, give --batch instead."
        )
    counts = np.zeros((len(cohorts.names), len(study.classes)), dtype=int)
    np.add.at(counts, (cohorts.codes, study.strata), 1)
    outcome, needed = study.outcome, counts[:, study.outcome.needed]
    kept = (needed >= _FEWEST_IN_A_CLASS).sum(axis=1) >= outcome.classes_in_a_comparison
    reason = outcome.too_few_to_compare(_FEWEST_IN_A_CLASS)
    if not kept.any() or not needed[kept].sum(axis=0).all():
        raise InputError(
            f"Too many cohorts hold {reason}, so a cohort's scale cannot be told from the disease. "
            "No analysis can mend that: measure some samples of each class in the same cohort."
        )
    for name, sizes in zip(cohorts.names[~kept], counts[~kept], strict=True):
        lost = study.cohorts == name
        exclusion = Exclusion(
            "sample", f"its cohort has {reason}", tuple(map(str, lost.index[lost]))
        )
        warning = (
            f"Left out the cohort {str(name)!r} "
            f"({class_sizes(dict(zip(study.classes, sizes, strict=True)))}). With {reason}, its "
            "scale cannot be told from the disease."
        )
        study = replace(
            study.take(~lost.to_numpy()),
            exclusions=(*study.exclusions, exclusion),
            warnings=(*study.warnings, warning),
        )
    if kept.sum() > 1:
        return study
    alone = "There is only one cohort, so none is left out: the test is on random splits."
    design = replace(study.design, cohorts=None)
    return replace(study, design=design, warnings=(*study.warnings, alone))


def measured_in_every_cohort(study: Study) -> Flags | None:
    """For each feature, whether every cohort has a value for it. None if all do."""
    if study.design.cohorts is None:
        return None
    has_value = ~np.isnan(
        without_columns(study.X, study.covariates).to_numpy(float, na_value=np.nan)
    )
    if study.censoring is not None:
        has_value |= study.censoring != 0
    members = study.design.cohorts.members().values()
    shared = np.all([has_value[places].any(axis=0) for places in members], axis=0)
    if not shared.any():
        raise InputError("No feature has values in every cohort. Give them the same ids in each.")
    return None if shared.all() else shared
