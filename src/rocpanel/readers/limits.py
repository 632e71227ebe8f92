"""Limits on size, checked before the memory is asked for."""

import os

from rocpanel.common.errors import InputError

MAX_ROWS = 100_000_000
MAX_CELLS = 4_000_000_000
MAX_WORKBOOK_CELLS = 100_000_000
MAX_LINE_CHARACTERS = 200_000_000
# Measurements pack about 3 to 1, and sparse counts up to 100 to 1.
MAX_PACKING_RATIO = 250
ALWAYS_UNPACKED_BYTES = 8_000_000
# The cells as read, and the matrix that is cut from them: a number and a mask for each.
_BYTES_PER_CELL = 18


def check_shape(source: str, rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    shape = f"{source} has {rows:,} rows by {columns:,} columns"
    remedy = "Check the file, or keep only the samples and features that you need."
    if max(rows, columns) > MAX_ROWS or rows * columns > max_cells:
        raise InputError(
            f"{shape}, past the limit of {MAX_ROWS:,} of either and {max_cells:,} cells. {remedy}"
        )
    needed = rows * columns * _BYTES_PER_CELL
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise InputError(
            f"{shape}, which takes {needed / 1e9:.0f} GB to read: more than this machine has. "
            f"{remedy}"
        )


def check_packing(source: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed):
        raise InputError(
            f"{source} unpacks to over {MAX_PACKING_RATIO} times its size, which is past the limit "
            "for a packed file. If it is a real table, save it as plain CSV and give that file."
        )
