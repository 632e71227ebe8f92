"""Text to numbers, a million cells at a time, in the spellings that people use.

`1.234` and `1,234` are a thousand times larger in another country. They are read as decimals and
marked as doubtful, and the rest of the file, wherever in it the proof is, then settles them.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rocpanel.common.arrays import Flags, Floats

_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"
_SPACED = r"^[-+]?\d{1,3}([ '\x{a0}\x{2009}\x{202f}\x{2019}]\d{3})+([.,]\d+)?$"
_UNTIDY = r"(?i)^[^\pL<>\x{2264}\x{2265}]*(\d(e[-+\x{2212}]?\d+)?|inf(inity)?)[\s\pZ]*$"
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Marks:
    """A file's decimal mark, or "" if it leaves that open, and whether the other groups digits."""

    decimal: str = "."
    grouped: bool = False

    @classmethod
    def proved(cls, proofs: Counter[str], given: str | None, otherwise: str = ".") -> "Marks":
        """The marks by the majority of the cells that can be read in only one way."""
        if given:
            return cls(given, grouped=True)
        points, commas = proofs["."], proofs[","]
        if not points and not commas:
            return cls(otherwise)
        return cls("," if commas > points else ".", grouped=not points or not commas)

    def settle(self, values: Floats, doubtful: dict[str, Flags]) -> None:
        """Correct the doubtful values in place. Those that stay in doubt become NaN."""
        for mark, chosen in doubtful.items():
            if mark != self.decimal:
                values[chosen] = np.rint(values[chosen] * 1000) if self.grouped else np.nan


def as_cells(texts: Iterable[str]) -> pa.Array:
    return texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())


def matches(cells: pa.Array, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def _tidy(cells: pa.Array) -> pa.Array:
    """Numbers without padding, typeset minus signs and the marks that can only group digits."""
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
    spaced = matches(cells, _SPACED)
    cells = pc.if_else(spaced, pc.replace_substring_regex(cells, r"[^-+\d.,]", ""), cells)
    for mark, other in _OTHER_MARK.items():
        start = rf"^[-+]?[1-9]\d{{0,2}}([{other}]\d{{3}})"
        grouped = matches(cells, rf"{start}+[{mark}]\d+$|{start}{{2,}}$")
        # 1,234,567 becomes 1234567.0, which still shows what the decimal mark is.
        bare = pc.replace_substring(cells, other, "")
        bare = pc.replace_substring_regex(bare, r"^([-+]?\d+)$", rf"\1{mark}0")
        cells = pc.if_else(grouped, bare, cells)
    return cells


def _cast(cells: pa.Array, chosen: Flags) -> Floats:
    return pc.if_else(chosen, cells, None).cast(pa.float64()).to_numpy(False, writable=True)


def _read_plain(cells: pa.Array, quickly: bool) -> tuple[Floats, dict[str, np.ndarray]]:
    """The numbers that need no tidying, and where in each cell the marks are, or -1."""
    text = cells.buffers()[2].to_pybytes()
    used = [mark for mark in _OTHER_MARK if mark.encode() in text]
    places = {mark: np.asarray(pc.find_substring(cells, mark)) for mark in used}
    if "," in places:
        cells = pc.replace_substring(cells, ",", ".")
    # The pattern is six times slower, so it is kept for a block in which a cell has only the
    # characters of a number and is none, as a date is not.
    if quickly:
        rest = pc.binary_length(pc.ascii_ltrim(cells, "0123456789.eE+-"))
        chosen = (np.asarray(rest) == 0) & (np.asarray(pc.binary_length(cells)) > 0)
        with suppress(pa.ArrowInvalid):
            return _cast(cells, chosen), places
    return _cast(cells, matches(cells, _PLAIN)), places


def read_numbers(cells: pa.Array, proofs: Counter[str]) -> tuple[Floats, dict[str, Flags]]:
    """Each cell's number or NaN, and which are doubtful for each mark. `proofs` counts the rest."""
    values, places = _read_plain(cells, quickly=True)
    unread = np.isnan(values)
    distinct = cells.filter(unread).dictionary_encode()
    if matches(distinct.dictionary, _UNTIDY).any():
        cells = pc.replace_with_mask(
            cells, unread, _tidy(distinct.dictionary).take(distinct.indices)
        )
        values, places = _read_plain(cells, quickly=False)
    doubtful, lengths = {}, np.asarray(pc.binary_length(cells))
    # Whole numbers in the hundreds make it likelier that 1.234 beside them is one too.
    proofs["hundreds"] += int(np.count_nonzero((lengths == 3) & (values >= 100)))
    size = np.abs(values)
    for mark, place in places.items():
        marked, digits = (place >= 0) & (size >= 0), place - (values < 0)
        # Nobody groups digits after a leading zero.
        grouping = (digits == 1) & (size >= 1) | (digits == 2) & (size >= 10)
        grouping |= (digits == 3) & (size >= 100)
        doubtful[mark] = grouping & (size < 1000) & (lengths - place == len(".000"))
        proofs[mark] += int(np.count_nonzero(marked & ~doubtful[mark]))
    return values, doubtful


def parse_numbers(texts: Iterable[str], marks: Marks) -> Floats:
    """Each text's number in a file with these marks, or NaN."""
    values, doubtful = read_numbers(as_cells(texts), Counter())
    marks.settle(values, doubtful)
    return values
