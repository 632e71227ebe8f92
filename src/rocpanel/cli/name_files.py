"""The small files of names: allowed candidates, and a mapping from a model's names to a table's."""

import csv
from collections.abc import Iterable
from pathlib import Path

from rocpanel.cli import terminal
from rocpanel.common.errors import InputError
from rocpanel.common.names import fold, listing
from rocpanel.readers.files.delimited import find_separator
from rocpanel.readers.files.source import container, open_lines
from rocpanel.readers.request import Account


def read_candidates(path: Path, features: Iterable[str]) -> list[str]:
    """The features named in the first column, which may have a heading."""
    spellings = _Spellings(features)
    rows = _rows(path)
    found = [spellings.find(line) or spellings.find(cells[0]) for line, cells in rows]
    if any(found) and not found[0]:
        terminal.warn(f"{rows[0][0]!r} in {path.name} is no feature, and was taken as a heading.")
        rows, found = rows[1:], found[1:]
    if absent := [line for (line, _), name in zip(rows, found, strict=True) if not name]:
        raise InputError(
            f"{path.name} names what is not among the features: {listing(absent)}. "
            "Correct or remove those lines."
        )
    return list(dict.fromkeys(filter(None, found)))


def read_mapping(path: Path, needed: list[str]) -> dict[str, str]:
    """The table's name for each `needed` name that is listed. Other rows are passed over."""
    spellings, mapping = _Spellings(needed), dict[str, str]()
    for line, cells in _rows(path):
        if name := spellings.find(cells[0]):
            if len(cells) < 2 or not cells[1]:
                raise InputError(f"{path.name} has no second name in the row {line!r}. Add it.")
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


def respellings(needed: list[str], columns: Iterable[str]) -> dict[str, str]:
    """The columns that differ from a `needed` name only in letter case or spacing."""
    present = set(columns)
    absent = [name for name in needed if name not in present]
    spare = _Spellings(present.difference(needed) if absent else ())
    return {name: column for name in absent if (column := spare.find(name))}


class _Spellings:
    """Names as spelled, or in any letter case where that leaves no choice."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._folded: dict[str, str | None] = {}
        for name in self._exact:
            self._folded[fold(name)] = None if fold(name) in self._folded else name

    def find(self, text: str) -> str | None:
        return text if text in self._exact else self._folded.get(fold(text))


def _rows(path: Path) -> list[tuple[str, list[str]]]:
    """Each line that is not empty, whole and as cells. A space never ends a name."""
    if container(path) in ("xlsx", "xls", "parquet", "hdf5"):
        raise InputError(f"{path.name} must be plain text. Save it as CSV.")
    with open_lines(path, None, Account()) as numbered:
        lines = [line.rstrip() for _, line in numbered if line.strip(",; \t\n")]
    if not lines:
        raise InputError(f"{path.name} has no names in it.")
    separator = find_separator(lines).replace(" ", "\t")
    try:
        rows = [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines
        ]
    except csv.Error as error:
        raise InputError(f"{path.name} is not a list of names ({error}).") from None
    return [(line, [cell.strip() for cell in row]) for line, row in zip(lines, rows, strict=True)]
