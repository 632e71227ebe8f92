"""The small files of names: allowed candidates, and a mapping from a model's names to a table's."""

import csv
import warnings
from collections.abc import Iterable
from pathlib import Path

from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import listing, spellings
from rocpanel.readers.files.delimited import find_separator
from rocpanel.readers.files.source import content, open_lines
from rocpanel.readers.request import Account


def read_candidates(path: Path, features: Iterable[str]) -> list[str]:
    """The features named in the first column, which may have a heading."""
    rows = _rows(path)
    known = spellings([text for line, cells in rows for text in (line, cells[0])], features)
    found = [known.get(line) or known.get(cells[0]) for line, cells in rows]
    if any(found) and not found[0]:
        heading = f"{rows[0][0]!r} in {path.name} is no feature, and was taken as a heading."
        warnings.warn(heading, PanelWarning, stacklevel=2)
        rows, found = rows[1:], found[1:]
    if absent := [line for (line, _), name in zip(rows, found, strict=True) if not name]:
        raise InputError(
            f"{path.name} names what is not among the features: {listing(absent)}. "
            "Correct or remove those lines."
        )
    return list(dict.fromkeys(filter(None, found)))


def read_mapping(path: Path | None, needed: list[str]) -> dict[str, str]:
    """The table's name for each `needed` name that is listed. Other rows are passed over."""
    if path is None:
        return {}
    rows, mapping = _rows(path), dict[str, str]()
    known = spellings([cells[0] for _, cells in rows], needed)
    for line, cells in rows:
        if name := known.get(cells[0]):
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


def _rows(path: Path) -> list[tuple[str, list[str]]]:
    """Each line that is not empty, whole and as cells. A space never ends a name."""
    if content(path) != "text":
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
