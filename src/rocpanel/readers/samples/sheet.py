"""A second file of labels and clinical columns, joined to the values by sample id."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Flags, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, find, fold, listing, repeated
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import texts
from rocpanel.readers.names import ID_HEADING, make_unique, run_stem
from rocpanel.readers.request import Account, Request


def _key(sample: str) -> str:
    """An id without what programs do to it: paths, letter case, 001, 1.0, and R's X1.a for 1-a."""
    sample = re.sub(r"^[Xx]?0*(\d+)(\.0)?$", r"\1", sample)
    return re.sub(r"^x(?=\d)", "", re.sub(r"[- ]", ".", fold(run_stem(sample))))


def _key_in_any_mode(sample: str) -> str:
    return re.sub(r"(^|[._])(pos|neg)(itive|ative)?(?=[._]|$)", "", _key(sample)).lstrip("._")


def match_ids(
    samples: Sequence[str],
    ids: Sequence[str],
    source: str,
    account: Account,
    *,
    modes: bool = False,
) -> Ints:
    """Each sample's place among the `ids` of another file, or -1.

    What is not there exactly is matched more loosely, but only where that leaves no choice. With
    `modes`, runs of one sample in positive and in negative mode match too.
    """
    key = _key_in_any_mode if modes else _key
    exact = {id: row for row, id in enumerate(ids) if id}
    rows = np.array([exact.get(sample, -1) for sample in samples], dtype=int)
    taken = set(samples)
    spare = [(key(id), row) for id, row in exact.items() if id not in taken]
    lost = {place: key(samples[place]) for place in np.flatnonzero(rows < 0).tolist()}
    unclear = {*repeated(key for key, _ in spare), *repeated(lost.values())}
    loose = {key: row for key, row in spare if key not in unclear}
    respelled = [place for place, key in lost.items() if key in loose]
    rows[respelled] = [loose[lost[place]] for place in respelled]
    if respelled:
        account.notes.append(
            f"Matched {counted(len(respelled), 'sample')} to another spelling in {source}, "
            f"such as {samples[respelled[0]]!r} to {ids[rows[respelled[0]]]!r}."
        )
    return rows


class SampleSheet:
    def __init__(self, table: Table, request: Request, *, modes: bool = False) -> None:
        self._key = _key_in_any_mode if modes else _key
        self.name, self.marks, self._request = table.name, table.cells.marks, request
        self.header, down = table.header, table.cells.text(0).tolist()
        if (
            request.outcome_column
            and not table.has(request.outcome_column)
            and fold(request.outcome_column) in map(fold, down)
        ):
            self.header = [table.header[0], *down]
            self._columns = [texts(table.header[1:])]
            self._columns += [table.cells.T.text(row)[1:] for row in table.rows]
        else:
            self._columns = [table.cells.text(j) for j in table.columns]
        self.headings = [fold(name) for name in self.header]
        given = find(request.id, self.header, self.name) if request.id else None
        label = (
            find(request.outcome_column, self.header, self.name) if request.outcome_column else None
        )
        others = [j for j in range(len(self.header)) if j != label]
        others.sort(key=lambda j: not ID_HEADING.fullmatch(self.headings[j]))
        self._id_columns = others if given is None else [given]
        for _, name in request.roles:
            find(name, self.header, self.name)  # Refuses a name that two columns have.

    @cached_property
    def _keys(self) -> dict[int, set[str]]:
        return {j: set(map(self._key, set(self._columns[j]) - {""})) for j in self._id_columns}

    def _matches(self, samples: Iterable[str]) -> dict[int, int]:
        keys = set(map(self._key, set(samples)))
        return {j: len(keys & known) for j, known in self._keys.items()}

    def count_matches(self, samples: Iterable[str]) -> int:
        """How many of these names are in whichever column of the sheet has most of them."""
        return max(self._matches(samples).values(), default=0)

    def lists(self, names: Sequence[str]) -> Flags:
        """Which of these names are in the column of the sheet that has most of them."""
        matches = self._matches(names)
        known = self._keys[max(matches, key=matches.__getitem__)] if matches else set()
        return np.array([self._key(name) in known for name in names])

    def _id_column(self, samples: np.ndarray, source: str) -> int:
        matches = self._matches(samples)
        if not any(matches.values()):
            first = self._columns[self._id_columns[0] if self._id_columns else 0]
            raise InputError(
                f"No sample of {source} ({listing(samples, 3)}) is in {self.name} "
                f"({listing(first, 3)}). Spell the ids alike in both, or name their column "
                "with --id."
            )
        best = max(matches, key=matches.__getitem__)
        rivals = [
            j
            for j, count in matches.items()
            if count == matches[best]
            and bool(ID_HEADING.fullmatch(self.headings[j]))
            == bool(ID_HEADING.fullmatch(self.headings[best]))
            and (self._columns[j] != self._columns[best]).any()
        ]
        if rivals:
            raise InputError(
                f"The samples of {source} match the columns "
                f"{listing(self.header[j] for j in [best, *rivals])} of {self.name} equally well. "
                "Name the right one with --id."
            )
        return best

    def join(
        self, samples: np.ndarray, source: str, account: Account
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Which samples are in the sheet, and its columns in the order of `samples`."""
        id_column = self._id_column(samples, source)
        ids = self._columns[id_column]
        ids = np.where(ids == self.header[id_column], "", ids)
        listed = [(row, id) for row, id in enumerate(ids) if id]
        if twice := repeated(id for _, id in listed):
            raise InputError(
                f"{self.name} has more than one row for {listing(twice)} in column "
                f"{self.header[id_column]!r}. Keep one row for each sample."
            )
        rows = match_ids(samples.tolist(), ids.tolist(), self.name, account)
        found, used = rows >= 0, set(rows.tolist())
        account.leave_out(f"in {source} but not in {self.name}", samples[~found].tolist())
        unused = [id for row, id in listed if row not in used]
        account.leave_out(f"in {self.name} but not in {source}", unused)
        asked = {fold(name) for _, name in self._request.roles}
        return found, {
            name: np.where(found, column[rows], texts([""]))
            for j, (name, column) in enumerate(
                zip(make_unique(self.header), self._columns, strict=True)
            )
            if self.header[j] and (j != id_column or self.headings[j] in asked)
        }
