"""A study and a plan, checked and ready for any number of fits."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from rocpanel.common.arrays import Ints
from rocpanel.common.errors import InputError
from rocpanel.fitting.labels import Labels
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.targets import LabelValues
from rocpanel.fitting.tuning import Fit
from rocpanel.model import LockedPanel, Term
from rocpanel.model.fingerprint import Fingerprint
from rocpanel.model.formula import Level
from rocpanel.model.record import Record
from rocpanel.model.scales import Profile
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
        used, formula = fit.chosen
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
        maker, columns, levels = fit.maker, fit.problem.columns[used], self._named(formula.levels)
        scales = maker.scales(columns, formula.transforms) if formula.measured.any() else ()
        sites = {name: scale._replace(levels=self._named(scale.levels)) for name, scale in scales}
        every_level = chain(levels, *(scale.levels for scale in sites.values()))
        ids = [term.name for term in named] + [id for own in every_level for id in own.references]
        candidates = fit.problem.candidates[used]
        gains = np.where(terms.gains, terms.gains, 1)[candidates]
        profile = Profile.of(
            maker.transformed(columns),
            terms.z[candidates].T / gains + terms.offsets[candidates],
            self.labels.strata[maker.rows],
        )
        return LockedPanel(
            method=self.plan.method.name,
            outcome=self.labels.outcome,
            schema=self.study.schema.restricted_to(ids),
            terms=named,
            formula=replace(formula, levels=levels),
            calibration=fit.calibration,
            record=self._record(fit, columns[formula.measured]),
            profile=profile.narrowed(fit.lasting_share),
            sites=dict(sorted(sites.items())),
        )

    def _named(self, levels: tuple[Level, ...]) -> tuple[Level, ...]:
        features = self.names.features
        return tuple(
            replace(level, references=features[level.references].to_numpy(object))
            for level in levels
        )

    def _record(self, fit: Fit, markers: Ints) -> Record:
        usable = fit.maker.found.usable.nonzero()[0]
        witnesses = usable[:: len(usable) // _MOST_WITNESSES + 1]
        columns = np.array([*dict.fromkeys(markers.tolist() + witnesses.tolist())])
        names = self.names.features.array[columns].tolist()
        fingerprint = Fingerprint.of(self.matrix.features[:, columns], names, len(markers))
        prevalence = self.plan.rule.prevalence
        counts = tuple(np.bincount(self.labels.strata).tolist())
        return Record(counts, prevalence and float(prevalence), None, None, {}, fingerprint)
