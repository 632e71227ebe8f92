"""A grid of numbers and words that takes no more memory than the numbers alone.

A cell that holds a word is a NaN whose spare bits are the word's place in a list. So a file is
read once, before anyone knows which way round it is, and turning it round costs nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rocpanel.readers.limits import check_shape
from rocpanel.readers.numbers import NOT_MEASURED, Marks, parse_numbers, spell

_BLOCK_CELLS = 1 << 17


def _bits(values: np.ndarray) -> np.ndarray:
    return values.view(f"i{values.itemsize}")


def word_capacity(dtype: np.dtype) -> int:
    """The highest code that a NaN can carry, which is also the mask of its spare bits."""
    return (1 << (np.finfo(dtype).nmant - 1)) - 1


@dataclass(frozen=True)
class Cells:
    """Rows by columns. Word 0 is the empty cell, and a word such as `001` has a number too."""

    values: np.ndarray
    words: np.ndarray = field(default_factory=lambda: np.array([""], dtype=object))
    word_numbers: np.ndarray = field(default_factory=lambda: np.array([np.nan]))
    word_is_text: np.ndarray = field(default_factory=lambda: np.array([False]))

    @property
    def T(self) -> "Cells":
        return self.holding(self.values.T)

    def holding(self, values: np.ndarray) -> "Cells":
        """Another arrangement of these cells."""
        return replace(self, values=values)

    @property
    def _turned(self) -> bool:
        return self.values.flags.f_contiguous and not self.values.flags.c_contiguous

    def _codes(self, gaps: np.ndarray) -> np.ndarray:
        if len(self.words) == 1:
            # Another program's NaN may carry anything: R marks its NA this way.
            return np.zeros(len(gaps), dtype=np.intp)
        return _bits(gaps) & word_capacity(gaps.dtype)

    def factorize(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """A column as its distinct texts, and each row's place among them."""
        places, bits = pd.factorize(np.ascontiguousarray(_bits(self.values[:, column])))
        distinct = bits.view(self.values.dtype)
        gap = np.isnan(distinct)
        texts = np.empty(len(distinct), dtype=object)
        texts[gap] = self.words[self._codes(distinct[gap])]
        texts[~gap] = spell(distinct[~gap]).to_pylist()
        merged, texts = pd.factorize(texts)
        return texts, merged[places]

    def text(self, column: int) -> np.ndarray:
        texts, places = self.factorize(column)
        return texts[places]

    def one_text_for_each(
        self, column: int, rows: np.ndarray, leaders: np.ndarray, groups: np.ndarray
    ) -> tuple[np.ndarray, int | None]:
        """A column's text at each group's leading row, and a place in `rows` that differs."""
        bits = _bits(self.values[:, column])
        differing = np.flatnonzero(bits[rows] != bits[leaders][groups])
        texts = self.holding(self.values[leaders, column, None]).text(0)
        return texts, int(differing[0]) if len(differing) else None

    def _blocks(
        self, rows: np.ndarray, columns: np.ndarray
    ) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """Copies of the chosen cells, a cache-sized block at a time in the order of memory."""
        if self._turned:
            for across, down, block in self.T._blocks(columns, rows):
                yield down, across, block.T
            return
        step = max(1, _BLOCK_CELLS // max(1, self.values.shape[1]))
        run = len(columns) > 0 and bool((np.diff(columns) == 1).all())
        for start in range(0, len(rows), step):
            down = slice(start, start + step)
            if run:
                yield down, slice(None), self.values[rows[down], columns[0] : columns[-1] + 1]
            else:
                yield down, slice(None), self.values[rows[down, None], columns]

    def census(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many numbers, and how much text, each column has. `NA` and `<LOD` are neither."""
        numbers = np.full(len(columns), len(rows))
        texts = np.zeros(len(columns), dtype=int)
        is_number = np.isfinite(self.word_numbers)
        for _, across, block in self._blocks(rows, columns):
            gap = np.isnan(block)
            if gap.any():
                width = block.shape[1]
                places = np.flatnonzero(gap) % width
                codes = self._codes(block[gap])
                numbers[across] -= np.bincount(places[~is_number[codes]], minlength=width)
                texts[across] += np.bincount(places[self.word_is_text[codes]], minlength=width)
        return numbers, texts

    def numbers(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chosen cells as a row-major matrix, and how often each word is among them."""
        matrix = np.empty((len(rows), len(columns)), dtype=self.values.dtype)
        uses = np.zeros(len(self.words), dtype=int)
        for down, across, block in self._blocks(rows, columns):
            gap = np.isnan(block)
            if gap.any():
                codes = self._codes(block[gap])
                np.add.at(uses, codes, 1)
                block[gap] = self.word_numbers[codes]
            matrix[down, across] = block
        return matrix, uses

    def locate(self, code: int, rows: np.ndarray, columns: np.ndarray) -> tuple[int, int]:
        """Where among the chosen cells a word is, for a message about it."""
        for down, across, block in self._blocks(rows, columns):
            gap = np.isnan(block)
            found = np.argwhere(gap)[self._codes(block[gap]) == code]
            if len(found):
                return (down.start or 0) + found[0, 0], (across.start or 0) + found[0, 1]
        raise LookupError(code)


class Vocabulary:
    """The words of a file, gathered as its cells are read."""

    def __init__(self) -> None:
        self._codes = {"": 0}
        self._numbers = [np.nan]

    def encode(
        self, cells: pa.Array, marks: Marks, verbatim: np.ndarray, dtype: type = np.float64
    ) -> np.ndarray:
        """Text as values for `Cells`. At the positions `verbatim`, numbers keep their spelling."""
        numbers = parse_numbers(cells, marks)
        values: np.ndarray = numbers.astype(dtype, copy=False)
        is_word = ~np.isfinite(values)
        respelled = pc.not_equal(spell(values[verbatim]), cells.take(verbatim))
        is_word[verbatim] |= np.asarray(respelled)
        places = np.flatnonzero(is_word)
        distinct = pc.utf8_trim_whitespace(cells.take(places)).dictionary_encode()
        which = np.asarray(distinct.indices)
        meanings = np.empty(len(distinct.dictionary))
        meanings[which] = numbers[places]
        codes = np.empty(len(meanings), dtype=_bits(values).dtype)
        for place, word in enumerate(distinct.dictionary.to_pylist()):
            codes[place] = self._codes.setdefault(word, len(self._codes))
            if len(self._numbers) < len(self._codes):
                self._numbers.append(meanings[place])
        _bits(values)[places] = _bits(np.array([np.nan], dtype=dtype)) | codes[which]
        return values

    def cells(self, values: np.ndarray) -> Cells:
        numbers = np.array(self._numbers)
        unknown = np.array([not NOT_MEASURED.fullmatch(word) for word in self._codes])
        words = np.array(list(self._codes), dtype=object)
        return Cells(values, words, numbers, unknown & np.isnan(numbers))


class GrowingGrid:
    """Rows of unknown number in one allocation, which the system can extend without a copy."""

    def __init__(self, source: str, width: int) -> None:
        self._source = source
        self._values = np.empty((0, width))
        self._height = 0

    def append(self, block: np.ndarray) -> None:
        height, width = self._height + len(block), self._values.shape[1]
        check_shape(self._source, height, width)
        if height > len(self._values):
            self._values.resize((max(height, self._height * 9 // 8), width), refcheck=False)
        self._values[self._height : height] = block
        self._height = height

    def finish(self) -> np.ndarray:
        self._values.resize((self._height, self._values.shape[1]), refcheck=False)
        return self._values
