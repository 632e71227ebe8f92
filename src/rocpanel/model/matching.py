"""Finding a panel's markers among columns that go by other names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, spellings
from rocpanel.model.columns import as_table

# A peak's name is its m/z, perhaps behind a prefix: 3896.64, mz_3896.64, m/z 3896.64, X3896.64.
_PEAK_NAME = r"(?i)^\s*(?:m[/.]?z|x|m)?[ _:=.]?(\d+(?:\.\d+)?)\s*$"


@dataclass(frozen=True)
class MarkerMatch:
    """A table under the panel's names, and a sentence for each column that was renamed."""

    table: pd.DataFrame
    notes: tuple[str, ...]


def match_markers(
    table: pd.DataFrame,
    needed: Sequence[str],
    *,
    mapping: Mapping[str, str] | None = None,
    ppm: float | None = None,
) -> MarkerMatch:
    """Rename columns to the `needed` names: by `mapping`, else by name, else by m/z.

    A name may differ in letter case or spacing, if only one column does. `mapping` goes from the
    panel's name to the table's. A peak with no match within `ppm`, or with two, is refused here.
    Any other name that nothing matches is left for the scoring to refuse.
    """
    columns = as_table(table).columns
    mapped = {str(name): str(source) for name, source in (mapping or {}).items()}
    sources = {name: mapped[name] for name in needed if name in mapped}
    absent = [source for source in sources.values() if source not in columns]
    if absent:
        raise InputError(f"The mapping names columns that the table lacks: {listing(absent)}.")
    wanted = pd.Index([name for name in needed if name not in sources], dtype=object)
    if unmatched := list(wanted[~wanted.isin(columns)]):
        sources |= spellings(unmatched, columns[~columns.isin(needed)])
    if ppm is not None:
        sources |= _match_peaks([name for name in unmatched if name not in sources], columns, ppm)
    renamed = {name: source for name, source in sources.items() if name != source}
    used = pd.Index([renamed.get(name, name) for name in needed])
    if used.has_duplicates:
        raise InputError(
            f"Column {listing(used[used.duplicated()])} matches more than one of the panel's "
            "markers. Give each its own column in a mapping file (--mapping)."
        )
    if not renamed:
        return MarkerMatch(table, ())
    new_names = dict(zip(used, needed, strict=True))
    kept = columns.isin(used)
    return MarkerMatch(
        table.loc[:, kept].set_axis([new_names[name] for name in columns[kept]], axis=1),
        tuple(f"Marker {name} was read from column {source}." for name, source in renamed.items()),
    )


def _match_peaks(names: list[str], columns: pd.Index, ppm: float) -> dict[str, str]:
    if not ppm > 0:
        raise InputError(f"ppm must be above 0, not {ppm}.")
    peaks = _masses(columns)
    sources = {}
    for name, mass in zip(names, _masses(pd.Index(names, dtype=object)), strict=True):
        distances = np.abs(peaks - mass)
        near = columns[distances <= mass * ppm * 1e-6]
        if len(near) > 1:
            raise InputError(
                f"Marker {name} is ambiguous: peaks {listing(near, quoted=False)} are all within "
                f"{ppm:g} ppm. Lower --ppm, or choose one in a mapping file (--mapping)."
            )
        if len(near):
            sources[name] = near[0]
        elif mass > 0 and not np.isnan(distances).all():
            nearest = np.nanargmin(distances)
            raise InputError(
                f"Marker {name} is unmatched: no peak is within {ppm:g} ppm. The nearest is "
                f"{columns[nearest]}, {distances[nearest] / mass * 1e6:,.0f} ppm away. Raise "
                "--ppm, or name its column in a mapping file (--mapping)."
            )
    return sources


def _masses(names: pd.Index) -> np.ndarray:
    return names.str.extract(_PEAK_NAME, expand=False).astype(float).to_numpy()
