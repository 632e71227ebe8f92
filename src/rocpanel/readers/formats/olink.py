"""Olink's long and wide tables. NPX is already log2, and a protein may be on several panels."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.names import counted, listing
from rocpanel.readers.cells.numbers import as_cells, matches
from rocpanel.readers.files.parquet import table_of_texts
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import IN_ROWS, Arrangement, texts
from rocpanel.readers.formats.identity import Identities, chosen_column, readable_names
from rocpanel.readers.formats.long import spread
from rocpanel.readers.formats.tools import meets
from rocpanel.readers.request import Account, Request

# Older exports have no column for the type of a well or an assay, only these names.
_CONTROL_WELLS = (
    ("sampleid olinkid", r"(control_sample|neg_ctrl|plate_ctrl).*"),
    ("sampletype", r"\w+_control(_?\d+)?"),
)
_CONTROL_ASSAYS = (
    ("assaytype", ".*_ctrl"),
    ("assay", r"(incubation|amplification|extension|detection) control.*|(inc|amp|ext|det) ctrl.*"),
)
# The rows under the samples of a wide export.
_FOOTER = (
    r"(max|plate)?[ _]?lod|missing data freq\.?|normalization|assay warning|[lu]loq|unit"
    r"|lowest quantifiable level"
)
_DOUBTFUL = r"(manual_)?warn(ing)?|fail"
_NPX = {"log": False, "counts": False, "zero_is_missing": False}


def _above(table: Table) -> dict[str, list[str]]:
    width = len(table.header)
    return {row[0]: [*row, *[""] * width][:width] for row in table.above}


def recognises(table: Table) -> bool:
    if table.headings[0] == "olinkid" and "Assay" in _above(table):
        return True
    return table.has("SampleID") and all(
        table.find(*names) is not None
        for names in (("Assay", "OlinkID"), ("NPX", "Quantified_value"))
    )


def _assays(table: Table, request: Request) -> np.ndarray:
    """An assay goes by its protein, and by its panel or its id too where that is not enough."""
    for column in chosen_column(table, "--feature-id", request.feature_id, request):
        return table.cells.text(column)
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
    needed = set(request.markers)
    names = []
    for protein, panel, assay_id in assays:
        by_panel, by_id = f"{protein} ({panel})", f"{protein} ({assay_id})"
        if by_id in needed or on_panel[protein, panel] > 1:
            names.append(by_id)
        else:
            names.append(by_panel if by_panel in needed or proteins[protein] > 1 else protein)
    return texts(names)[places]


def _warn(samples: np.ndarray, account: Account) -> None:
    if failed := pd.unique(samples).tolist():
        account.warnings.append(
            f"Olink's quality control flags {counted(len(failed), 'sample')}, whose values are "
            f"kept: {listing(failed)}. --where on the QC column leaves those values out."
        )


def _read_long(table: Table, request: Request, account: Account) -> Arrangement:
    samples, ids = table.text("SampleID"), _assays(table, request)
    control_well = meets(table, *_CONTROL_WELLS)
    # Without Olink's own SAMPLE in it, CONTROL in a column of that name is somebody's label.
    if "SAMPLE" in table.text("SampleType", "Sample_Type"):
        control_well |= meets(table, ("sampletype", r"control(_?\d+)?"))
    account.drop("sample", "Olink control", pd.unique(samples[control_well]).tolist())
    control_assay = meets(table, *_CONTROL_ASSAYS)
    account.drop("feature", "Olink control", pd.unique(ids[control_assay]).tolist())
    kept = ~control_well & ~control_assay
    _warn(samples[kept & meets(table, ("qcwarning sampleqc", _DOUBTFUL))], account)

    features = Identities(ids, readable_names(table, [], request))
    sample, value = table.keyed(["sampleid", "npx", "quantifiedvalue"])[:2]
    arranged = spread(table, sample, features, value, kept, request, account)
    return replace(
        arranged, format="Olink NPX", preprocessing=dict(_NPX) if table.has("NPX") else {}
    )


def _read_wide(table: Table, request: Request, account: Account) -> Arrangement:
    above, samples = _above(table), table.cells.text(0)
    assays = table_of_texts(table.name, above | {"OlinkID": table.header})
    ids, is_assay = _assays(assays, request), meets(assays, ("olinkid", r"OID\d+"))
    is_control = meets(assays, *_CONTROL_ASSAYS)
    account.drop("feature", "Olink control", ids[is_control].tolist())
    columns = table.columns[is_assay & ~is_control]

    control_well = meets(table, *_CONTROL_WELLS)
    account.drop("sample", "Olink control", pd.unique(samples[control_well]).tolist())
    rows = table.rows[~control_well & ~meets(table, ("olinkid", _FOOTER)) & (samples != "")]
    # Each panel has its own columns of plate and QC, after all the assays.
    facts = {
        f"{above['Assay'][j]} ({assays.text('Panel')[j]})": table.cells.text(j)[rows]
        for j in table.columns
        if above["Assay"][j] in ("Plate ID", "QC Warning")
    }
    for name, flags in facts.items():
        if name.startswith("QC"):
            _warn(samples[rows][matches(as_cells(flags), f"(?i)^({_DOUBTFUL})$")], account)
    is_npx = any(row[0].lower().startswith("npx") for row in table.above)
    return Arrangement(
        source=table.name,
        format="Olink wide export",
        orientation=IN_ROWS,
        cells=table.cells,
        samples=samples[rows],
        rows=rows,
        names=ids[columns].tolist(),
        columns=columns,
        display=readable_names(assays, [], request),
        annotations=facts,
        preprocessing=dict(_NPX) if is_npx else {},
    )


def read(table: Table, request: Request, account: Account) -> Arrangement:
    return (_read_long if table.has("SampleID") else _read_wide)(table, request, account)
