"""The new assay's table: which markers it has, and what takes the place of the others."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, spellings
from rocpanel.model import LockedPanel, match_markers
from rocpanel.model.columns import numeric_values
from rocpanel.model.formula import Reading
from rocpanel.options.transfer import TransferOptions
from rocpanel.preprocess.matrix import read_only
from rocpanel.preprocess.new_site import Habits, Pool, Readings, read_site
from rocpanel.preprocess.values import TrainingValues
from rocpanel.study import Study


def replacements(panel: LockedPanel, asked: TransferOptions) -> dict[str, str | None]:
    """Each marker that is to leave the panel, by its id, and any feature that takes its place."""
    given: list[tuple[str, str | None]] = [*((name, None) for name in asked.drop), *asked.swaps]
    ids = {panel.schema.names.get(id, id): id for id in panel.markers}
    ids |= {id: id for id in panel.markers}
    known = spellings((old for old, _ in given), ids)
    if absent := [old for old, _ in given if old not in known]:
        raise InputError(
            f"{listing(absent)} is not among the model's markers, {listing(panel.markers, 12)}."
        )
    replaced = {ids[known[old]]: new for old, new in given}
    after = [name for name in (replaced.get(id, id) for id in panel.markers) if name]
    if len(replaced) < len(given) or len(set(after)) < len(after) or {*replaced} & {*after}:
        raise InputError("--drop and --swap name a marker twice, or bring in one that is there.")
    if not after:
        raise InputError("That would leave the panel no markers. Drop fewer, or run a new search.")
    return replaced


@dataclass(frozen=True)
class Assay:
    """`table` has the model's names. `habits` are those of `markers`, the old and then the new."""

    table: pd.DataFrame
    features: pd.DataFrame
    reading: Reading
    asked: TransferOptions
    counts: bool
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        panel: LockedPanel,
        study: Study,
        replaced: dict[str, str | None],
        asked: TransferOptions,
    ) -> Self:
        markers = [name for name in (replaced.get(id, id) for id in panel.markers) if name]
        needed = [*markers, *panel.covariates, *asked.level_from]
        options = {
            name: getattr(asked, name) for name in ("mapping", "ppm", "rt_window", "near_names")
        }
        match = match_markers(study, needed, panel.schema, **options)
        if absent := [name for name in needed if name not in match.table]:
            raise InputError(
                f"The reference lacks {listing(absent)}. If they go by other names here, give a "
                "mapping file (--mapping) or an m/z tolerance (--ppm). For a marker that cannot be "
                "measured, give --drop or --swap."
            )
        # The model's references are used where they are found, and need not all be.
        mapping = asked.mapping if isinstance(asked.mapping, dict) else {}
        wanted = {mapping.get(id, id): id for id in (*panel.every_reference, *replaced)}
        found = spellings(wanted, match.table.columns.difference(needed))
        table = match.table.rename(columns={there: wanted[name] for name, there in found.items()})
        others = [*panel.covariates, asked.label, asked.time, asked.event, asked.group]
        features = table.loc[:, ~table.columns.isin(others) & ~table.columns.duplicated()]
        features = features.loc[
            :, features.columns.isin(needed) | features.dtypes.map(pd.api.types.is_numeric_dtype)
        ]
        # A floor and a ceiling are in the units of the old assay.
        zeros = study.preprocessing.get("zero_is_missing", panel.formula.reading.zero_is_missing)
        counts = study.preprocessing.get("counts") is True
        return cls(table, features, Reading(bool(zeros)), asked, counts, match.notes)

    def read(self, panel: LockedPanel, habits: Habits) -> Readings:
        """The panel's terms. A marker that the table lacks is blank."""
        names, measured = self.features.columns, panel.formula.measured
        columns = names.get_indexer([term.name for term in panel.terms])
        blank = np.full((len(self.features), 1), np.nan)
        matrix = read_only(np.ascontiguousarray(np.c_[numeric_values(self.features), blank], float))
        columns[(columns < 0) | ~measured] = len(names)
        pools = self._pools(panel, habits)
        site = read_site(
            TrainingValues(matrix, np.arange(len(matrix)), self.reading),
            columns,
            panel.formula,
            habits._replace(pools=[Pool(p.terms, names.get_indexer(p.features)) for p in pools]),
            False if self.asked.normalise == "no" or self.asked.ct else self.counts or "auto",
            False if self.asked.ct else self.asked.log,
            self.asked.ct,
        )
        for pool in pools:
            if (site.level_of[pool.terms] < 0).any():
                raise InputError(
                    "Each sample's overall level must be removed, as it was in training, and the "
                    "reference has too few values of the features that measure it"
                    f"{self._such_as(habits)}. Name others with --level-from; or, if these values "
                    "are normalised already, give --normalise no."
                )
        named = (
            replace(own, references=names[own.references].to_numpy(object)) for own in site.levels
        )
        return replace(site, levels=tuple(named))

    def correlation(self, one: str, other: str) -> float:
        """Spearman's, or NaN where the table lacks either."""
        return float(self.features.reindex(columns=[one, other]).corr("spearman").iloc[0, 1])

    def correlations(self, panel: LockedPanel, known: np.ndarray) -> Floats:
        """Of the terms, within what is known of the classes. Shrunk as the samples are few."""
        ranks = self.features.reindex(columns=[term.name for term in panel.terms]).rank()
        found = (ranks - ranks.groupby(known).transform("mean")).corr().fillna(0).to_numpy()
        found = found * len(ranks) / (len(ranks) + len(panel.terms))
        np.fill_diagonal(found, 1.0)
        return found

    def _pools(self, panel: LockedPanel, habits: Habits) -> list[Pool]:
        if self.asked.normalise == "no":
            return []
        if self.asked.level_from:
            named = self.features.columns.intersection(self.asked.level_from)
            return [Pool(panel.formula.measured, named.to_numpy(object))]
        pools = []
        for terms, features in habits.pools:
            there = self.features.columns.intersection(features)
            # Among many features the markers are lost; among a few, their signal would be removed.
            few = 2 * len(there) < len(features)
            pools.append(
                Pool(terms, there.difference(panel.markers if few else []).to_numpy(object))
            )
        return [pool for pool in pools if pool.terms.any()]

    def _such_as(self, habits: Habits) -> str:
        names = self.asked.level_from or [id for pool in habits.pools for id in pool.features]
        return f" ({listing(names, 3)})"
