"""The rows of a general table that are not data."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rocpanel.common.names import listing
from rocpanel.readers.files.header import is_remark
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.headings import MASSES, TIMES
from rocpanel.readers.names import heading_key
from rocpanel.readers.request import Account

_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average|median", re.IGNORECASE)
_FIRST_ROWS = 10


def _sums_up(table: Table, row: int, names: np.ndarray) -> bool:
    """Whether a row is worked out from those above it: a feature may be called Total too."""
    rows = [above for above in table.rows[:row] if not _SUMMARY.fullmatch(names[above])]
    values = pd.DataFrame(table.cells[[*rows, row], :20].numbers())
    above, last = values[:-1], values.iloc[-1]
    return any(
        2 * np.isclose(last, summary, rtol=0.02).sum() >= last.count()
        for summary in (above.sum(), above.mean(), above.median())
    )


def data_rows(
    table: Table, names: np.ndarray, heading: str, features: Sequence[str] | None, account: Account
) -> np.ndarray:
    """Which rows are data, and not units, a repeated header, a footnote or a closing total.

    `features` is None where the rows are samples, and otherwise those that are known to be real.
    """
    keep = features or ()
    extra = (names == heading) & bool(heading)
    if features is None:
        # Turned round, a table of peaks has its m/z and retention time as its first rows.
        extra[:_FIRST_ROWS] |= [heading_key(name) in MASSES + TIMES for name in names[:_FIRST_ROWS]]
    footnotes = [
        row for row in table.rows[-10:] if is_remark(names[row]) and names[row] not in keep
    ]
    doubtful = np.union1d(table.rows[names == ""], footnotes).astype(int)
    numbers, words = table.cells.T.census(table.columns, doubtful)
    extra[doubtful] |= (numbers == 0) & ((names[doubtful] == "") | (words == 1))
    for row in table.rows[~extra][::-1]:
        if not _SUMMARY.fullmatch(names[row]) or names[row] in keep:
            break
        extra[row] = features is None or _sums_up(table, row, names)
    if extra.any():
        lines = [f"line {table.lines[row]} {names[row]}".strip() for row in table.rows[extra]]
        account.notes.append(
            f"Skipped rows of {table.name} that are headings, units, remarks or totals: "
            f"{listing(lines)}."
        )
    return ~extra
