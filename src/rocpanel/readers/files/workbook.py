"""Excel workbooks as the shared table: which sheet, where its header is, and what a cell says."""

import datetime
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from rocpanel.common.errors import InputError
from rocpanel.common.names import find, fold, listing
from rocpanel.readers.cells.grid import CellReader
from rocpanel.readers.cells.numbers import Marks, as_cells
from rocpanel.readers.files.header import HEAD_ROWS, find_header, rows_to_keep
from rocpanel.readers.files.source import DAMAGE, damaged
from rocpanel.readers.files.table import Table, Verbatim
from rocpanel.readers.limits import MAX_WORKBOOK_CELLS, check_packing, check_shape
from rocpanel.readers.request import Account, Request

_FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,7})(\d{1,12})["'][^>/]*>""")
# A sheet with this many times the numbers of any other is the data, and they are its notes.
_DOMINANCE = 3
# Empty rows and columns may make a sheet this many times larger, or as large as a second's reading.
_MOST_SPREAD = 10
_ALWAYS_READ_CELLS = 2_000_000


@dataclass(frozen=True)
class _Sheet:
    """`merged` has the first and last (row, column) of each range."""

    name: str
    rows: list[list[Any]]
    merged: list[tuple[tuple[int, int], tuple[int, int]]]

    def count_numbers(self) -> int:
        return sum(
            type(cell) in (float, int) or (type(cell) is str and cell[:1].isdigit())
            for row in self.rows
            for cell in row
        )

    def mentions(self, names: Sequence[str]) -> bool:
        """Whether one of these is where a heading could be, along the top or down the side."""
        top = [cell for row in islice(filter(any, self.rows), 20) for cell in row]
        side = [cell for row in self.rows for cell in row[:2]]
        headings = {fold(cell) for cell in {*filter(lambda cell: type(cell) is str, top + side)}}
        return not headings.isdisjoint(map(fold, names))


