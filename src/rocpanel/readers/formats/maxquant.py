"""MaxQuant's proteinGroups.txt: several blocks of a column a sample, and rows that are not real."""

import re

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.names import fold, listing
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import Arrangement, samples_in_columns
from rocpanel.readers.request import Account, Request

# In order of preference. Under isobaric labels, `Intensity` is the sum of a run's channels.
_BLOCKS = (
    "LFQ intensity",
    "Reporter intensity corrected",
    "Reporter intensity",
    "Intensity",
    "iBAQ",
)
_NOT_SAMPLES = re.compile(r"peptides|(corrected|not corrected|count) .*", re.IGNORECASE)
_FLAGS = {
    "decoy": (("Reverse", "Decoy"), "REV__"),
    "contaminant": (("Potential contaminant", "Contaminant"), "CON__"),
    "only identified by site": (("Only identified by site",), None),
}


def _blocks(table: Table) -> dict[str, dict[int, str]]:
    blocks = {}
    for block in _BLOCKS:
        samples = {
            column: name[len(block) :].strip()
            for column, name in enumerate(table.header)
            if name.lower().startswith(f"{block.lower()} ")
        }
        samples = {j: name for j, name in samples.items() if not _NOT_SAMPLES.fullmatch(name)}
        if block.startswith("Reporter") and not all(map(str.isdecimal, samples.values())):
            # Beside named experiments, a bare channel number is the total over them.
            samples = {j: name for j, name in samples.items() if not name.isdecimal()}
        if samples:
            blocks[block] = samples
    return blocks


def recognises(table: Table) -> bool:
    return table.find("Protein IDs", "Majority protein IDs") is not None and bool(_blocks(table))


def read(table: Table, request: Request, account: Account) -> Arrangement:
    blocks = _blocks(table)
    block = next((name for name in blocks if fold(request.layer or name) == fold(name)), None)
    if block is None:
        raise InputError(
            f"{table.name} has no block {request.layer!r} for --layer. It has {listing(blocks)}."
        )
    others = [name for name in blocks if name != block]
    account.notes.append(
        f"Values are the {block!r} columns, in which 0 is missing."
        + (f" --layer chooses {listing(others)} instead." if others else "")
    )
    names = table.text("Protein IDs", "Majority protein IDs")
    kept = np.ones(len(names), dtype=bool)
    for reason, (columns, prefix) in _FLAGS.items():
        flagged = table.text(*columns) == "+"
        if prefix:
            flagged |= np.array([name.startswith(prefix) for name in names])
        account.drop("feature", reason, names[kept & flagged].tolist())
        kept &= ~flagged
    known = {"zero_is_missing": True, "counts": False}
    return samples_in_columns(table, "MaxQuant protein groups", blocks[block], names, kept, known)
