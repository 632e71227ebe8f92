"""The reference samples of a new site, and what is known of their classes."""

import warnings
from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Flags, Ints
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import counted, listing, value_key
from rocpanel.fitting import Labels
from rocpanel.model.columns import as_table
from rocpanel.options.transfer import TransferOptions
from rocpanel.outcomes import Outcome
from rocpanel.preprocess.new_site import UNLABELLED
from rocpanel.readers.cells.numbers import Marks
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.columns import levels_in, numbers_in
from rocpanel.readers.samples.follow_up import read_follow_up
from rocpanel.study import Design, Factor, Study

# With fewer, the cut-off would be out by half an SD of the controls' scores as a matter of course.
# Unlabelled samples need more, since their mix of cases is down to luck too.
_FEWEST_LABELLED, _FEWEST_UNLABELLED = 5, 10


@dataclass(frozen=True)
class Reference:
    """`y` is each sample's outcome, or UNLABELLED. `units` numbers the patients."""

    study: Study
    outcome: Outcome
    y: np.ndarray
    units: Factor

    @classmethod
    def of(cls, given: Any, y: ArrayLike | None, outcome: Outcome, asked: TransferOptions) -> Self:
        study = given if isinstance(given, Study) else Study(as_table(given))
        n_samples = len(study.X)
        if y is not None and (asked.label or asked.time or study.y is not None):
            raise InputError("The reference has its labels already. Leave out y.")
        if asked.time or asked.event:
            known = _follow_up(study, outcome, asked)
        elif y is not None or asked.label:
            labels = study.column("--label", asked.label) if asked.label else y
            if np.shape(labels) != (n_samples,):  # type: ignore[arg-type]
                raise InputError(f"y must have one label for each of the {n_samples} samples.")
            if outcome.classes_are_fixed:
                known = _classes(levels_in(pd.Series(labels)), outcome, asked)
            else:
                known = outcome.encode(np.asarray(labels), n_samples)
        elif study.y is not None:
            known = outcome.encode(study.y, n_samples)
        elif asked.control or asked.case:
            raise InputError("Name the column that holds the classes with --label.")
        else:
            known = np.full(n_samples, UNLABELLED)
        groups = study.column("--group", asked.group) if asked.group else study.groups
        units = Factor.of(np.arange(n_samples) if groups is None else groups, "groups", n_samples)
        return cls(study, outcome, known, units)

    @property
    def labelled(self) -> Flags:
        return self.y != UNLABELLED

    @property
    def known(self) -> Ints:
        """Each sample's class where that marks the scale, and otherwise UNLABELLED."""
        return self.y if self.outcome.classes_are_fixed else np.full(len(self.y), UNLABELLED)

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.labels.strata, minlength=len(self.outcome.classes))

    @property
    def labels(self) -> Labels:
        """Those of the labelled samples."""
        groups = self.units.take(self.labelled).renumbered()
        return Labels(self.outcome, self.y[self.labelled], Design(groups))

    def take(self, rows: Flags) -> Self:
        return type(self)(self.study.take(rows), self.outcome, self.y[rows], self.units.take(rows))

    def require_enough(self) -> None:
        has_labels = (self.known != UNLABELLED).any()
        found = len(np.unique(self.units.codes[self.labelled | ~has_labels]))
        if found < (_FEWEST_LABELLED if has_labels else _FEWEST_UNLABELLED):
            raise InputError(
                f"Too few reference samples: {found} {'labelled' if has_labels else 'unlabelled'}, "
                f"counting each patient once. A transfer needs at least {_FEWEST_LABELLED} known "
                f"controls or, without --label, {_FEWEST_UNLABELLED} unlabelled samples. Twice as "
                "many is much better."
            )

    def resampled(self, rng: np.random.Generator) -> Ints:
        """The rows of a bootstrap sample of the patients of each kind."""
        rows, kinds = [], np.where(self.labelled, self.outcome.strata(self.y), UNLABELLED)
        for kind in np.unique(kinds):
            own = np.flatnonzero(kinds == kind)
            units = pd.factorize(self.units.codes[own])[0]
            size = units.max() + 1
            rows.append(
                own.repeat(np.bincount(rng.integers(size, size=size), minlength=size)[units])
            )
        return np.concatenate(rows)


def _follow_up(study: Study, outcome: Outcome, asked: TransferOptions) -> np.ndarray:
    request = Request(
        time=asked.time,
        event=asked.event,
        label=asked.label,
        case=asked.case,
        control=asked.control,
    )
    times, events = (
        study.column("--time", str(asked.time)),
        study.column("--event", str(asked.event)),
    )
    if (numbers := numbers_in(times)) is not None:
        times = pd.Series(numbers, times.index, name=times.name)
    marks = Marks.proved(Counter(), ".")
    known, found, read = read_follow_up(
        times.map(str), events.map(str), marks, study.source, request, Account()
    )
    outcome.require_like(read)
    y = np.full(len(known), UNLABELLED, found.dtype)
    y[known] = found
    return y


def _classes(labels: pd.Categorical, outcome: Outcome, asked: TransferOptions) -> Ints:
    present = [str(label) for label in labels.categories]
    if not (asked.control or asked.case):
        codes = [_by_name(label, outcome) for label in present]
        if UNLABELLED in codes:
            raise InputError(
                f"The labels are {listing(present)}, and the model's classes are "
                f"{listing(outcome.classes)}. Rename the labels, or name the known controls with "
                "--control and any cases with --case."
            )
        return np.array([*codes, UNLABELLED])[labels.codes]
    outcome.require_two_classes("--control", "Label the samples with the model's class names.")
    named = {value_key(value): 0 for value in asked.control}
    for value in asked.case:
        if named.setdefault(value_key(value), 1) != 1:
            raise InputError(f"{value!r} is given as both --case and --control. Give it once.")
    if absent := [
        v for v in asked.control + asked.case if value_key(v) not in map(value_key, present)
    ]:
        raise InputError(f"No sample is {listing(absent)}. The labels are {listing(present)}.")
    known = np.array([*(named.get(value_key(v), UNLABELLED) for v in present), UNLABELLED])
    if others := [label for label in present if value_key(label) not in named]:
        count = counted(int(labels.isin(others).sum()), "sample")
        warnings.warn(
            f"{count} labelled {listing(others)} were taken as unlabelled. To use them as cases, "
            "give --case.",
            PanelWarning,
            stacklevel=4,
        )
    return known[labels.codes]


def _by_name(label: str, outcome: Outcome) -> int:
    """The class of that name, or that pools it, as "A+B" does; failing that, at that position."""
    names = [f"+{value_key(name)}+" for name in outcome.classes]
    key = f"+{value_key(label)}+"
    for matches in ([key == name for name in names], [key in name for name in names]):
        if sum(matches) == 1:
            return matches.index(True)
    return int(label) if label in map(str, range(len(names))) else UNLABELLED
