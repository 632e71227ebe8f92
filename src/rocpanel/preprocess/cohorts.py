"""Training on several cohorts, each of which is put on a common scale within itself.

A cohort has its own levels, logs and stand-ins, as if it were the whole study. Each feature is then
standardised with the classes weighing alike, so that the cohort's mix of cases does not move it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError, naming
from rocpanel.model.formula import Transforms
from rocpanel.model.scales import Scale
from rocpanel.options.classifiers import ValueOptions
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.matrix import Matrix
from rocpanel.preprocess.passes import Summary
from rocpanel.preprocess.survey import Survey, survey
from rocpanel.preprocess.terms import TermMaker, Tile
from rocpanel.preprocess.values import TrainingValues, summary_of
from rocpanel.study import Factor

# With this slope a term is the same whatever the value: as it must be where it is unusable.
FLAT = 1e30
# On the common scale. No cell gets it, since each cohort has put in its own.
_UNDETECTED = -3.0


@dataclass(frozen=True)
class Cohort:
    """`places` are its rows among all the training rows, and `weights` what each counts for."""

    name: str
    places: Ints
    maker: TermMaker
    weights: Floats

    def standardised(self, columns: Ints) -> tuple[Floats, Transforms, Floats, Floats]:
        """A tile of these features on the common scale, and the transforms, centres and spreads."""
        tile, transforms, _ = self.maker.features(columns)
        known = np.isfinite(tile) & self.maker.found.usable[columns]
        total = self.weights @ known + 1e-300
        centres = self.weights @ np.where(known, tile, 0.0) / total
        spreads = np.sqrt(self.weights @ np.where(known, tile - centres, 0.0) ** 2 / total)
        varies = spreads > 1e-13 * np.abs(centres)
        spreads[~varies] = FLAT
        return np.where(varies, (tile - centres) / spreads, 0.0), transforms, centres, spreads


@dataclass(frozen=True)
class _CommonValues(TrainingValues):
    cohorts: tuple[Cohort, ...] = ()

    def normalised(self, columns: Ints) -> Floats:
        tile = np.empty((len(self.rows), len(columns)))
        for cohort in self.cohorts:
            tile[cohort.places] = cohort.standardised(columns)[0]
        return tile


@dataclass(frozen=True)
class CohortTermMaker(TermMaker):
    """Its formulas are for values on the common scale. `scales` lead there from raw values."""

    cohorts: tuple[Cohort, ...] = ()

    @property
    def by_cohort(self) -> dict[str, TermMaker]:
        return {cohort.name: cohort.maker for cohort in self.cohorts}

    def squashing(self, squash: bool) -> "CohortTermMaker":
        own = (replace(cohort, maker=cohort.maker.squashing(squash)) for cohort in self.cohorts)
        return replace(self, squash=squash, cohorts=tuple(own))

    def features(self, columns: Ints) -> Tile:
        tile = self.found.values.normalised(columns)
        return tile, self.found.transforms.take(columns), summary_of(tile)

    def scales(self, columns: Ints, transforms: Transforms) -> Iterator[tuple[str, Scale]]:
        measured = columns < self.matrix.n_features
        for cohort in self.cohorts:
            offsets, slopes = np.zeros(len(columns)), np.ones(len(columns))
            _, own, offsets[measured], slopes[measured] = cohort.standardised(columns[measured])
            levels = cohort.maker.levels(columns)
            yield cohort.name, Scale(*levels, transforms.putting(measured, own), offsets, slopes)


def summarise_cohorts(values: TrainingValues, cohorts: Factor) -> tuple[dict[str, Summary], Floats]:
    """As `TrainingValues.summarise`, but within each cohort."""
    summaries, keys = {}, np.empty(len(values.rows))
    for name, places in cohorts.members().items():
        summaries[name], keys[places] = values.reordered(places).summarise()
    return summaries, keys


def survey_cohorts(
    matrix: Matrix,
    values: TrainingValues,
    summaries: dict[str, Summary],
    layout: Layout,
    cohorts: Factor,
    options: ValueOptions,
    shared_scale: bool,
    squash: bool,
) -> CohortTermMaker:
    members, strata = cohorts.members(), layout.outcome.strata(layout.y)
    # Only the classes that every cohort has can show where its scale lies against the others'.
    in_all = np.all([np.isin(strata, strata[places]) for places in members.values()], axis=0)
    in_all |= not layout.outcome.classes_are_fixed
    if not in_all.any():
        raise InputError(
            "No class is in every cohort, so their scales cannot be matched. If they share one "
            "scale, give --batch instead of --cohort; or else give --pairwise."
        )
    parts = []
    for name, places in members.items():
        own = layout.take(places)
        with naming(f"Cohort {name!r}"):
            found = survey(
                values.reordered(places), summaries[name], matrix, own, options, shared_scale
            )
        weights = layout.outcome.balance(own.y, (own.weights * in_all[places])[None])[0]
        parts.append(Cohort(name, places, TermMaker(matrix, found, own, squash), weights))

    usable = np.any([part.maker.found.usable for part in parts], axis=0)
    common = _CommonValues(values.matrix, values.rows, values.reading, cohorts=tuple(parts))
    transforms = Transforms.of_logs(np.zeros(len(usable)))
    transforms.undetected[:] = _UNDETECTED
    found = Survey(common, (), usable, transforms, np.zeros(len(usable)))
    return CohortTermMaker(matrix, found, layout, squash, tuple(parts))
