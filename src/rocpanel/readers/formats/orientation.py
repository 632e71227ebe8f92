"""Which way round a general table is: settled by its ids, label or markers, never by its shape."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.names import fold
from rocpanel.readers.cells.numbers import Marks, as_cells, matches, parse_numbers
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats import headings
from rocpanel.readers.names import ID_HEADING, LABEL_HEADING, TALLY_OF_READS, heading_key
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.sheet import SampleSheet

# The names of a table's rows stand in its first few columns, or in its last.
_NAME_COLUMNS = 12
_FEATURE_HEADING = re.compile(
    r"#?(gene|probe(set)?|protein|peptide|feature|metabolite|compound|transcript|marker|analyte"
    r"|assay|peak|lipid|mirna|otu|symbol|m/?z|id_ref)s?([ ._-]*(id|name|symbol)s?)?"
)
_ALSO_OF_SAMPLES = {"name", "accession", "accessionnumber", "protein", "compound", "lipid"}
_SAMPLE_NAME = (
    r"(?i)^(TCGA[-.]|GTEX[-.]|(GSM|[SED]R[RS])\d"
    r"|(s|sample|patient|subject|case|control|ctrl)[ _.-]?\d+$)"
)
_FEATURE_NAME = r"(?i)^(ENS[A-Z]*[GTP]\d{6}|cg\d{8}|ILMN_|hsa-|gene_?\d|.*_at$)"
# Nearly every sample's id has a number in it, and many a gene's has none.
_NUMBERED_IDS = 0.9
# Far looser than any match of masses, since this only tells masses from other numbers.
_MASS_SHIFT = 0.01

Evidence = tuple[float, float]


def count_named(wanted: Sequence[str], names: Sequence[str]) -> int:
    """How many of the wanted names are there; or, if none is, how many masses nearly are.

    A name in its own letter case counts twice, so that a marker `B1` is not a sample `b1`.
    """
    keys = {fold(name) for name in wanted}
    found = len(keys.intersection(map(fold, names))) if keys else 0
    masses = [float(key) for key in keys if re.fullmatch(r"\d+\.\d+", key)]
    if found or not masses:
        return found + len(set(wanted).intersection(names))
    offered = parse_numbers(names, Marks())
    return sum(bool((np.abs(offered - mass) <= _MASS_SHIFT * mass).any()) for mass in masses)


def _has_classes(values: np.ndarray) -> bool:
    """Whether a row or column is a few words that repeat, as labels are."""
    distinct = list(set(values) - {""})
    words = np.isnan(parse_numbers(distinct, Marks())).all()
    return bool(words) and 1 < len(distinct) <= len(values) / 2


class Clues:
    """Each `from_` method gives the evidence for samples in rows, and that for columns."""

    def __init__(self, table: Table, request: Request, sheet: SampleSheet | None) -> None:
        self.table, self.request, self.sheet = table, request, sheet
        self.text = cache(table.cells.text)

    @cached_property
    def text_columns(self) -> list[int]:
        """Those of the columns that could name the rows which are mostly words."""
        edges = np.union1d(self.table.columns[:_NAME_COLUMNS], self.table.columns[-1:])
        numbers, words = self.table.cells.census(self.table.rows, edges)
        return edges[words > numbers].tolist()

    def _down_the_side(self, wanted: Sequence[str]) -> int:
        return max(count_named(wanted, self.text(j).tolist()) for j in {0, *self.text_columns})

    def from_sheet(self) -> Evidence:
        sheet = self.sheet
        if sheet is None:
            return 0, 0

        def fit(names: Sequence[str]) -> float:
            # Among thousands of numbered genes, some equal the numbers in a sheet by chance.
            return sheet.count_matches(names) ** 2 / max(1, len(names))

        named = [j for j, name in enumerate(self.table.headings) if ID_HEADING.fullmatch(name)]
        down = max(fit(self.text(j).tolist()) for j in {0, *self.text_columns, *named})
        across = fit(self.table.header[1:])
        # Nor is it the row numbers of an annotated table that the sheet lists.
        return (0 if across and self.from_annotation()[1] else down), across

    def from_options(self) -> Evidence:
        names = [name for _, name in self.request.roles]
        if any(found := [self.table.has(name) for name in names]):
            return sum(found), count_named(names, self.text(0).tolist())
        return 0, self._down_the_side(names) if names else 0

    def from_markers(self) -> Evidence:
        markers = self.request.markers
        if not markers:
            return 0, 0
        return count_named(markers, self.table.header), self._down_the_side(markers)

    def from_id(self) -> Evidence:
        request, has = self.request, self.table.has
        described = any(name and has(name) for name in (request.feature_id, request.feature_name))
        return bool(request.id and not self.sheet and has(request.id)), described

    def from_label_row(self) -> Evidence:
        turned = self.table.cells.T
        named = bool(LABEL_HEADING.fullmatch(self.text(0)[0]))
        return 0, named or any(_has_classes(turned.text(row)[1:]) for row in self.table.rows[:3])

    def from_annotation(self) -> Evidence:
        keys = {heading_key(name) for name in self.table.header[:_NAME_COLUMNS]}
        peaks = not keys.isdisjoint(headings.MASSES) and not keys.isdisjoint(headings.TIMES)
        named = not keys.isdisjoint({*headings.IDS, *headings.NAMES} - _ALSO_OF_SAMPLES)
        corner = self.table.headings[0]
        samples_first = ID_HEADING.fullmatch(corner) and corner not in ("id", "name")
        tallies = matches(as_cells(self.text(0)), TALLY_OF_READS).any()
        described = (peaks or named) and not samples_first
        return 0, bool(_FEATURE_HEADING.fullmatch(corner) or tallies or described)

    def from_classes(self) -> Evidence:
        return any(_has_classes(self.text(j)) for j in self.text_columns), 0

    def from_names(self) -> Evidence:
        def most(names: Sequence[str], pattern: str) -> bool:
            return bool(len(names)) and matches(as_cells(names), pattern).mean() > 0.5

        down, across = self.text(0).tolist(), self.table.header[1:]
        for_rows = most(down, _SAMPLE_NAME) or most(across, _FEATURE_NAME)
        for_columns = most(across, _SAMPLE_NAME) or most(down, _FEATURE_NAME)
        return (0, 0) if for_rows and for_columns else (for_rows, for_columns)

    def from_id_heading(self) -> Evidence:
        """Xena and others write `sample` in the corner, above the genes, for the row beside it."""
        table = self.table
        if table.headings[0] == "sample":
            return matches(as_cells(self.text(0)), r"\d").mean() > _NUMBERED_IDS, 0
        named = any(ID_HEADING.fullmatch(name) for name in table.headings[:_NAME_COLUMNS])
        return named and table.headings[0] not in ("id", "name"), 0


def samples_are_rows(clues: Clues, account: Account) -> bool:
    if clues.request.orientation in ("rows", "columns"):
        return clues.request.orientation == "rows"
    tied = False
    for clue in (clues.from_sheet, clues.from_markers, clues.from_options, clues.from_id):
        for_rows, for_columns = clue()
        if max(for_rows, for_columns) > 1.5 * min(for_rows, for_columns):
            return for_rows > for_columns
        tied = tied or bool(for_rows)
    if tied:
        raise InputError(
            f"{clues.table.name} has the names that were asked for both along its header and down "
            "its side. Say where the samples are with --orientation rows or --orientation columns."
        )
    for clue in (
        clues.from_label_row,
        clues.from_annotation,
        clues.from_classes,
        clues.from_names,
        clues.from_id_heading,
    ):
        for_rows, for_columns = clue()
        if for_rows or for_columns:
            return bool(for_rows)
    account.warnings.append(
        f"Nothing in {clues.table.name} says which way round it is, so each row was taken for a "
        "sample. If the samples are its columns, give --orientation columns."
    )
    return True
