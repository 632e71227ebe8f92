"""A file's numbers and words in one grid, read before anyone knows which way round it is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.readers.cells.numbers import Marks, read_numbers
from rocpanel.readers.cells.words import (
    DOUBTFUL,
    MISSING,
    NUMBER,
    SPELLED,
    TEXT,
    classify,
    word_values,
)

_TILE_SIDE = 300


@dataclass(frozen=True)
class Cells:
    """Rows by columns.

    The mask `contents` says what each cell holds, by the constants of `words.py`. `values` has its
    number or, for a word, the word's position in `words`. Word 0 is the empty cell.
    """

    values: Floats
    contents: np.ndarray
    words: np.ndarray = field(default_factory=lambda: np.array([""], dtype=object))
    word_values: Floats = field(default_factory=lambda: np.array([np.nan]))
    marks: Marks = field(default_factory=Marks)

    def __getitem__(self, index: Any) -> "Cells":
        return replace(self, values=self.values[index], contents=self.contents[index])

    @property
    def T(self) -> "Cells":
        return replace(self, values=self.values.T, contents=self.contents.T)

    def tiles(self, rows: Ints, columns: Ints) -> Iterator[tuple[slice, slice, "Cells"]]:
        """The chosen cells in pieces that stay in the cache whichever way round the grid is."""
        width = max(_TILE_SIDE, _TILE_SIDE**2 // max(1, len(rows)))
        height = max(_TILE_SIDE, _TILE_SIDE**2 // max(1, len(columns)))
        for top, left in product(range(0, len(rows), height), range(0, len(columns), width)):
            down, across = slice(top, top + height), slice(left, left + width)
            index: tuple[Any, ...] = np.ix_(rows[down], columns[across])
            if all((np.diff(side.ravel()) == 1).all() for side in index):
                index = tuple(slice(side.flat[0], side.flat[-1] + 1) for side in index)
            yield down, across, self[index]

    def text(self, column: int) -> np.ndarray:
        """A column as text. A number that kept no spelling gets its shortest: 1 and not 1.0."""
        values, contents = self.values[:, column], self.contents[:, column]
        is_word = contents >= SPELLED
        texts = self.words[np.where(is_word, values, 0).astype(np.intp)]
        places, distinct = pd.factorize(values[contents == NUMBER], use_na_sentinel=False)
        spelled = pa.array(distinct).cast(pa.string())
        spelled = pc.replace_substring(spelled, ".", self.marks.decimal or ".")
        texts[contents == NUMBER] = spelled.to_numpy(False)[places]
        for mark, content in DOUBTFUL.items():
            chosen = contents == content
            texts[chosen] = [f"{value:.3f}".replace(".", mark) for value in values[chosen].tolist()]
        return texts

    def numbers(self) -> Floats:
        """Each cell's number, or the limit that it states, or NaN."""
        values = self.values.copy()
        words = np.flatnonzero(self.contents >= SPELLED)
        values.put(words, self.word_values[values.take(words).astype(np.intp)])
        self.marks.settle(values, {mark: self.contents == held for mark, held in DOUBTFUL.items()})
        return values

    def census(self, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
        """How many numbers, and how much text, each column has. `NA` and `<LOD` are neither."""
        numbers, texts = np.zeros((2, len(columns)), dtype=int)
        for _, across, tile in self.tiles(rows, columns):
            numbers[across] += (tile.contents <= SPELLED).sum(axis=0, dtype=np.int32)
            texts[across] += (tile.contents == TEXT).sum(axis=0, dtype=np.int32)
        return numbers, texts


class CellReader:
    """Reads the cells of one file a block at a time, and gathers its words and its marks."""

    def __init__(self) -> None:
        self._positions = {"": 0}
        self.proofs = Counter[str]()

    def read(self, cells: pa.Array, verbatim: Flags | bool) -> tuple[Floats, np.ndarray]:
        """The values and contents of some cells. Numbers keep their spelling where `verbatim`."""
        values, doubtful = read_numbers(cells, self.proofs)
        contents = np.zeros(len(cells), dtype=np.int8)
        for mark, chosen in doubtful.items():
            contents += chosen * np.int8(DOUBTFUL[mark])
        places = np.flatnonzero((verbatim | ~np.isfinite(values)) & (contents == NUMBER))
        words = pc.utf8_trim_whitespace(cells.take(places)).dictionary_encode()
        which, known = np.asarray(words.indices), self._positions
        is_number = np.zeros(len(words.dictionary), dtype=bool)
        is_number[which] = ~np.isnan(values[places])
        contents[places] = classify(words.dictionary, is_number)[which]
        positions = [known.setdefault(word, len(known)) for word in words.dictionary.to_pylist()]
        values[places] = np.array(positions, dtype=int)[which]
        return values, contents

    @staticmethod
    def stored(numbers: Floats) -> tuple[Floats, np.ndarray]:
        """The same for numbers that a file holds as numbers, with NaN for an empty cell."""
        empty = np.isnan(numbers)
        return np.where(empty, 0, numbers), empty * np.int8(MISSING)

    def cells(self, values: Floats, contents: np.ndarray, marks: Marks) -> Cells:
        words = np.array(list(self._positions), dtype=object)
        return Cells(values, contents, words, word_values(words, marks), marks)
