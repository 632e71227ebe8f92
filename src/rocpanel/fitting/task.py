"""A study and a plan, checked and ready for any number of fits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Ints
from rocpanel.common.errors import InputError
from rocpanel.fitting.labels import Labels
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.targets import LabelValues
from rocpanel.fitting.tuning import Fit
from rocpanel.model import LockedPanel, Term
from rocpanel.model.fingerprint import Fingerprint
from rocpanel.model.record import Record
from rocpanel.preprocess.matrix import ColumnNames, Matrix
from rocpanel.study import Study

_MOST_WITNESSES = 50  # the other features that a fingerprint may draw on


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
            record=self._record(fit, terms.columns[fit.problem.candidates[used]][formula.measured]),
        )

    def _record(self, fit: Fit, markers: Ints) -> Record:
        usable = np.flatnonzero(fit.maker.found.usable)
        columns = pd.unique(np.r_[markers, usable[:: len(usable) // _MOST_WITNESSES + 1]])
        names = self.names.features[columns].tolist()
        fingerprint = Fingerprint.of(self.matrix.features[:, columns], names, len(markers))
        prevalence = self.plan.rule.prevalence
        counts = tuple(np.bincount(self.labels.strata).tolist())
        return Record(counts, prevalence and float(prevalence), None, None, {}, fingerprint)
