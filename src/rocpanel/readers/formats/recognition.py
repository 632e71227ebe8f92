"""Which reader a file goes to, decided by its content and never by its name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from rocpanel.common.errors import InputError
from rocpanel.readers.files.delimited import read_delimited
from rocpanel.readers.files.parquet import read_parquet
from rocpanel.readers.files.source import Lines, container, open_lines
from rocpanel.readers.files.table import Table
from rocpanel.readers.files.workbook import read_workbook
from rocpanel.readers.formats import (
    cls,
    diann,
    featurecounts,
    gct,
    geo,
    h5ad,
    long,
    maxquant,
    olink,
)
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.formats.metaboanalyst import set_label_aside
from rocpanel.readers.formats.wide import read_wide
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.sheet import SampleSheet

_OWN_PREAMBLE = (geo, gct)
_OWN_COLUMNS = (maxquant, diann, featurecounts, olink)


@contextmanager
def _opened(path: Path, request: Request, account: Account) -> Iterator[tuple[str, Lines]]:
    """A text file's first line that is not blank, and its lines from that one on."""
    with open_lines(path, request.encoding, account) as lines:
        first = next((line for line in lines if not line[1].isspace()), (1, ""))
        yield first[1], chain([first], lines)


def _binary_table(
    path: Path, request: Request, names: Sequence[str], account: Account, *, is_sheet: bool
) -> Table | None:
    kind = container(path)
    if kind in ("xlsx", "xls"):
        return read_workbook(path, request, names, account, is_sheet=is_sheet)
    return read_parquet(path, request.decimal) if kind == "parquet" else None


def _read_samples(path: Path, request: Request, account: Account) -> SampleSheet | list[str]:
    """A sample sheet, or the classes of a CLS file."""
    if container(path) == "hdf5":
        raise InputError(f"{path.name} is an HDF5 file. Give --samples a table or a CLS file.")
    names = request.text_columns
    if table := _binary_table(path, request, names, account, is_sheet=True):
        return SampleSheet(table, request)
    with _opened(path, request, account) as (first, lines):
        if cls.recognises(first):
            return cls.read(lines, path.name, request, account)
        table = read_delimited(
            lines, path.name, account, names=names, decimal=request.decimal, all_text=True
        )
    return SampleSheet(table, request)


def _read_values(
    path: Path, request: Request, sheet: SampleSheet | None, account: Account
) -> Arrangement:
    if container(path) == "hdf5":
        return h5ad.read(path, request, account)
    names = request.text_columns
    table = _binary_table(path, request, names, account, is_sheet=False)
    if table is None:
        with _opened(path, request, account) as (first, lines):
            for format in _OWN_PREAMBLE:
                if format.recognises(first):
                    return format.read(lines, path.name, request, account)
            if cls.recognises(first):
                raise InputError(
                    f"{path.name} is a CLS file, which has only classes. Give the table of values, "
                    "and this file as --samples."
                )
            table = read_delimited(lines, path.name, account, names=names, decimal=request.decimal)
    if request.long:
        return long.read(table, request, account)
    for format in _OWN_COLUMNS:
        if format.recognises(table):
            return format.read(table, request, account)
    return set_label_aside(read_wide(table, request, sheet, account), request, account)


def read_arrangement(
    path: Path, request: Request, account: Account
) -> tuple[Arrangement, SampleSheet | None]:
    samples = _read_samples(request.samples, request, account) if request.samples else None
    sheet = samples if isinstance(samples, SampleSheet) else None
    arranged = _read_values(path, request, sheet, account)
    if request.layer and not arranged.format.startswith(("AnnData", "MaxQuant")):
        raise InputError(
            f"{path.name} is {arranged.format}, which has no layers. Leave out --layer."
        )
    if request.samples and isinstance(samples, list):
        arranged = cls.attach(arranged, samples, request.samples.name, request)
    return arranged, sheet