def _check_extent(path: Path) -> None:
    """A sheet is read as a full rectangle, so one far-off cell could take all the memory."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_packing(path.name, path.stat().st_size, sum(member.file_size for member in members))
        cells = 0
        for member in members:
            rows, columns = set[int](), set[int]()
            with archive.open(member) as stream:
                text = b""
                while block := stream.read(1 << 22):
                    text = text[-200:] + block
                    if "sheet" in member.filename and (found := _FILLED_CELL.findall(text)):
                        rows.update(map(int, {row for _, row in found}))
                        columns.update(map(_column_number, {name for name, _ in found}))
                        _refuse_stray_cells(path.name, rows, columns)
                        check_shape(path.name, max(rows), max(columns), MAX_WORKBOOK_CELLS - cells)
            cells += max(rows, default=0) * max(columns, default=0)


def _refuse_stray_cells(source: str, rows: set[int], columns: set[int]) -> None:
    if max(rows) * max(columns) > max(_ALWAYS_READ_CELLS, _MOST_SPREAD * len(rows) * len(columns)):
        raise InputError(
            f"{source} has a sheet that reaches row {max(rows):,} and column {max(columns):,}, "
            f"though only {len(rows):,} rows and {len(columns):,} columns have anything in them. "
            "Delete the stray cells (Ctrl+End leads to them), or copy the table to a new workbook."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))


def _load(path: Path, wanted: str | None) -> list[_Sheet]:
    try:
        if zipfile.is_zipfile(path):
            _check_extent(path)
        # From the open file, so that the content decides the format and not the name.
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if wanted or sheet.visible == SheetVisibleEnum.Visible
            ]
            if wanted:
                if (place := find(wanted, names, path.name)) is None:
                    raise InputError(
                        f"{path.name} has no sheet {wanted!r}. Give --sheet one of "
                        f"{listing(names, 12)}."
                    )
                names = [names[place]]
            sheets = []
            for name in names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                sheets.append(_Sheet(name, rows, sheet.merged_cell_ranges))
    except (CalamineError, *DAMAGE) as error:
        raise damaged(path, error) from None
    if filled := [sheet for sheet in sheets if any(map(any, sheet.rows))]:
        return filled
    raise InputError(f"{path.name} has nothing in {listing(names)}. Check the file and --sheet.")


def _data_sheet(sheets: list[_Sheet], source: str, names: Sequence[str]) -> _Sheet:
    if len(sheets) == 1:
        return sheets[0]
    sizes = {sheet.name: sheet.count_numbers() for sheet in sheets}
    ranked = sorted(sheets, key=lambda sheet: -sizes[sheet.name])
    named = [sheet for sheet in ranked if sheet.mentions(names) and sizes[sheet.name] > 1]
    dominant = sizes[ranked[0].name] >= _DOMINANCE * sizes[ranked[1].name]
    if len(named) == 1 and (named[0] is ranked[0] or not dominant):
        return named[0]
    if dominant and not named:
        return ranked[0]
    raise InputError(
        f"{source} has several sheets that could hold the study: {listing(sizes, 12)}. Name one "
        "with --sheet. If the labels are on another, give the workbook as --samples too."
    )


def _label_sheet(sheets: list[_Sheet], source: str, request: Request) -> _Sheet:
    others = [sheet for sheet in sheets if fold(sheet.name) != fold(request.sheet or "")] or sheets
    named = [sheet for sheet in others if sheet.mentions(request.text_columns)]
    if len(named) > 1:
        raise InputError(
            f"{source} has several sheets that could describe the samples: "
            f"{listing(sheet.name for sheet in named)}. Save the right one as a file of its own."
        )
    return named[0] if named else min(others, key=_Sheet.count_numbers)


def _text(cell: Any) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0")
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell).strip()


def _fill_merged(sheet: _Sheet, below: int, across: bool) -> None:
    """A label that is merged over several samples belongs to each of them."""
    for (top, left), (bottom, right) in sheet.merged:
        if below <= top < len(sheet.rows) and (left < right) == across and (left or not across):
            for row in sheet.rows[top : bottom + 1]:
                span = len(row[left : right + 1])
                if span and isinstance(value := sheet.rows[top][left], str):
                    row[left : right + 1] = [value] * span


def _as_table(
    sheet: _Sheet,
    source: str,
    names: Sequence[str],
    given: str | None,
    all_text: bool,
    account: Account,
) -> Table:
    _fill_merged(sheet, 0, across=False)
    lines = [
        n for n, row in enumerate(sheet.rows) if row.count("") < len(row) and any(map(_text, row))
    ]
    if len(lines) < 2:
        raise InputError(f"{source} has no rows under a header in {sheet.name!r}. Check --sheet.")
    head = [list(map(_text, sheet.rows[n])) for n in lines[:HEAD_ROWS]]
    start = min(find_header(head, names), len(lines) - 2)
    above = [lines[place] for place in rows_to_keep(head, start, names, source, account)]
    _fill_merged(sheet, min([*above, lines[start] + 1]), across=True)
    left = next(
        j for j in range(len(head[0])) if any(sheet.rows[n][j] != "" for n in lines[start:])
    )
    facts = [row[left:] for row in head[:start]]
    header, lines = head[start][left:], above + lines[start + 1 :]

    # Only what was stored as text is parsed: a stored 1.234 is in no doubt, and proves nothing.
    flat = np.array([sheet.rows[n][left:] for n in lines], dtype=object).ravel()
    is_stored = np.fromiter((type(cell) is float for cell in flat), bool, len(flat))
    reader, verbatim = CellReader(), Verbatim(header, None if all_text else names)
    spelled = verbatim.among(list(map(_text, flat[:: len(header)])))[~is_stored]
    values, contents = reader.stored(np.where(is_stored, flat, np.nan).astype(float))
    typed = as_cells(list(map(_text, flat[~is_stored])))
    values[~is_stored], contents[~is_stored] = reader.read(typed, spelled)
    shape, marks = (len(lines), len(header)), Marks.proved(reader.proofs, given)
    cells = reader.cells(values.reshape(shape), contents.reshape(shape), marks)
    return Table(source, "Excel workbook", header, cells, np.array(lines) + 1, facts)


def read_workbook(
    path: Path, request: Request, names: Sequence[str], account: Account, *, is_sheet: bool
) -> Table:
    """The values, or with `is_sheet` the sample sheet, from whichever sheet holds them."""
    sheets = _load(path, None if is_sheet else request.sheet)
    if is_sheet:
        sheet = _label_sheet(sheets, path.name, request)
    else:
        wanted = [request.outcome_column] if request.outcome_column and not request.samples else []
        sheet = _data_sheet(sheets, path.name, [*wanted, *request.markers, *request.long])
    if others := [other.name for other in sheets if other is not sheet]:
        account.notes.append(
            f"Read the sheet {sheet.name!r} of {path.name}, not {listing(others)}."
        )
    return _as_table(sheet, path.name, names, request.decimal, is_sheet, account)
