"""The sample levels that a fit removed, as a result shows them."""

from typing import NamedTuple

import numpy as np

from rocpanel.preprocess.terms import TermMaker


class RemovedLevel(NamedTuple):
    """`auc` is the outcome's metric for the level alone, on the training samples."""

    rule: str
    n_references: int
    is_depth: bool
    differs_by_class: bool
    auc: float
    quantile: float
    cohort: str | None = None


def describe_levels(maker: TermMaker) -> list[RemovedLevel]:
    if maker.by_cohort:
        cohorts = maker.by_cohort.items()
        return [
            found._replace(cohort=name) for name, own in cohorts for found in describe_levels(own)
        ]
    layout, described = maker.layout, []
    for found, levels in zip(maker.found.levels, maker.found.values.sample_levels, strict=True):
        ranks = np.unique(np.nan_to_num(levels, nan=-np.inf), return_inverse=True)[1].astype(float)
        scores = ranks[:, None] * np.where(layout.contrasts[-1] @ ranks < 0, -1.0, 1.0)
        auc = layout.outcome.measure(layout.y, scores, layout.batches)
        level = found.level
        described.append(
            RemovedLevel(level.rule, len(level.references), *found[1:], auc, level.quantile)
        )
    return described
