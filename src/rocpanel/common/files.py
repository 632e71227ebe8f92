"""Writing files so that a reader sees the old one or the new one, and text stays text."""

import errno
import uuid
from pathlib import Path

import pandas as pd

from rocpanel.common.errors import InputError

# What makes a spreadsheet take a cell for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
FREE_SPACE = "Free some space, and run the same command again: finished work is kept."


def write_atomically(path: str | Path, content: str | bytes) -> None:
    """Write beside `path`, then rename over it. A link is followed; a pipe or device is kept."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise cannot_write(target, error, "Choose another path.") from None


def cannot_write(path: Path, error: OSError, remedy: str) -> InputError:
    """On a full disk the remedy is never another place, which would leave finished work behind."""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return InputError(f"Cannot write {path}: {error.strerror}. {FREE_SPACE if full else remedy}")


def _replace(target: Path, data: bytes) -> None:
    scratch = target.parent / f".{uuid.uuid4().hex}.partial"
    try:
        scratch.write_bytes(data)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Write the columns of `table`, with a ' before any text that a spreadsheet would run."""
    safe = table.copy(deep=False)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    header = [_as_text(str(name)) for name in table.columns]
    # With any other line ending a carriage return in a cell goes unquoted, and starts a new row.
    write_atomically(path, safe.to_csv(index=False, header=header, lineterminator="\r\n"))


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
