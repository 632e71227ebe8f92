"""Which of a file's samples are in the study, and the columns that describe them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import absent, counted, find, listing, repeated, value_key
from rocpanel.outcomes import Outcome, outcome_of
from rocpanel.readers.assembly.blocks import FEWEST_INJECTIONS
from rocpanel.readers.cells.numbers import Marks
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.names import make_unique
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.follow_up import read_follow_up
from rocpanel.readers.samples.labels import assign_classes, select, tally
from rocpanel.readers.samples.sheet import SampleSheet, match_ids


class Selection:
    """The samples that are `kept` so far. Each `take_` or `keep_` method leaves some more out.

    `positions` are those of the table's columns that an option has named, which are no features.
    """

    def __init__(
        self, arranged: Arrangement, sheet: SampleSheet | None, request: Request, account: Account
    ) -> None:
        self._arranged, self._sheet, self._request, self._account = (
            arranged,
            sheet,
            request,
            account,
        )
        self.source, self.positions = arranged.source, set[int]()
        self.kept, self._joined = (
            np.ones(len(arranged.samples), dtype=bool),
            dict[str, np.ndarray](),
        )
        self._require_enough()
        if sheet is not None:
            spellings = [ids for ids in (arranged.samples, arranged.headings) if ids is not None]
            ids = max(spellings, key=sheet.count_matches)
            self.kept, self._joined = sheet.join(ids, arranged.source, account)
            self.source = f"{arranged.source} with {sheet.name}"
        self.annotations = arranged.annotations | self._joined

    @property
    def index(self) -> pd.Index:
        return pd.Index(self._arranged.samples[self.kept].tolist(), name="sample")

    def column(self, option: str, wanted: str) -> pd.Series:
        """The column that an option names, as text, for the samples that are kept."""
        name, values = self._find(option, wanted)
        return pd.Series(values[self.kept], index=self.index, name=name, dtype=object)

    def marks_of(self, name: str) -> Marks:
        """A sheet has its own decimal mark."""
        sheet = self._sheet
        return sheet.marks if sheet and name in self._joined else self._arranged.cells.marks

    def take_controls(self) -> Flags:
        """The QC injections: by the label, or else by any other column that has their name."""
        request = self._request
        if request.qc is None:
            return np.zeros_like(self.kept)
        labels = [self._find("--label", request.label)[1]] if request.label else []
        for values in [*labels, *self.annotations.values()]:
            found = np.array([value_key(value) == value_key(request.qc) for value in values])
            if found.sum() >= FEWEST_INJECTIONS or (found.any() and request.is_scoring):
                self._account.drop("sample", "QC injection", self._arranged.samples[found].tolist())
                self.kept &= ~found
                return found
        seen = f" The labels are {tally(labels[0].tolist())}." if labels else " Give --label too."
        raise InputError(
            f"--qc needs at least {FEWEST_INJECTIONS} injections labelled {request.qc!r}, and "
            f"{self.source} has fewer.{seen}"
        )

    def keep_shared(self, other: Arrangement) -> Ints:
        """Each sample's place in a joined file, or -1. Repeated ids are matched in their order."""
        samples, source, account = self._arranged.samples, self._arranged.source, self._account
        ours, theirs = make_unique(samples.tolist()), make_unique(other.samples.tolist())
        places = match_ids(ours, theirs, other.source, account, modes=True)
        if (places < 0).all():
            raise InputError(
                f"No sample of {source} ({listing(samples, 3)}) is in {other.source} "
                f"({listing(other.samples, 3)}), given as --join. Spell the ids alike in both."
            )
        lost, unused = self.kept & (places < 0), np.delete(other.samples, places[places >= 0])
        account.leave_out(f"in {source} but not in {other.source}", samples[lost].tolist())
        account.leave_out(f"in {other.source} but not in {source}", unused.tolist())
        self.kept &= ~lost
        return places

    def keep_where(self) -> None:
        for column, wanted in self._request.where.items():
            if column not in self._arranged.filtered:
                meets = select(self._find("--where", column)[1], column, wanted, self.source)
                lost = self._arranged.samples[self.kept & ~meets].tolist()
                self._account.drop("sample", f"{column} is not {' or '.join(wanted)}", lost)
                self.kept &= meets
        self._require_enough()

    def keep_labelled(self) -> tuple[pd.Series, Outcome]:
        """The class of each sample that has one of those asked for."""
        if self._request.time and self._request.event:
            return self._keep_followed(self._request.time, self._request.event)
        label = self._request.label or self._arranged.own_label
        if label is None:
            raise InputError(
                f"Name the column of {self.source} that holds the classes with --label. "
                "`rocpanel inspect` lists those that could."
            )
        column = self.column("--label", label)
        request = replace(self._request, label=str(column.name))
        y, classes = assign_classes(
            column.to_numpy(), column.index.to_numpy(), self.source, request, self._account
        )
        self.kept[self.kept] = y >= 0
        outcome = outcome_of(classes, bool(request.order))
        return pd.Series(y[y >= 0], index=self.index, name=column.name), outcome

    def _keep_followed(self, time: str, event: str) -> tuple[pd.Series, Outcome]:
        times, events = self.column("--time", time), self.column("--event", event)
        marks = self.marks_of(str(times.name))
        known, y, outcome = read_follow_up(
            times, events, marks, self.source, self._request, self._account
        )
        self.kept[self.kept] = known
        return pd.Series(y, index=self.index, name=events.name), outcome

    def require_unique_ids(self) -> None:
        if twice := repeated(self.index):
            raise InputError(
                f"{self._arranged.source} has repeated sample ids: {listing(twice)}. Give each "
                "sample its own id, or name another column with --id. If they are one patient's "
                "replicates, give the patient's column as --group; if the table has a row for "
                "each value, give --long."
            )

    def _require_enough(self) -> None:
        if (count := int(self.kept.sum())) < 1 + self._request.wants_labels:
            raise InputError(
                f"{self.source} has too few samples: {counted(count, 'sample')}. Give a file with "
                "the whole study in it, and check --where and --orientation."
            )

    def _find(self, option: str, wanted: str) -> tuple[str, np.ndarray]:
        arranged = self._arranged
        found = []
        for columns in (self._joined, arranged.annotations):
            if (place := find(wanted, list(columns), self.source)) is not None:
                found.append(list(columns.items())[place])
        # A gene SEX is not the sheet's column `sex`.
        if not found or wanted in arranged.names or found[0][0] in arranged.names:
            name = found[0][0] if found and wanted not in arranged.names else wanted
            if (place := find(name, arranged.names, arranged.source)) is not None:
                self.positions.add(place)
                found.append((arranged.names[place], arranged.text(place)))
        if not found:
            raise absent(option, wanted, [*self.annotations, *arranged.names], self.source)
        name, values = found[0]
        for _, other in found[1:]:
            for sample, one, two in zip(arranged.samples, values, other, strict=True):
                if one and two and value_key(one) != value_key(two):
                    raise InputError(
                        f"{self.source}: both have a column {name!r}, and for sample {sample!r} "
                        f"they say {two!r} and {one!r}. Correct or rename one of them."
                    )
        self.annotations[name] = values
        return name, values
