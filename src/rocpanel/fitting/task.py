"""A table, its labels and a plan, checked and ready for any number of fits."""

from dataclasses import dataclass

from rocpanel.common.errors import InputError
from rocpanel.fitting.classes import Classes
from rocpanel.fitting.labels import Labels
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.tuning import Fit
from rocpanel.model import LockedPanel, Term
from rocpanel.preprocess.matrix import ColumnNames, Matrix


@dataclass(frozen=True)
class Task:
    matrix: Matrix
    names: ColumnNames
    classes: Classes
    labels: Labels
    plan: Plan

    def lock(self, fit: Fit) -> LockedPanel:
        """Put names on a fit."""
        used, formula = fit.panel(fit.point)
        if not len(used):
            raise InputError("No feature differs between the classes at all. Check the labels.")
        terms = fit.terms
        named = tuple(
            Term(*self.names.term(terms.columns[t]), float(terms.means[t]), float(terms.sds[t]))
            for t in fit.problem.candidates[used]
        )
        if self.labels.n_classes > 2:
            rule = "the most probable class"
        elif self.plan.specificity is None:
            rule = "probability 0.5, on cross-fitted scores"
        else:
            rule = f"specificity {self.plan.specificity:g}, on cross-fitted scores"
        return LockedPanel(
            method=self.plan.method.name,
            classes=self.classes.names,
            ordered=self.labels.ordered,
            terms=named,
            formula=formula,
            calibration=fit.calibration,
            cut_off_rule=rule,
            library=tuple(self.names.features) if formula.scale.counts else (),
        )
