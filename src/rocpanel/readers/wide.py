"""A general table: which way round it is, and which column names its samples or features."""

import re
from collections.abc import Sequence

import numpy as np

from rocpanel.errors import InputError
from rocpanel.readers.layout import IN_ROWS, Layout, samples_in_columns, texts
from rocpanel.readers.names import ID_HEADING, SAMPLE_HEADING, fold, listing, require
from rocpanel.readers.numbers import Marks, as_cells, parse_numbers
from rocpanel.readers.request import Account, Request
from rocpanel.readers.sample_sheet import SampleSheet
from rocpanel.readers.table import Table

# Ids and names of features stand at the left of a table.
_NAME_COLUMNS = 12
_FEATURE_HEADING = re.compile(
    r"#?(gene|probe(set)?|protein|peptide|feature|metabolite|compound|transcript|marker|analyte"
    r"|assay|peak|lipid|mirna|otu|symbol|m/?z|id_ref)s?([ ._-]*(id|name|symbol)s?)?"
)
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average|median|sd|stdev", re.IGNORECASE)


def _count_markers(markers: Sequence[str], names: Sequence[str]) -> int:
    """How many of a model's markers are among the names, allowing masses to have shifted."""
    wanted = {fold(marker) for marker in markers}
    found = len(wanted.intersection(map(fold, names)))
    masses = [float(marker) for marker in wanted if re.fullmatch(r"\d+\.\d+", marker)]
    if found or not masses:
        return found
    offered = parse_numbers(as_cells(list(names)), Marks())
    return sum(bool((np.abs(offered - mass) <= 0.01 * mass).any()) for mass in masses[:100])


def _has_classes(values: np.ndarray) -> bool:
    """Whether a row or column is a few words that repeat, as labels are."""
    distinct = {value for value in values if value}
    words = np.isnan(parse_numbers(as_cells(list(distinct)), Marks())).all()
    return bool(words) and 1 < len(distinct) <= len(values) / 2


class _Clues:
    def __init__(self, table: Table, request: Request, sheet: SampleSheet | None) -> None:
        self.table, self.request, self.sheet = table, request, sheet
        self.left = [table.cells.text(j) for j in range(min(_NAME_COLUMNS, len(table.header)))]

    def from_sheet(self) -> tuple[int, int]:
        if self.sheet is None:
            return 0, 0
        down = max(self.sheet.count_matches(column) for column in self.left)
        return down, self.sheet.count_matches(self.table.header[1:])

    def from_options(self) -> tuple[int, int]:
        named = {fold(name) for _, name in self.request.roles}
        if not named:
            return 0, 0
        across = named.intersection(self.table.headings)
        return len(across), len(named.intersection(map(fold, self.left[0])))

    def from_markers(self) -> tuple[int, int]:
        markers = self.request.markers
        if not markers:
            return 0, 0
        columns = [self.left[0], *(self.left[j] for j in self.text_columns() if j)]
        down = max(_count_markers(markers, column.tolist()) for column in columns)
        return _count_markers(markers, self.table.header), down

    def from_id(self) -> tuple[int, int]:
        return bool(self.request.id and not self.sheet and self.table.has(self.request.id)), 0

    def from_classes(self) -> tuple[int, int]:
        # A row of labels comes first: features have columns of repeating words too.
        turned = self.table.cells.T
        if any(_has_classes(turned.text(row)[1:]) for row in self.table.rows[:3]):
            return 0, 1
        return 0, 0

    def from_corner(self) -> tuple[int, int]:
        corner = self.table.headings[0]
        if _FEATURE_HEADING.fullmatch(corner):
            return 0, 1
        named = any(ID_HEADING.fullmatch(name) for name in self.table.headings[:_NAME_COLUMNS])
        vague = corner in ("id", "name")
        return (named and not vague) or any(map(_has_classes, self.left)), 0

    def text_columns(self) -> list[int]:
        numbers, words = self.table.cells.census(self.table.rows, np.arange(len(self.left)))
        return np.flatnonzero(words > numbers).tolist()


def _samples_are_rows(clues: _Clues, account: Account) -> bool:
    """Settled by the ids, the label or the markers, and never by the shape."""
    table = clues.table
    if clues.request.orientation in ("rows", "columns"):
        return clues.request.orientation == "rows"
    tied = False
    for clue in (clues.from_options, clues.from_markers, clues.from_sheet, clues.from_id):
        for_rows, for_columns = clue()
        if for_rows and for_columns and clue == clues.from_sheet:
            # Samples and features that are both numbered match the sheet either way.
            tied = tied or min(for_rows, for_columns) > max(for_rows, for_columns) / 2
        if for_rows != for_columns and not tied:
            return for_rows > for_columns
        tied = tied or bool(for_rows)
    if tied:
        raise InputError(
            f"{table.name} has the names that were asked for both along its header and down its "
            "side. Say where the samples are with --orientation rows or --orientation columns."
        )
    for clue in (clues.from_classes, clues.from_corner):
        for_rows, for_columns = clue()
        if for_rows or for_columns:
            return bool(for_rows)
    account.warnings.append(
        f"Nothing in {table.name} says which way round it is, so each row was taken for a sample. "
        "If the samples are its columns, give --orientation columns."
    )
    return True


