"""Which of a file's first rows is its header, under any titles and comments."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from rocpanel.common.names import counted, fold, listing
from rocpanel.readers.names import ID_HEADING, SAMPLE_HEADING
from rocpanel.readers.request import Account

HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
# The first cell of a header that has rows of facts, and not titles, above it.
_UNDER_FACTS = ("alignment id", "olinkid")


def is_remark(text: str) -> bool:
    """Whether a cell on its own is a footnote or a Markdown fence, and no remnant of a row."""
    return text.startswith(("#", "*", "```")) or ": " in text or len(text.split()) > 2


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def _has_numbers(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row)


def usual_length(rows: Sequence[Sequence[str]]) -> int:
    """The commonest length of the later rows, which are data and not titles."""
    lengths = Counter(len(row) for row in rows[len(rows) // 2 :] if len(row) > 1)
    return max(lengths, key=lambda length: (lengths[length], length), default=len(rows[0]))


def _is_title(
    row: Sequence[str], below: Sequence[str], rest: Sequence[Sequence[str]], width: int
) -> bool:
    """Whether a row that could be the header gives way to the one below it."""
    if row[0].startswith("#") and (below[0].startswith("#") or len(_filled(row)) != width):
        return True
    # A title or a row of merged headings has fewer names than the row of names under it.
    names = _filled(below[1:])
    if len(set(names)) == len(names) and not _has_numbers(below) and len(row) >= len(below):
        is_classes = 2 * len(set(_filled(row[1:]))) <= len(names)
        is_ids = SAMPLE_HEADING.fullmatch(below[0]) and not ID_HEADING.fullmatch(row[0])
        if (is_classes or is_ids) and any(map(_has_numbers, rest)):
            return True
    return (
        len(_filled(row[1:])) != len(names)
        and (len(_filled(row)) < len(_filled(below)) or len(row) > len(below))
        and len(set(names)) == len(names)
        and not _has_numbers(below)
        and (any(map(_has_numbers, rest)) or len(row) != len(below) - 1)
    )


def find_header(rows: Sequence[Sequence[str]], names: Sequence[str]) -> int:
    """Which of a file's first non-empty rows is the header, below any titles and comments."""
    width = max(len(_filled(row[: usual_length(rows)])) for row in rows[len(rows) // 2 :])
    wide = [place for place, row in enumerate(rows) if 2 * len(_filled(row)) >= max(width, 2)]
    # The corner above the row names may be empty.
    corner = len(rows[0]) == width == 2 and not rows[0][0]
    wide = [p for p in wide if len(_filled(rows[p])) > 1 or (p == 0 and corner)] or wide or [0]
    for place, row in enumerate(rows[:20]):
        if fold(row[0]) in _UNDER_FACTS or (
            fold(row[0]) == "file name" and row[-1].endswith(".RCC")
        ):
            return place
    # cBioPortal has a full row of titles, one of types and more, each behind a #.
    commented = next((place for place, row in enumerate(rows) if not row[0].startswith("#")), 0)
    if commented and ID_HEADING.fullmatch(rows[commented][0]) and commented in wide:
        return commented
    keys = {fold(name) for name in names}

    def is_named(place: int) -> bool:
        return place < len(rows) and not keys.isdisjoint(map(fold, rows[place][1:50]))

    under_names = False
    for place in wide[:20]:
        row = rows[place]
        if is_named(place):
            # Under a full row of names, a row with values is the label's own row.
            if under_names and (_has_numbers(row) or len(set(row)) < len(row)):
                break
            # A heading that is merged over two rows is in both, and the names are in the lower.
            return place + (is_named(place + 1) and row[0] == rows[place + 1][0])
        under_names |= width > 3 and len({*row[1:]} - {""}) == width - 1
    for place, following in pairwise(wide):
        if not _is_title(rows[place], rows[following], rows[following + 1 :], width):
            return place
    return wide[-1]


def rows_to_keep(
    rows: Sequence[Sequence[str]], header: int, names: Sequence[str], source: str, account: Account
) -> list[int]:
    """Those of the rows above the header that were asked for, as a row of labels may be."""
    if fold(rows[header][0]) in _UNDER_FACTS:
        return []
    above, keys = rows[:header], {fold(name) for name in names}
    kept = [place for place, row in enumerate(above) if fold(row[0]) in keys]
    titles = [" ".join(_filled(row)) for place, row in enumerate(above) if place not in kept]
    if titles:
        account.notes.append(
            f"Skipped {counted(len(titles), 'row')} above the header of {source}: "
            f"{listing(titles, 2)}."
        )
    return kept
