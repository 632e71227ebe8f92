"""The matrix of values and its mask of limits, with every cell that was no number counted."""

import re

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import shorten
from rocpanel.readers.cells.grid import Cells
from rocpanel.readers.cells.numbers import as_cells, matches
from rocpanel.readers.cells.words import ABOVE, BELOW, MISSING, NUMBER, SPELLED, TEXT
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.request import Account

_WORDS_SHOWN = 8
_MEANINGS = {
    MISSING: "Read as missing",
    BELOW: "Read as below the limit of detection",
    ABOVE: "Read as above the assay's range",
}


def not_a_number(source: str, place: str, word: str) -> InputError:
    if re.fullmatch(r"[-+]?\d+[.,]\d{3}", word):
        problem = (
            f"the mark in {word!r} may be for decimals or for thousands, and no other cell settles "
            "it. Give --decimal '.' or --decimal ','."
        )
    elif re.fullmatch(r"(?i)[-+]?(inf(inity)?|[\d.]+e\+?\d+)", word):
        problem = (
            "the value is infinite, as the log of 0 is. Empty the cell, or give the values before "
            "the log."
        )
    else:
        problem = (
            f"{shorten(word)!r} is not a plain number. Correct or empty the cell, or leave the "
            "column out with --exclude."
        )
    return InputError(f"{source}, {place}: {problem}")


def _tally(cells: Cells, uses: Ints, chosen: Flags) -> str:
    order = sorted(np.flatnonzero(chosen), key=lambda word: -uses[word])
    shown = [f"{shorten(cells.words[word])!r} ({uses[word]:,})" for word in order[:_WORDS_SHOWN]]
    return ", ".join(shown + ["others"] * (len(order) > _WORDS_SHOWN))


def extract_values(
    arranged: Arrangement, samples: Ints, positions: Ints, account: Account
) -> tuple[Floats, np.ndarray | None]:
    """The `samples`' values of the features at `positions`, and their censoring."""
    cells, rows, columns = arranged.cells, arranged.rows[samples], arranged.columns[positions]
    matrix = np.empty((len(rows), len(columns)), dtype=cells.values.dtype)
    censoring = np.zeros(matrix.shape, dtype=np.int8)
    uses, meanings = np.zeros(len(cells.words), dtype=int), np.zeros(len(cells.words), dtype=int)
    first_text = None

    def first(found: Flags) -> tuple[str, str]:
        """The place and the text of the first of some cells of the tile."""
        row, column = np.argwhere(found)[0]
        sample, feature = arranged.samples[samples][down][row], positions[across][column]
        return f"sample {sample!r}, feature {arranged.names[feature]!r}", tile.text(column)[row]

    for down, across, tile in cells.tiles(rows, columns):
        matrix[down, across] = values = tile.numbers()
        if np.isfinite(values).all() and tile.contents.max() <= SPELLED:
            continue
        contents = np.ascontiguousarray(tile.contents)
        places = np.flatnonzero(contents > SPELLED)
        words = tile.values.take(places).astype(np.intp)
        np.add.at(uses, words, 1)
        meanings[words] = contents.take(places)
        censoring[down, across] = (contents == ABOVE).view(np.int8) - (contents == BELOW)

        # An infinity, a mark that stayed in doubt and text with a digit in it are all mistakes.
        wrong = np.isinf(values) | (np.isnan(values) & (contents > NUMBER) & (contents <= SPELLED))
        if (is_text := contents == TEXT).any():
            wrong[is_text] = matches(
                as_cells(cells.words[words[meanings[words] == TEXT]]), r"\p{Nd}"
            )
            first_text = first_text or first(is_text)[0]
        if wrong.any():
            raise not_a_number(arranged.source, *first(wrong))

    uses[0] = 0
    for content, meaning in _MEANINGS.items():
        if tally := _tally(cells, uses, (uses > 0) & (meanings == content)):
            account.notes.append(f"{meaning}: {tally}.")
    if first_text:
        account.warnings.append(
            f"{arranged.source} has text among its numbers, which was read as missing: "
            f"{_tally(cells, uses, meanings == TEXT)}. See {first_text}."
        )
    if arranged.preprocessing.get("zero_is_missing"):
        zeros = matrix == 0
        matrix[zeros], censoring[zeros] = np.nan, -1
    return matrix, censoring if censoring.any() else None
