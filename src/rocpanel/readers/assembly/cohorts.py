"""One study from a file for each cohort, on the features that they all have."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, listing, repeated, spellings, value_key
from rocpanel.outcomes import outcome_of
from rocpanel.readers.names import make_unique
from rocpanel.study import Design, Exclusion, Schema, Study


def cohort_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, without its extensions if they then still differ."""
    if twice := repeated(str(path.resolve()) for path in paths):
        raise InputError(f"{Path(twice[0]).name} is given twice. Give each cohort's file once.")
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    return list(make_unique([path.name for path in paths] if repeated(stems) else stems))


def stack(studies: Sequence[Study], names: Sequence[str]) -> Study:
    """A file is a cohort, unless a column names the cohorts. Ids are spelled as in the first."""
    first, shared = studies[0], _shared_features(studies)
    index, warnings = _sample_ids(studies, names)
    sizes = [len(study.X) for study in studies]

    def joined(parts: Sequence[pd.Series | pd.DataFrame]) -> pd.Series | pd.DataFrame:
        return pd.concat(parts).set_axis(index)

    values, censoring, exclusions = [], [], list[Exclusion]()
    for study, name in zip(studies, shared, strict=True):
        places = study.X.columns.get_indexer(shared[name])
        values.append(study.X.iloc[:, places].to_numpy())
        marks = study.censoring
        censoring.append(np.zeros(values[-1].shape, np.int8) if marks is None else marks[:, places])
        exclusions += study.exclusions
    every = reduce(
        pd.Index.union,
        (_features(s).difference(shared[n]) for s, n in zip(studies, shared, strict=True)),
    )
    if len(every):
        exclusions.append(Exclusion("feature", "not in every cohort's file, once", tuple(every)))
    X = pd.DataFrame(np.concatenate(values), index, pd.Index(shared[0].tolist()), copy=False)
    for position, (id, kind) in enumerate(first.schema.covariates.items()):
        if any(list(study.schema.covariates.values())[position] != kind for study in studies):
            raise InputError(
                f"The covariate {id!r} is numbers in one file and categories in another. Write it "
                "in the same way in each."
            )
        X[id] = joined([study.X[study.covariates[position]] for study in studies])

    factors = {
        part: joined([getattr(study, part) for study in studies]).rename(factor.column)
        for part, factor in first.design.factors.items()
    }
    shown = {id: name for study in reversed(studies) for id, name in study.schema.names.items()}
    facts = first.preprocessing.items()
    return replace(
        first,
        X=X,
        y=None if first.y is None else joined([study.y for study in studies]).rename(first.y.name),
        design=Design.of(len(X), **{"cohorts": np.repeat(names, sizes), **factors}),
        schema=Schema(first.schema.covariates, {id: shown[id] for id in X.columns if id in shown}),
        censoring=np.concatenate(censoring) if any(map(np.any, censoring)) else None,
        quality_controls=None,
        metadata=joined([study.metadata for study in studies]).fillna(""),
        # What the formats disagree on is learned from each cohort's values.
        preprocessing={k: v for k, v in facts if all(s.preprocessing.get(k) == v for s in studies)},
        format=" and ".join(dict.fromkeys(study.format for study in studies)),
        exclusions=tuple(exclusions),
        notes=tuple(f"{study.source}: {note}" for study in studies for note in study.notes),
        warnings=(*(f"{s.source}: {said}" for s in studies for said in s.warnings), *warnings),
        source=listing([study.source for study in studies], quoted=False),
    )


def _features(study: Study) -> pd.Index:
    return study.X.columns[: study.n_features]


def _shared_features(studies: Sequence[Study]) -> pd.DataFrame:
    """Features x files: each one's id there. An id that a file repeats could be either feature."""
    own = [
        _features(study).difference(list(study.schema.ambiguous), sort=False) for study in studies
    ]
    found = {place: own[0].map(spellings(own[0], ids)) for place, ids in enumerate(own)}
    shared = pd.DataFrame(found).dropna()
    shared = (
        shared[~shared.apply(lambda ids: ids.duplicated(False)).any(axis=1)]
        if len(shared)
        else shared
    )
    if shared.empty:
        examples = "; ".join(f"{s.source} has {listing(_features(s)[:3])}" for s in studies[:3])
        raise InputError(
            f"No feature is in every file: {examples}. Give them the same ids, or choose the "
            "column of ids with --feature-id. For more features of the same samples, use --join."
        )
    return shared


def _sample_ids(studies: Sequence[Study], names: Sequence[str]) -> tuple[pd.Index, list[str]]:
    ids = [str(id) for study in studies for id in study.X.index]
    if not (twice := repeated(ids)):
        return pd.Index(ids, name="sample"), []
    ids = [
        f"{name}: {id}" for study, name in zip(studies, names, strict=True) for id in study.X.index
    ]
    warning = (
        f"More than one file has the same {counted(len(twice), 'sample id')}, such as "
        f"{listing(twice[:3])}. They were taken for different people. If they are the same, name "
        "the patients with --group, or a panel is tested on those that it was trained on."
    )
    return pd.Index(ids, name="sample"), [warning] * (studies[0].design.groups is None)


def with_every_class(studies: Sequence[Study]) -> list[Study]:
    """Studies that were read with whichever classes they had, numbered alike."""
    spelled = {value_key(name): name for study in reversed(studies) for name in study.classes}
    outcome = outcome_of(sorted(spelled.values()))
    alike = []
    for study in studies:
        assert study.y is not None
        codes = {
            old: outcome.classes.index(spelled[value_key(n)]) for old, n in enumerate(study.classes)
        }
        alike.append(replace(study, y=study.y.map(codes), outcome=outcome))
    return alike
