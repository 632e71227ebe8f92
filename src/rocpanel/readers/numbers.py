"""Text to numbers, a million cells at a time, in the spellings that people use."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rocpanel.common.errors import InputError

_EXPONENT = r"([eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?(\d+\.?\d*|\.\d+){_EXPONENT}$"
_INFINITE = r"(?i)^[-+]?inf(inity)?$"
_SPACED = r"^[-+]?\d{1,3}([ '\x{a0}\x{2009}\x{202f}\x{2019}]\d{3})+([.,]\d+)?$"
_SWAP_MARKS = bytes.maketrans(b".,", b",.")

_LIMIT = r"(l?lo[dq]|dl|ql|detection( limit)?|range|min|oor)"
NO_VALUE = re.compile(
    r"|na|n/a|n\.a\.?|-?nan|<na>|null|missing|[-.?\u2013\u2014]+|#(n/a|num!|value!|div/0!|ref!|name\?|null!)",
    re.IGNORECASE,
)
ABOVE_RANGE = re.compile(
    rf"[>\u2265]=? ?([\d.,]+|u?lo[dq]|max)|oor ?>|above {_LIMIT}|alq", re.IGNORECASE
)
NOT_MEASURED = re.compile(
    rf"{NO_VALUE.pattern}|{ABOVE_RANGE.pattern}|[<\u2264]=? ?([\d.,]+|{_LIMIT})|(below )?{_LIMIT}"
    r"|oor ?<|n[./]?[dfq]\.?|b(dl|lq|ql|lo[dq])|none|filtered|undetermined|not (detected|found)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Marks:
    """A file's decimal mark, and whether the other mark is known to group thousands."""

    decimal: str = "."
    grouped: bool = False


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def _either_way(mark: str) -> str:
    """Numbers like 1,234, which are a thousand times larger in another country."""
    return rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _decimals(cells: pa.Array, mark: str) -> np.ndarray:
    """Cells in which `mark` can only be the decimal mark."""
    return _matches(cells, rf"^[-+]?\d*[{mark}]\d+{_EXPONENT}$") & ~_matches(
        cells, _either_way(mark)
    )


def _thousands(mark: str, other: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}(([{other}]\d{{3}})+[{mark}]\d+|([{other}]\d{{3}}){{2,}})$"


def find_marks(cells: pa.Array, given: str | None, separator: str, source: str) -> Marks:
    """The marks that the first cells of a file prove, by majority."""
    if given:
        return Marks(given, grouped=True)
    cells = pc.utf8_trim_whitespace(cells[:20_000])
    points, commas = (
        int((_decimals(cells, mark) | _matches(cells, _thousands(mark, other))).sum())
        for mark, other in (".,", ",.")
    )
    # 1.234 beside 987 may be counts with thousands points, but not between commas.
    if (
        not points
        and not commas
        and (separator == ";" or (separator in ("\t", "|") and _matches(cells, r"^\d{3}$").any()))
    ):
        doubtful = cells.filter(_matches(cells, _either_way(".,")))
        if len(doubtful):
            raise InputError(
                f"{source}: the mark in {doubtful[0].as_py()!r} may be for decimals or for "
                "thousands, and no other cell settles it. Give --decimal '.' or --decimal ','."
            )
    return Marks("," if commas > points else ".", grouped=bool(points) != bool(commas))


def _buffers(cells: pa.Array) -> tuple[np.ndarray, pa.Buffer]:
    _, offsets, data = cells.buffers()
    return np.frombuffer(offsets, np.int64)[: len(cells) + 1], data


def _cast(cells: pa.Array, chosen: np.ndarray) -> np.ndarray:
    """The chosen cells as numbers, and NaN for the others."""
    _, offsets, data = cells.buffers()
    valid = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    masked = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, data])
    numbers = masked.cast(pa.float64()).buffers()[1]
    return np.where(chosen, np.frombuffer(numbers, np.float64)[: len(cells)], np.nan)


def _parse_unusual(cells: pa.Array, grouped: bool) -> np.ndarray:
    """Padded and grouped numbers, typeset minus signs, and a stray decimal comma."""
    if not _matches(cells, r"(?i)^\W*(\d|inf)").any():
        return np.full(len(cells), np.nan)
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
    spaced = _matches(cells, _SPACED)
    cells = pc.if_else(spaced, pc.replace_substring_regex(cells, r"[^-+\d.,]", ""), cells)
    thousands = _matches(cells, _thousands(".", ",")) | grouped & _matches(cells, _either_way(","))
    cells = pc.if_else(thousands, pc.replace_substring(cells, ",", ""), cells)
    cells = pc.if_else(_decimals(cells, ","), pc.replace_substring(cells, ",", "."), cells)
    return _cast(cells, _matches(cells, _PLAIN) | _matches(cells, _INFINITE))


def parse_numbers(cells: pa.Array, marks: Marks) -> np.ndarray:
    """Each cell's number, or NaN. `cells` is a whole large_string array with no nulls."""
    offsets, data = _buffers(cells)
    if marks.decimal == ",":
        data = pa.py_buffer(data.to_pybytes().translate(_SWAP_MARKS))
        cells = pa.Array.from_buffers(cells.type, len(cells), [*cells.buffers()[:2], data])
    filled = offsets[1:] > offsets[:-1]

    # One cast reads every cell that has only the characters of a number. A pattern is four
    # times slower, so it is kept for blocks in which such a cell is not one, as a date is not.
    characters = np.frombuffer(data, np.uint8)[: offsets[-1]]
    odd = np.flatnonzero(characters - np.uint8(ord("-")) > ord("9") - ord("-"))
    odd = odd[~np.isin(characters[odd], list(b"eE+"), kind="table")]
    plain = filled.copy()
    plain[np.searchsorted(offsets, odd, side="right") - 1] = False
    try:
        values = _cast(cells, plain)
    except pa.ArrowInvalid:
        plain = _matches(cells, _PLAIN)
        values = _cast(cells, plain)

    others = np.flatnonzero(filled & ~plain)
    if len(others):
        distinct = cells.take(others).dictionary_encode()
        values[others] = _parse_unusual(distinct.dictionary, marks.grouped)[distinct.indices]
    return values


def spell(numbers: np.ndarray) -> pa.Array:
    """Numbers in their shortest exact spelling: 1 and not 1.0."""
    return pa.array(numbers).cast(pa.large_string())


def as_cells(texts: list[str]) -> pa.Array:
    return pa.array(texts, pa.large_string())
