"""GEO series matrix: `!Sample_` lines, then a table of probes by samples between two markers."""

import re
from dataclasses import replace

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.names import fold
from rocpanel.readers.files.delimited import HeaderOnly, read_delimited
from rocpanel.readers.files.source import Lines, until
from rocpanel.readers.formats.arrangement import Arrangement, samples_in_columns, texts
from rocpanel.readers.formats.identity import identify
from rocpanel.readers.request import Account, Request

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"
_KEYED = re.compile(r"([^:]*[^\W\d][^:]*?)\s*:\s*(.*)")


def recognises(first_line: str) -> bool:
    return first_line.lstrip('"').lower().startswith(("!series_", "!sample_"))


def _sample_lines(lines: Lines, source: str) -> list[tuple[str, list[str]]]:
    text = "".join(line for _, line in until(lines, _BEGIN, source, _BEGIN))
    fields = []
    # A line end inside a cell does not end the field.
    for line in re.split(r'\n(?="?!)', text):
        name, *cells = (" ".join(cell.strip().strip('"').split()) for cell in line.split("\t"))
        if name.lower().startswith("!sample_"):
            fields.append((name[len("!sample_") :].replace("_ch1", ""), cells))
    return fields


def _annotations(fields: list[tuple[str, list[str]]], count: int) -> dict[str, np.ndarray]:
    """GEO packs each sample's characteristics upward, so only their keys say what they are."""
    columns: dict[str, np.ndarray] = {}
    seen: dict[str, int] = {}
    own = {
        fold(keyed[1])
        for name, cells in fields
        if name == "characteristics"
        for keyed in filter(None, map(_KEYED.fullmatch, set(cells)))
    }
    for name, cells in fields:
        # The study's own `status` is not GEO's, which is the day of its release.
        name = f"Sample_{name}" if name in own else name
        seen[name] = seen.get(name, 0) + 1
        is_characteristic = name.startswith("characteristics")
        if not is_characteristic and len(set(cells)) == 1 and name not in ("title", "source_name"):
            continue
        for sample, cell in enumerate(cells[:count]):
            key = f"{name}_{seen[name]}" if is_characteristic or seen[name] > 1 else name
            if is_characteristic and (keyed := _KEYED.fullmatch(cell)):
                key, cell = keyed[1] + name.removeprefix("characteristics"), keyed[2]
            if cell:
                if key not in columns:
                    columns[key] = texts([""] * count)
                earlier = columns[key][sample]
                columns[key][sample] = f"{earlier}; {cell}" if earlier else cell
    return columns


def describe_samples(lines: Lines, source: str) -> dict[str, np.ndarray]:
    """The columns of a sample sheet, for a series whose values are in another file."""
    fields = _sample_lines(lines, source)
    return _annotations(fields, max((len(cells) for _, cells in fields), default=0))


def read(lines: Lines, source: str, request: Request, account: Account) -> Arrangement:
    fields = _sample_lines(lines, source)
    try:
        table = read_delimited(
            until(lines, _END, source, _END),
            source,
            account,
            decimal=".",
            titles=False,
            separator="\t",
        )
    except HeaderOnly:
        raise InputError(
            f"{source} describes its samples but has no values: GEO keeps those of this series, "
            "as of most sequencing studies, in a supplementary file. Download that from the "
            "series' page and give it instead, with this file as --samples."
        ) from None
    samples = dict(enumerate(table.header[1:], 1))
    accessions = dict(fields).get("geo_accession", table.header[1:])
    if [cell for cell in accessions if cell] != table.header[1:]:
        raise InputError(
            f"{source}: the samples in !Sample_geo_accession are not those above the values, in "
            "the same order. Download the file again, and choose samples with --where."
        )
    annotations = _annotations(fields, len(samples))
    annotations.pop("geo_accession", None)
    arranged = samples_in_columns(
        table, "GEO series matrix", samples, *identify(table, [0], [0], request, account)
    )
    return replace(arranged, annotations=annotations)
