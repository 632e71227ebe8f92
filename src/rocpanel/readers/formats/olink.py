"""Olink's long NPX tables. NPX is already log2, and one protein may be on several panels."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.names import counted, listing, require
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import Arrangement, texts
from rocpanel.readers.formats.long import spread
from rocpanel.readers.request import Account, Request

_SAMPLE_TYPE = ("SampleType", "Sample_Type")
# Older exports have no column for the type of sample, only these names.
_CONTROL_ID = r"(?i)(control_sample|neg_ctrl|plate_ctrl).*"


def recognises(table: Table) -> bool:
    return table.has("SampleID", "NPX") and table.find("Assay", "OlinkID") is not None


def _flagged(table: Table, pattern: str, *columns: str) -> np.ndarray:
    places, distinct = pd.factorize(table.text(*columns))
    return np.array([bool(re.fullmatch(pattern, text)) for text in distinct])[places]


def _assays(table: Table, markers: tuple[str, ...]) -> np.ndarray:
    """An assay goes by its protein, and by its panel or its id too where that is not enough."""
    parts = pd.DataFrame(
        {
            "protein": table.text("Assay", "OlinkID"),
            "panel": table.text("Panel"),
            "id": table.text("OlinkID", "UniProt"),
        },
        dtype=object,
    )
    places = parts.groupby(list(parts), sort=False).ngroup().to_numpy()
    assays = parts.iloc[np.unique(places, return_index=True)[1]].to_numpy().tolist()
    proteins = Counter(protein for protein, _, _ in assays)
    on_panel = Counter((protein, panel) for protein, panel, _ in assays)
    needed = set(markers)
    names = []
    for protein, panel, assay_id in assays:
        by_panel, by_id = f"{protein} ({panel})", f"{protein} ({assay_id})"
        if by_id in needed or on_panel[protein, panel] > 1:
            names.append(by_id)
        else:
            names.append(by_panel if by_panel in needed or proteins[protein] > 1 else protein)
    return texts(names)[places]


def read(table: Table, request: Request, account: Account) -> Arrangement:
    samples, names = table.text("SampleID"), _assays(table, request.markers)
    control_run = _flagged(table, _CONTROL_ID, "SampleID")
    # Without Olink's own SAMPLE in it, a column of that name is somebody's label.
    if _flagged(table, "SAMPLE", *_SAMPLE_TYPE).any():
        control_run |= _flagged(table, r"(\w+_)?CONTROL", *_SAMPLE_TYPE)
    account.drop("sample", "Olink control", pd.unique(samples[control_run]).tolist())
    control_assay = _flagged(table, r"(?i).*_ctrl", "AssayType", "Assay_Type")
    account.drop("feature", "Olink control", pd.unique(names[control_assay]).tolist())
    kept = ~control_run & ~control_assay

    doubtful = kept & _flagged(table, r"(?i)(manual_)?warn(ing)?|fail", "QC_Warning", "SampleQC")
    if failed := pd.unique(samples[doubtful]).tolist():
        account.warnings.append(
            f"Olink's quality control flags {counted(len(failed), 'sample')}, whose values are "
            f"kept: {listing(failed)}. --where on the QC column leaves those values out."
        )
    sample, value = (
        require("Olink", name, table.header, table.name) for name in ("SampleID", "NPX")
    )
    arranged = spread(table, sample, names, value, kept, request, account)
    known = {"log": False, "counts": False, "zero_is_missing": False}
    return replace(arranged, format="Olink NPX", preprocessing=known)
