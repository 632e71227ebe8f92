"""What every format is turned into: which cells are samples by features, and what else it says."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rocpanel.readers.cells.grid import Cells
from rocpanel.readers.files.table import Table

IN_ROWS, IN_COLUMNS = "samples in rows", "samples in columns"


@dataclass(frozen=True)
class Arrangement:
    """Sample `samples[i]` is row `rows[i]` of `cells`, and `names[j]` is column `columns[j]`.

    Attributes
    ----------
    display : a name to show, or "", for each column of `cells`.
    headings : each sample's heading in full, where a format has shortened it.
    names : the features, and any text columns that stand among them.
    annotations : text columns, a value for each sample, that can never be features.
    own_label : the column that the format sets aside for the class.
    filtered : the `--where` columns that the format has already applied.
    """

    source: str
    format: str
    orientation: str
    cells: Cells
    samples: np.ndarray
    rows: np.ndarray
    names: list[str]
    columns: np.ndarray
    display: np.ndarray | None = None
    headings: np.ndarray | None = None
    annotations: dict[str, np.ndarray] = field(default_factory=dict)
    own_label: str | None = None
    preprocessing: dict[str, bool] = field(default_factory=dict)
    filtered: tuple[str, ...] = ()
    has_layers: bool = False

    def text(self, position: int) -> np.ndarray:
        return self.cells.text(self.columns[position])[self.rows]


def samples_in_columns(
    table: Table,
    format: str,
    samples: dict[int, str],
    features: np.ndarray,
    display: np.ndarray | None = None,
    kept: np.ndarray | None = None,
) -> Arrangement:
    """A table with the `samples` at these columns and one of `features` in each `kept` row."""
    rows = table.rows if kept is None else table.rows[kept]
    return Arrangement(
        source=table.name,
        format=format,
        orientation=IN_COLUMNS,
        cells=table.cells.T,
        samples=texts(list(samples.values())),
        rows=np.array(list(samples), dtype=int),
        names=features[rows].tolist(),
        columns=rows,
        display=display,
        headings=texts([table.header[j] for j in samples]),
    )


def texts(values: Sequence[str]) -> np.ndarray:
    return np.array(values, dtype=object)
