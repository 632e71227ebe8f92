"""A study and a plan, checked and ready for any number of fits."""

from dataclasses import dataclass, replace

from rocpanel.common.errors import InputError
from rocpanel.fitting.labels import Labels
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.targets import LabelValues
from rocpanel.fitting.tuning import Fit
from rocpanel.model import LockedPanel, Term
from rocpanel.preprocess.matrix import ColumnNames, Matrix
from rocpanel.study import Study


@dataclass(frozen=True)
class Task:
    study: Study
    label_values: LabelValues
    matrix: Matrix
    names: ColumnNames
    labels: Labels
    plan: Plan

    def lock(self, fit: Fit) -> LockedPanel:
        """Put names on a fit."""
        used, formula = fit.panel(fit.point)
        if not len(used):
            raise InputError("No feature differs between the classes at all. Check the labels.")
        terms = fit.terms
        named = tuple(
            Term(
                *self.names.term(terms.columns[t]),
                float(terms.means[t]),
                float(terms.sds[t] or terms.spreads[t]),
            )
            for t in fit.problem.candidates[used]
        )
        features = self.names.features
        levels = tuple(
            replace(level, references=features[level.references].to_numpy(object))
            for level in formula.levels
        )
        ids = [term.name for term in named] + [id for level in levels for id in level.references]
        return LockedPanel(
            method=self.plan.method.name,
            outcome=self.labels.outcome,
            schema=self.study.schema.restricted_to(ids),
            terms=named,
            formula=replace(formula, levels=levels),
            calibration=fit.calibration,
        )
