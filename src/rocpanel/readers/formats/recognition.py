"""Which reader a file goes to, decided by its content and never by its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from rocpanel.common.errors import InputError
from rocpanel.readers.cells.numbers import as_cells, matches
from rocpanel.readers.files.delimited import read_delimited
from rocpanel.readers.files.parquet import read_parquet, table_of_texts
from rocpanel.readers.files.rds import read_rds
from rocpanel.readers.files.source import Lines, content, open_lines
from rocpanel.readers.files.table import Table
from rocpanel.readers.files.workbook import read_workbook
from rocpanel.readers.formats import (
    adat,
    cls,
    columns,
    gct,
    geo,
    h5ad,
    long,
    mwtab,
    mztab,
    olink,
    tools,
)
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.formats.headings import describes_features
from rocpanel.readers.formats.metaboanalyst import set_label_aside
from rocpanel.readers.formats.wide import read_wide
from rocpanel.readers.names import TALLY_OF_READS
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.sheet import SampleSheet

_OWN_PREAMBLE = (geo, gct, adat, mwtab, mztab)
_STAR_COLUMNS = ["unstranded", "stranded_first", "stranded_second"]


@contextmanager
def _opened(path: Path, request: Request, account: Account) -> Iterator[tuple[str, Lines]]:
    """A text file's first line that is not blank, and its lines from that one on."""
    with open_lines(path, request.encoding, account) as lines:
        first = next((line for line in lines if not line[1].isspace()), (1, ""))
        yield first[1], chain([first], lines)


def binary_table(path: Path, request: Request, account: Account, *, is_sheet: bool) -> Table | None:
    kind = content(path)
    if kind in ("xlsx", "xls"):
        return read_workbook(path, request, request.text_columns, account, is_sheet=is_sheet)
    if kind == "hdf5":
        raise InputError(f"{path.name} is an HDF5 file. Give --samples a table or a CLS file.")
    if kind == "text":
        return None
    return (read_rds if kind == "rds" else read_parquet)(path, request.decimal)


def _read_samples(path: Path, request: Request, account: Account) -> SampleSheet | list[str]:
    """A sample sheet, or the classes of a CLS file."""
    if table := binary_table(path, request, account, is_sheet=True):
        return SampleSheet(table, request)
    with _opened(path, request, account) as (first, lines):
        if cls.recognises(first):
            return cls.read(lines, path.name, request, account)
        if geo.recognises(first):
            table = table_of_texts(path.name, geo.describe_samples(lines, path.name))
        elif mwtab.recognises(first):
            facts = mwtab.describe_samples(lines, path.name)
            ids = list(facts.get("Subject", ()))
            described = {name: [of.get(id, "") for id in ids] for name, of in facts.items()}
            table = table_of_texts(path.name, {"sample": ids} | described)
        else:
            names, decimal = request.text_columns, request.decimal
            table = read_delimited(
                lines, path.name, account, names=names, decimal=decimal, all_text=True
            )
    return SampleSheet(table, request)


def _header_for_counts(table: Table) -> list[str] | None:
    """HTSeq and STAR write no header, so that what stood in its place was their first row."""
    first, *counts = table.header
    if not first or not all(map(str.isdecimal, counts)) or describes_features(table.keys[0]):
        return None
    if not matches(as_cells([first, *table.cells.text(0)]), TALLY_OF_READS).any():
        return None
    if first == "N_unmapped" and len(counts) == len(_STAR_COLUMNS):
        return ["gene_id", *_STAR_COLUMNS]
    if len(counts) == 1:
        return ["gene_id", table.name.partition(".")[0]]
    raise InputError(
        f"{table.name} has counts from HTSeq or STAR, and no header. Add a first line with gene_id "
        "and then the name of each sample."
    )


def _arrange(
    table: Table, request: Request, sheet: SampleSheet | None, account: Account
) -> Arrangement:
    if request.long and (not request.is_joined or table.has(*request.long)):
        return long.read(table, request, account)
    if olink.recognises(table):
        return olink.read(table, request, account)
    if table.headings[:3] == ["file name", "", ""]:
        # NanoString's RCC Collector leaves its first columns without headings.
        table = replace(table, header=["CodeClass", "Name", "Accession", *table.header[3:]])
    if tool := None if request.orientation == "rows" else tools.recognise(table):
        return (long.read_tool if tool.run else columns.read_tool)(table, tool, request, account)
    return set_label_aside(read_wide(table, request, sheet, account), request, account)


def read_values(
    path: Path, request: Request, sheet: SampleSheet | None, account: Account
) -> Arrangement:
    if content(path) == "hdf5":
        return h5ad.read(path, request, account)
    if table := binary_table(path, request, account, is_sheet=False):
        return _arrange(table, request, sheet, account)
    read = partial(read_delimited, source=path.name, account=account, decimal=request.decimal)
    with _opened(path, request, account) as (first, lines):
        for format in _OWN_PREAMBLE:
            if format.recognises(first):
                return format.read(lines, path.name, request, account)
        if cls.recognises(first):
            raise InputError(
                f"{path.name} is a CLS file, which has only classes. Give the table of values, "
                "and this file as --samples."
            )
        table = read(lines, names=request.text_columns)
    if header := _header_for_counts(table):
        with _opened(path, request, account) as (_, lines):
            table = read(chain([(0, "\t".join(header))], lines), titles=False)
    return _arrange(table, request, sheet, account)


def read_arrangement(
    path: Path, request: Request, account: Account
) -> tuple[Arrangement, SampleSheet | None]:
    samples = _read_samples(request.samples, request, account) if request.samples else None
    sheet = samples if isinstance(samples, SampleSheet) else None
    arranged = read_values(path, request, sheet, account)
    if request.layer and not arranged.has_layers:
        raise InputError(
            f"{path.name} is {arranged.format}, which has no layers. Leave out --layer."
        )
    if request.samples and isinstance(samples, list):
        arranged = cls.attach(arranged, samples, request.samples.name, request)
    return arranged, sheet


def read_joined_files(main: Arrangement, request: Request, account: Account) -> list[Arrangement]:
    """The `join` files, in which the samples of the main one show which way round they are."""
    if not request.join:
        return []
    joined = request.for_joined_file()
    sheet = SampleSheet(
        table_of_texts(main.source, {"sample": main.samples}), Request(), modes=True
    )
    return [read_values(path, joined, sheet, account) for path in request.join]
