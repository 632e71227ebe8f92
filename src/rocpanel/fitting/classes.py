"""From the labels a user gives to class codes, without ever guessing which class is the case."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.fitting.labels import Labels
from rocpanel.model.columns import levels_of

_MOST_CLASSES = 30
_MOST_BATCHES = 1000
_TRUTHS = {"False": "0", "True": "1"}


@dataclass(frozen=True)
class Classes:
    """`values` are the labels in sorted order; class code c is `values[by_code[c]]`."""

    values: np.ndarray
    by_code: Ints
    case_is_known: bool

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(str(value) for value in self.values[self.by_code])

    def require_case(self, purpose: str) -> None:
        if not self.case_is_known:
            raise InputError(
                f"{purpose} needs to know which of {listing(self.names)} is the disease. "
                "Name it with case=."
            )

    def require_units(self, labels: Labels, fewest: int, purpose: str) -> None:
        counts = labels.units_by_class()
        if counts.min() < fewest:
            unit = "samples" if labels.groups is None else "groups"
            found = ", ".join(f"{n} {name!r}" for n, name in zip(counts, self.names, strict=True))
            raise InputError(
                f"Too few {unit}: {purpose} needs at least {fewest} in each class, and there are "
                f"{found}. Add {unit}, or pool classes."
            )


def encode_labels(
    y: np.ndarray,
    case: object,
    order: Sequence[object] | None,
    groups: ArrayLike | None,
    batches: ArrayLike | None,
) -> tuple[Classes, Labels]:
    if pd.isna(y).any():
        raise InputError(f"{pd.isna(y).sum()} labels are missing. Drop those samples.")
    values, positions = np.unique(y, return_inverse=True)
    if len(values) < 2:
        raise InputError(f"The labels have only one class, {listing(values)}; a panel needs two.")
    if len(values) > _MOST_CLASSES:
        raise InputError(f"The labels have {len(values)} classes; the limit is {_MOST_CLASSES}.")
    classes = _order_classes(values, case, order)
    labels = Labels(
        classes.by_code.argsort()[positions],
        len(values),
        order is not None and len(values) > 2,
        encode_design(groups, "groups", len(y)),
        encode_design(batches, "batches", len(y)),
    )
    if labels.batches is not None:
        _check_batches(labels.batches, labels)
    return classes, labels


def _order_classes(values: np.ndarray, case: object, order: Sequence[object] | None) -> Classes:
    found = values.tolist()
    if order is not None:
        if case is not None:
            raise InputError("Give case or order, not both.")
        if len(order) != len(found) or set(order) != set(found):
            raise InputError(f"order must list each class once; they are {listing(found)}.")
        return Classes(values, np.array([found.index(value) for value in order]), True)
    if case is None:
        evident = len(found) > 2 or found in ([0, 1], [-1, 1])
        return Classes(values, np.arange(len(found)), evident)
    if case not in found:
        raise InputError(f"case={case!r} is not among the labels, which are {listing(found)}.")
    if len(found) > 2:
        raise InputError(
            f"case= is for two classes, and the labels have {len(found)}: {listing(found)}. "
            "Pool or drop some, or leave case out for a panel that tells them all apart."
        )
    return Classes(values, np.array([1 - found.index(case), found.index(case)]), True)


def class_positions(y: ArrayLike, classes: tuple[str, ...], n_samples: int) -> Ints:
    """A new cohort's labels as positions in a model's `classes`, every one of which it must hold.

    Labels are matched to the names first, so that a model trained with `case=0` is not flipped.
    Only numbers that are not all names are taken for positions.
    """
    labels, names = np.asarray(y), pd.Series(classes, dtype=object)
    if labels.shape != (n_samples,) or not n_samples:
        raise InputError(f"y must have one label for each of the {n_samples} samples.")
    if labels.dtype.kind in "biuf":
        numbers = pd.to_numeric(names.map(lambda n: _TRUTHS.get(n, n)), errors="coerce")
        codes = _look_up(pd.Series(labels, dtype=float), numbers.dropna().astype(float))
        if codes.min() < 0 and np.isin(labels, range(len(classes))).all():
            codes = labels.astype(np.intp)
    else:
        text = pd.Series(labels, dtype=object)
        codes = _look_up(text.astype("string"), names)
        codes = np.where(codes < 0, _look_up(levels_of(text), levels_of(names)), codes)
    if codes.min() < 0:
        raise InputError(
            f"The labels {listing(pd.unique(labels[codes < 0]))} are not among the model's "
            f"classes, {listing(classes)}. Rename them, or drop those samples."
        )
    absent = [name for code, name in enumerate(classes) if code not in codes]
    if absent:
        raise InputError(f"The cohort has no {listing(absent)}. Without every class, use `score`.")
    return codes


def _look_up(values: pd.Series, keys: pd.Series) -> Ints:
    """Each value's index among the `keys`, or -1 unless just one matches."""
    positions = {key: position for position, key in keys.drop_duplicates(keep=False).items()}
    return np.array([positions.get(value, -1) for value in values], dtype=np.intp)


def encode_design(values: ArrayLike | None, name: str, n_samples: int) -> Ints | None:
    """Groups or batches as codes, in order of first appearance."""
    if values is None:
        return None
    array = np.asarray(values)
    if array.shape != (n_samples,):
        raise InputError(f"{name} must have one value for each of the {n_samples} samples.")
    codes = pd.factorize(array)[0]
    if codes.min() < 0:
        raise InputError(f"{np.count_nonzero(codes < 0)} {name} are missing. Fill them in.")
    return codes


def _check_batches(batches: Ints, labels: Labels) -> None:
    if batches.max() >= _MOST_BATCHES:
        raise InputError(f"There are {batches.max() + 1} batches; the limit is {_MOST_BATCHES}.")
    classes_in_batch = np.bincount(
        np.unique(batches * labels.n_classes + labels.y) // labels.n_classes
    )
    needed = labels.n_classes if labels.ordered else 2
    if classes_in_batch.max() < needed:
        raise InputError(
            f"No batch holds {needed} classes, so a batch effect cannot be told from the disease. "
            "No analysis can mend that: measure some samples of each class in the same batch."
        )
