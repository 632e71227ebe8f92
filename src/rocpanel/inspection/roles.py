"""Columns that say whose a sample is, or where and when it was measured.

They are never markers. One that could pass its pattern on to the markers stops a run, unless it
was given as the group or the batch.
"""

import re
import shlex
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from rocpanel.inspection.confounding import most_one_sided, rank_test
from rocpanel.inspection.leaks import bookkeeping
from rocpanel.readers.samples.columns import numbers_in
from rocpanel.study import Study

Role = Literal["patient", "batch", "order", "code"]

_WORD = (
    r"(?:.*[ ._:-]|.*(?-i:[a-z](?=[A-Z])))?(?:{})(?:[ ._-]?(?:id|no\.?|nr|num|number|code|name|#))?"
)
_NAMES: dict[Role, str] = {
    "patient": "patient|subject|subj|participant|donor|individual|person|animal|mouse|pid|mrn",
    "order": "run|injection|(?:run|injection|acquisition|analysis)[ ._-]?(?:order|index|sequence)",
    "batch": "site|cent(?:er|re)|hospital|clinic|institution|lab|laboratory|batch|plate|plex|"
    "instrument|scanner|operator|flow[ ._-]?cell|lane|slide|sentrix|"
    "(?:run|scan|assay|acquisition|processing|extraction)[ ._-]?(?:date|day)",
    "code": "group|id|code",  # which is a patient only if its values look like one
}
_ROLES = re.compile(
    "|".join(f"(?P<{role}>{_WORD.format(words)})" for role, words in _NAMES.items()), re.IGNORECASE
)
_ANATOMY = re.compile(
    "(tumou?r|primary|anatomic|body|biopsy|tissue|metasta|lesion|disease|infection).*site",
    re.IGNORECASE,
)
# With fewer different values than this in a class, codes could be its stages or subtypes.
_FEWEST_PATIENTS = 5
_WIDEST_RUN_NUMBERS = 10  # times the number of samples, which leaves room for blanks and standards
_DRIFT_BELOW_P = 0.01


class Roles(NamedTuple):
    """Features that are not to be markers, faults that stop a run, and doubts that do not."""

    set_aside: tuple[str, ...]
    faults: tuple[str, ...]
    doubts: tuple[str, ...]


def find_roles(study: Study, shared_by_copies: str | None) -> Roles:
    """`shared_by_copies` is a column that near-copies have in common, and so names the patient."""
    features = study.X.columns[: study.n_features].tolist()
    named = [
        name for name in features if _ROLES.fullmatch(str(name)) and name not in study.measured
    ]
    aside = [name for name in named if _is_a_code(study.X[name], _named_role(str(name)))]
    columns = {name: study.X[name].map("{:.0f}".format).replace("nan", "") for name in aside}
    columns |= {name: column.fillna("").astype(str) for name, column in study.metadata.items()}
    given = [factor.column for factor in study.design.factors.values()]
    faults, doubts = [], []
    for name, column in columns.items() if study.y is not None else ():
        if name in (*given, *study.measured, getattr(study.y, "name", None)):
            continue
        role = "patient" if name == shared_by_copies else _named_role(str(name))
        repeats = 2 * column.nunique() <= len(column)
        if role == "patient" or (
            role in (None, "code") and _looks_like_patients(column, role, study)
        ):
            faults.append(_repeated_patient(str(name), column, study))
        elif role == "batch" or (role == "order" and repeats):
            faults.append(_tied_batch(str(name), column, study))
        elif role == "order":
            doubts.append(_tied_order(str(name), column, study))
    return Roles(tuple(aside), tuple(filter(None, faults)), tuple(filter(None, doubts)))


def _named_role(name: str) -> Role | None:
    match = None if _ANATOMY.search(name) else _ROLES.fullmatch(name)
    return next((role for role in _NAMES if match and match[role]), None)


def _is_a_code(feature: pd.Series, role: Role | None) -> bool:
    """Whether the values suit the name: the counts of a fly's genes `run` and `lab` do not."""
    values = feature.dropna()
    if role in (None, "code") or not len(values) or (values % 1).any():
        return False
    numbered = values.is_unique and np.ptp(values) < _WIDEST_RUN_NUMBERS * len(values)
    return role == "patient" or numbered or 2 * values.nunique() <= len(values)


def _looks_like_patients(column: pd.Series, role: Role | None, study: Study) -> bool:
    """Codes of one pattern, of which each class has many of its own that repeat."""
    known = (column != "").to_numpy()
    classes = pd.Series(study.strata[known]).groupby(column[known].to_numpy())
    own = classes.first()[classes.size() > 1]
    fewest = np.bincount(own, minlength=len(study.classes)).min()
    if fewest < _FEWEST_PATIENTS or classes.nunique().max() > 1:
        return False
    if role is None and (numbers := numbers_in(column)) is not None:
        # The ages of children and adults would pass so far, so more is asked of numbers.
        return not (numbers % 1 > 0).any() and bookkeeping(numbers, "", study.strata, 1) == "group"
    patterns = own.index.str.replace(r"\d+", "0", regex=True)
    return role == "code" or patterns.nunique() <= len(study.classes)


def _repeated_patient(name: str, column: pd.Series, study: Study) -> str | None:
    known, groups = (column != "").to_numpy(), study.design.groups
    units = np.arange(len(column)) if groups is None else groups.codes
    spread = pd.Series(units[known]).groupby(column[known].to_numpy()).nunique()
    if len(spread) <= len(study.classes) or spread.max() < 2:
        return None
    return (
        f"The column {name!r} looks like a patient, and {spread.idxmax()!r} has {spread.max()} "
        f"{'samples' if groups is None else 'groups'}. Taken for different people, they can "
        f"make noise pass for a panel. Give --group {shlex.quote(name)}. {_if_not(name)}"
    )


def _tied_batch(name: str, column: pd.Series, study: Study) -> str | None:
    given = study.design.nested().batches
    if not (tie := most_one_sided(column, study, within=given)):
        return None
    remedy = f"Give --batch {shlex.quote(name)}"
    if given is not None:
        remedy += f" instead, or a new column that joins it to {given.column or 'the batch'!r}"
    return (
        f"The column {name!r} is tied to the label: {tie}. A panel could tell the classes apart "
        f"by where or when they were measured. {remedy}. {_if_not(name)}"
    )


def _tied_order(name: str, column: pd.Series, study: Study) -> str | None:
    order = numbers_in(column)
    if order is None or rank_test(order, study.strata) >= _DRIFT_BELOW_P:
        return None
    return (
        f"The order of the runs, {name!r}, is tied to the label, so a drift of the instrument "
        "would look like disease. Only samples that are run in random order can rule that out."
    )


def _if_not(name: str) -> str:
    return f"If it is no such thing, give --measured {shlex.quote(name)}."
