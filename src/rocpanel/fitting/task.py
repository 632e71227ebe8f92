"""A study and a plan, checked and ready for any number of fits."""

from dataclasses import dataclass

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
            Term(*self.names.term(terms.columns[t]), float(terms.means[t]), float(terms.sds[t]))
            for t in fit.problem.candidates[used]
        )
        return LockedPanel(
            method=self.plan.method.name,
            outcome=self.labels.outcome,
            schema=self.study.schema.restricted_to(term.name for term in named),
            terms=named,
            formula=formula,
            calibration=fit.calibration,
            library=tuple(self.names.features) if formula.scale.counts else (),
        )
