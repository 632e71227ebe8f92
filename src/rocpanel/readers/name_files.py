"""The small files of names: allowed candidates, and a mapping from a model's names to a table's."""

import csv
import warnings
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path

from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import listing, spellings
from rocpanel.readers.files.source import open_lines
from rocpanel.readers.formats.recognition import binary_table
from rocpanel.readers.request import Account, Request

# The first is in no file, and so leaves each line whole. A space never ends a name.
_SEPARATORS = "\x1f\t,;|"
_MOST_TITLES = 4
_NAME_COLUMNS = 4


def read_candidates(
    path: Path, features: Iterable[str], names: Mapping[str, str] | None = None
) -> list[str]:
    """The features that a file lists, by id or by the `names` shown for them, under any titles."""
    ids = {id: [id] for id in features}
    own = set(ids)
    for id, name in (names or {}).items():
        if name not in own:
            ids.setdefault(name, []).append(id)
    columns = [
        [row[j] for row in rows if len(row) > j and row[j] and not row[0].startswith("# ")]
        for rows in _readings(path)
        for j in range(_NAME_COLUMNS)
    ]
    known = spellings({cell for column in columns for cell in column}, ids)
    listed = max(columns, key=lambda column: sum(cell in known for cell in column))
    titles = list(takewhile(lambda cell: cell not in known, listed))
    if titles and len(titles) < len(listed) and len(titles) <= _MOST_TITLES:
        heading = f"{listing(titles)} in {path.name} is no feature, and was taken as a heading."
        if titles not in (["marker"], ["feature"]):  # as in panel.csv and features.csv
            warnings.warn(heading, PanelWarning, stacklevel=2)
        listed = listed[len(titles) :]
    if absent := [cell.partition("\t")[0] for cell in listed if cell not in known]:
        raise InputError(
            f"{path.name} names what is not among the features: {listing(absent)}. "
            "Correct or remove those lines."
        )
    return list(dict.fromkeys(id for cell in listed for id in ids[known[cell]]))


def headings_of(path: Path) -> set[str]:
    """The cells of the first row, under any separator."""
    return {cell for rows in _readings(path) for row in rows[:1] for cell in row}


def names_in(path: Path) -> set[str]:
    """Whatever could be a name in a list: a cell of its first row or its first columns."""
    readings = _readings(path)
    leading = (cell for rows in readings for row in rows for cell in row[:_NAME_COLUMNS])
    return {*leading, *(cell for rows in readings for cell in rows[0])}


def read_mapping(path: Path | None, needed: list[str]) -> dict[str, str]:
    """The table's name for each `needed` name that is listed. Other rows are passed over."""
    if path is None:
        return {}
    readings, mapping = _readings(path), dict[str, str]()
    known = spellings({cells[0] for rows in readings for cells in rows}, needed)
    for cells in max(readings, key=lambda rows: sum(cells[0] in known for cells in rows)):
        if name := known.get(cells[0]):
            if len(cells) < 2 or not cells[1]:
                raise InputError(f"{path.name} has no second name in the row {cells[0]!r}. Add it.")
            if mapping.setdefault(name, cells[1]) != cells[1]:
                raise InputError(
                    f"{path.name} maps {name!r} to both {mapping[name]!r} and {cells[1]!r}. "
                    "Keep one."
                )
    if not mapping:
        raise InputError(
            f"The first column of {path.name} has none of the model's names, {listing(needed)}. "
            "Put those first, then a comma or tab, then each one's name in the table."
        )
    return mapping


def _readings(path: Path) -> list[list[list[str]]]:
    """The rows of a file under each separator. The names that it should have then choose one."""
    if table := binary_table(path, Request(), Account(), is_sheet=True):
        body = [table.cells.T.text(row).tolist() for row in table.rows]
        return [[table.header, *body]]
    with open_lines(path, None, Account()) as numbered:
        lines = [line.rstrip() for _, line in numbered if line.strip(",; \t\n")]
    if not lines:
        raise InputError(f"{path.name} has no names in it.")

    def cells(line: str, separator: str) -> list[str]:
        return [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]

    try:
        return [[cells(line, separator) for line in lines] for separator in _SEPARATORS]
    except csv.Error as error:
        raise InputError(f"{path.name} is not a list of names ({error}).") from None
