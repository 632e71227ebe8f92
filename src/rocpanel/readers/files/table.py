"""A header and the cells under it: what text files, workbooks and Parquet all come down to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Flags
from rocpanel.common.names import find, fold
from rocpanel.readers.cells.grid import Cells
from rocpanel.readers.names import ID_HEADING, heading_key


@dataclass(frozen=True)
class Table:
    """`lines` is each row's number in the file, and `above` the rows before the header."""

    name: str
    format: str
    header: list[str]
    cells: Cells
    lines: np.ndarray
    above: Sequence[Sequence[str]] = ()

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.lines))

    @property
    def columns(self) -> np.ndarray:
        return np.arange(len(self.header))

    @cached_property
    def headings(self) -> list[str]:
        """The header in the form in which names are compared."""
        return [fold(name) for name in self.header]

    @cached_property
    def keys(self) -> list[str]:
        return [heading_key(name) for name in self.header]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key: place for place, key in reversed(list(enumerate(self.keys)))}

    def keyed(self, keys: Iterable[str]) -> list[int]:
        """The positions of those of these headings that the table has, in the order asked."""
        return [self._places[key] for key in keys if key in self._places]

    def has(self, *names: str) -> bool:
        return all(fold(name) in self.headings for name in names)

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        present = next((name for name in names if self.has(name)), None)
        return None if present is None else find(present, self.header, self.name)

    def text(self, *names: str) -> np.ndarray:
        """The first of these columns that the table has; blanks if it has none."""
        column = self.find(*names)
        if column is None:
            return np.full(len(self.lines), "", dtype=object)
        return self.cells.text(column)


class Verbatim:
    """The cells that may be ids or labels, where `001` and `1.10` must keep their spelling."""

    def __init__(self, header: Sequence[str], names: Sequence[str] | None) -> None:
        """With `names` None, as for a sample sheet, that is every cell."""
        self.names = {fold(name) for name in names or ()}
        self.columns = np.array(
            [
                names is None
                or place < 2
                or fold(name) in self.names
                or bool(ID_HEADING.match(name))
                for place, name in enumerate(header)
            ]
        )

    def among(self, row_names: Sequence[str]) -> Flags:
        """Which cells those are in a block of rows that is laid out flat."""
        named = {name for name in set(row_names) if fold(name) in self.names}
        return (
            np.array([name in named for name in row_names], dtype=bool)[:, None] | self.columns
        ).ravel()