def _id_column(clues: _Clues) -> int | None:
    table, request, sheet = clues.table, clues.request, clues.sheet
    if request.id and (sheet is None or table.has(request.id)):
        return require("--id", request.id, table.header, table.name)
    taken = {fold(name) for name in (request.label or "", *request.covariates, *request.markers)}
    taken = (taken | {fold(name) for name in request.measured}) - {""}
    grouping = {fold(name) for _, name in request.roles}
    free = [j for j, name in enumerate(table.headings) if name not in taken]
    named = [j for j in free if ID_HEADING.fullmatch(table.headings[j])]
    named.sort(key=lambda j: not SAMPLE_HEADING.fullmatch(table.headings[j]))
    left = [j for j in free if j < len(clues.left)]
    if sheet is not None:
        shared = [j for j in free if table.headings[j] in sheet.headings]
        matches = {j: sheet.count_matches(table.cells.text(j)) for j in named + shared + left}
        if any(matches.values()):
            return max(matches, key=matches.__getitem__)

    def distinct(j: int) -> float:
        ids = [value for value in table.cells.text(j) if value]
        return len(set(ids)) / len(ids) if 2 * len(ids) >= len(table.lines) else 0

    words = [j for j in clues.text_columns() if j in left]
    unnamed = [j for j in left[:1] if table.headings[j] in ("", "unnamed: 0") and distinct(j)]
    candidates = named + [j for j in unnamed if j in words] + [j for j in words if j == 0]
    for j in candidates:
        # A column of mostly different names with a few repeats is ids with a mistake in them.
        if distinct(j) == 1 or (table.headings[j] not in grouping and distinct(j) > 0.6):
            return j
        if (
            SAMPLE_HEADING.fullmatch(table.headings[j])
            and not request.group
            and distinct(j) >= 0.25
        ):
            return j
    return next((j for j in unnamed + words if distinct(j) == 1 and len(table.lines) > 2), None)


def _drop_extra_rows(
    table: Table, names: np.ndarray, heading: str, keep: Sequence[str], account: Account
) -> np.ndarray:
    """Which rows are data, and not units, a repeated header, a footnote or a closing total."""
    extra = (names == heading) & bool(heading)
    for row in reversed(table.rows):
        if not _SUMMARY.fullmatch(names[row]) or names[row] in keep:
            break
        extra[row] = True
    everything = np.arange(len(table.header))
    for row in table.rows[(names == "") | (table.rows >= len(names) - 5)]:
        numbers, _ = table.cells.T.census(everything, np.array([row]))
        lone = not numbers[0] and (table.cells.T.text(row) != "").sum() == 1 and " " in names[row]
        extra[row] |= (not numbers[0] and not names[row]) or lone
    if extra.any():
        lines = [f"line {table.lines[row]} {names[row]}".strip() for row in table.rows[extra]]
        account.notes.append(
            f"Skipped rows of {table.name} that are headings, units, remarks or totals: "
            f"{listing(lines)}."
        )
    return ~extra


def _in_rows(clues: _Clues, account: Account) -> Layout:
    table = clues.table
    id_column = _id_column(clues)
    columns = np.arange(len(table.header))
    annotations = {}
    if id_column is None:
        account.notes.append(f"{table.name} has no column of sample ids, so its rows are numbered.")
        rows, samples = table.rows, texts([str(row + 1) for row in table.rows])
    else:
        ids, heading = table.cells.text(id_column), table.header[id_column]
        rows = table.rows[_drop_extra_rows(table, ids, heading, (), account)]
        samples, columns = ids[rows], np.delete(columns, id_column)
        if (samples == "").any():
            raise InputError(
                f"{table.name}, line {table.lines[rows[samples == ''][0]]}, has values and no "
                f"sample id in column {heading!r}. Fill it in, or name another column with --id."
            )
        if heading:
            account.notes.append(f"Sample ids are from the column {heading!r}.")
            if any(fold(name) == fold(heading) for _, name in clues.request.roles):
                annotations[heading] = samples
    names = [table.header[j] for j in columns]
    return Layout(
        table.name,
        table.format,
        IN_ROWS,
        table.cells,
        samples,
        rows,
        names,
        columns,
        annotations,
        marks=table.marks,
    )


def _in_columns(clues: _Clues, account: Account) -> Layout:
    table, request = clues.table, clues.request
    everything = np.arange(len(table.header))
    numbers, words = table.cells.census(table.rows, everything)
    numbers_by_row, _ = table.cells.T.census(everything[1:], table.rows)
    is_text = words - (numbers_by_row == 0).sum() > numbers
    # R and pandas write row numbers under a blank heading, ahead of the names.
    numbered = not table.header[0] and not is_text[0] and is_text[1:2].any()
    name_column = int(numbered)
    if request.markers:
        candidates = [name_column, *(j for j in clues.text_columns() if is_text[j])]
        name_column = max(
            candidates, key=lambda j: _count_markers(request.markers, clues.left[j].tolist())
        )
    features = clues.left[name_column]
    kept = _drop_extra_rows(
        table, features, table.header[name_column], request.markers + request.measured, account
    )
    is_sample = ~is_text & (everything > numbered) & (everything != name_column)
    described = [table.header[j] for j in everything[is_text] if j != name_column]
    account.drop("sample", "text that describes the features", described)
    for j in everything[is_sample & (texts(table.header) == "")]:
        if numbers[j]:
            raise InputError(
                f"{table.name}, column {j + 1}, has values and no sample id above them. Fill it in."
            )
        is_sample[j] = False
    samples = {int(j): table.header[j] for j in everything[is_sample]}
    return samples_in_columns(table, table.format, samples, features, kept)


def read_wide(
    table: Table, request: Request, sheet: SampleSheet | None, account: Account
) -> Layout:
    clues = _Clues(table, request, sheet)
    arrange = _in_rows if _samples_are_rows(clues, account) else _in_columns
    return arrange(clues, account)
