"""mzTab-M: metadata that name the assays, a table of small molecules, and one of their ions."""

import re
from collections import defaultdict
from dataclasses import replace

from rocpanel.common.errors import InputError
from rocpanel.readers.files.delimited import read_delimited
from rocpanel.readers.files.source import Lines, cut_off
from rocpanel.readers.formats.arrangement import Arrangement, texts
from rocpanel.readers.formats.columns import read_tool
from rocpanel.readers.formats.tools import Tool
from rocpanel.readers.request import Account, Request

_MZTAB = Tool(
    "mzTab-M",
    ids="databaseidentifier chemicalname",
    layers={"abundance_assay": (r"abundance_(assay\[\d+\])",)},
)
_POSITION = ("exp_mass_to_charge", "retention_time_in_seconds")


def recognises(first_line: str) -> bool:
    return first_line.startswith(("MTD\t", "COM\t"))


def read(lines: Lines, source: str, request: Request, account: Account) -> Arrangement:
    sections: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for number, line in lines:
        prefix, *cells = (cell.strip() for cell in line.rstrip().split("\t"))
        sections[prefix][number] = cells
    metadata = {row[0]: row[1] for row in sections["MTD"].values() if len(row) > 1}
    if not metadata.get("mzTab-version", "").endswith("-M"):
        raise InputError(
            f"{source} is mzTab 1, which is not read. Give mzTab-M, or the program's own table."
        )
    if not sections["SMH"] or not sections["SML"]:
        raise cut_off(source, "its small molecules")

    # A molecule that was not identified is known by the m/z and retention time of its first ion.
    ion_header = next(iter(sections["SFH"].values()), [])
    ions = {
        row[0]: dict(zip(ion_header, row, strict=False)) for row in sections["SMF"].values() if row
    }
    (number, header), *_ = sections["SMH"].items()
    rows = [(number, [*_POSITION, *header])]
    for number, cells in sections["SML"].items():
        first = dict(zip(header, cells, strict=False)).get("SMF_ID_REFS", "").split("|")[0].strip()
        rows.append((number, [*(ions.get(first, {}).get(name, "") for name in _POSITION), *cells]))
    joined = ((number, "\t".join(cells)) for number, cells in rows)
    table = read_delimited(joined, source, account, decimal=".", titles=False, separator="\t")
    if not _MZTAB.samples_by_layer(table):
        raise InputError(f"{source} has no abundance for each assay. Export it with them.")
    arranged = read_tool(table, _MZTAB, request, account)

    assays = arranged.samples.tolist()
    variable_of = {
        assay: metadata.get(key.removesuffix("-assay_refs"), "")
        for key, refs in metadata.items()
        if re.fullmatch(r"study_variable\[\d+\]-assay_refs", key)
        for assay in re.findall(r"assay\[\d+\]", refs)
    }
    specimens = [metadata.get(metadata.get(f"{assay}-sample_ref", ""), "") for assay in assays]
    return replace(
        arranged,
        samples=texts([metadata.get(assay, assay) for assay in assays]),
        annotations={
            "study_variable": texts([variable_of.get(assay, "") for assay in assays]),
            "sample_ref": texts(specimens),
        },
        own_label="study_variable",
    )
