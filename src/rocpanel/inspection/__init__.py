"""What was read, what was dropped and what looks wrong, before anything is fitted."""

from collections.abc import Iterator

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, listing
from rocpanel.inspection.confounding import batch_warnings, gap_warnings
from rocpanel.inspection.copies import (
    NearCopy,
    are_many,
    copy_warnings,
    find_near_copies,
    shared_column,
    twin_faults,
)
from rocpanel.inspection.leaks import Leak, find_leaks
from rocpanel.inspection.result import Inspection
from rocpanel.inspection.roles import find_roles
from rocpanel.inspection.values import (
    Profile,
    Scale,
    covariate_gaps,
    feature_matrix,
    profile_values,
)
from rocpanel.study import Study
from rocpanel.study.cohorts import measured_in_every_cohort

__all__ = [
    "Inspection",
    "Leak",
    "NearCopy",
    "Scale",
    "design_doubts",
    "inspect_study",
    "require_no_faults",
]

# Two of each class, so that both can be on both sides of a split.
_FEWEST_SAMPLES = 4
_MOST_CLASSES = 12


def _candidate_labels(study: Study, two_valued: list[str]) -> dict[str, dict[str, int]]:
    columns = [column for _, column in study.metadata.items()]
    columns += [study.X[name].dropna().map("{:g}".format) for name in two_valued]
    candidates = {}
    for column in columns:
        counts = column[column != ""].value_counts()
        if 2 <= len(counts) <= _MOST_CLASSES and len(counts) < counts.sum():
            candidates[str(column.name)] = {str(key): int(n) for key, n in counts.items()}
    return candidates


def _value_warnings(study: Study, matrix: np.ndarray, profile: Profile) -> Iterator[str]:
    """Gaps are compared within each cohort, since cohorts may well differ in them."""
    if study.design.cohorts is None or study.cohorts is None or study.y is None:
        yield from gap_warnings(study, profile)
        return
    for name, rows in study.design.cohorts.members().items():
        own, values = (
            study.take(np.isin(np.arange(len(matrix)), rows)),
            profile_values(matrix[rows]),
        )
        for warning in gap_warnings(own, values):
            yield f"Cohort {name!r}: {warning}"
    if study.groups is not None:
        spread = study.cohorts.groupby(study.groups.to_numpy()).nunique()
        if len(both := spread.index[spread > 1]):
            yield (
                f"More than one cohort has {counted(len(both), 'group')}, such as "
                f"{listing(both[:3])}. They are left out of training wherever they are tested. If "
                "each site numbers its own patients, make their ids differ."
            )
    if (shared := measured_in_every_cohort(study)) is not None:
        lost = study.X.columns[: study.n_features][~shared]
        yield (
            f"{counted(len(lost), 'feature')} of {len(shared):,} cannot be chosen, having no value "
            f"in some cohort: {listing(lost)}."
        )


def _outcome_warnings(study: Study) -> list[str]:
    if study.outcome is None or study.design.cohorts is None:
        return []
    y, members = np.asarray(study.y), study.design.cohorts.members().items()
    return [
        s for name, rows in members for s in study.outcome.cautions(y[rows], f"cohort {name!r}")
    ]


def inspect_study(study: Study) -> Inspection:
    """Describe a study and look for what would make its result untrustworthy.

    Nothing here changes the study or reaches a fit. Time grows with the size of the matrix, and
    the matrix is never copied whole.

    Parameters
    ----------
    study : Study
        With labels, or without them to list the columns that could be the label.

    Returns
    -------
    Inspection
    """
    matrix = feature_matrix(study)
    profile = profile_values(matrix)
    copies = find_near_copies(study, matrix, profile)
    roles = find_roles(study, shared_column(study, copies))
    leaks = tuple(leak for leak in find_leaks(study, matrix) if leak.column not in roles.set_aside)
    faults = (*roles.faults, *twin_faults(study, copies), *map(str, leaks))
    alike = copy_warnings(study, copies)
    class_counts, missing, candidates = {}, {}, {}
    if study.y is None:
        two_valued = study.X.columns[: matrix.shape[1]][profile.is_indicator].tolist()
        among_counts = study.preprocessing.get("counts") or len(two_valued) > _MOST_CLASSES
        candidates = _candidate_labels(study, [] if among_counts else two_valued)
    else:
        for position, name in enumerate(study.classes):
            members = study.strata == position
            class_counts[name] = int(members.sum())
            missing[name] = float(profile.missing[members].mean()) if members.any() else 0.0

    warnings = [
        *faults,
        *batch_warnings(study),
        *roles.doubts,
        *alike,
        *_value_warnings(study, matrix, profile),
        *_outcome_warnings(study),
        *study.warnings,
    ]
    if empty := study.X.index[profile.missing == 1].tolist():
        warnings.append(
            f"There are no values for {counted(len(empty), 'sample')}: {listing(empty)}."
        )
    if len(study.X) < _FEWEST_SAMPLES:
        warnings.append(
            f"{study.source} has too few samples to choose a panel: {len(study.X)}. "
            "It can still be scored with a locked model."
        )
    return Inspection(
        source=study.source,
        format=study.format,
        orientation=study.orientation,
        n_samples=matrix.shape[0],
        n_features=matrix.shape[1],
        n_constant=int((~profile.varies).sum()),
        n_groups=None if study.groups is None else int(study.groups.nunique()),
        n_batches=None if study.batches is None else int(study.batches.nunique()),
        n_cohorts=None if study.cohorts is None else int(study.cohorts.nunique()),
        covariates=study.covariates,
        class_counts=class_counts,
        outcome=study.outcome,
        candidate_labels=candidates,
        exclusions=study.exclusions,
        missing=float(profile.missing.mean()),
        missing_by_class=missing,
        covariate_gaps=covariate_gaps(study),
        scale=profile.scale,
        preprocessing=study.preprocessing,
        near_copies=copies,
        leaks=leaks,
        set_aside=roles.set_aside,
        faults=faults,
        doubts=(*roles.doubts, *(alike if are_many(study, copies) else ())),
        notes=study.notes,
        warnings=tuple(warnings),
    )


def require_no_faults(inspection: Inspection) -> None:
    """Stop if a column or the design could pass for a panel without being one."""
    if inspection.faults:
        found = "\n".join(f"  {fault}" for fault in inspection.faults)
        raise InputError(
            f"Nothing was fitted, because a panel from {inspection.source} could not be "
            f"trusted:\n{found}"
        )


def design_doubts(study: Study) -> tuple[str, ...]:
    """What is wrong with a cohort's design, where nothing is to be fitted on it."""
    roles = find_roles(study, None)
    return (*roles.faults, *roles.doubts)
