"""Finding a panel's markers among columns that go by other names."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import fold, listing, spellings
from rocpanel.common.peaks import peak_positions
from rocpanel.model.columns import as_table
from rocpanel.options.declaring import documented
from rocpanel.options.reading import MatchOptions
from rocpanel.study import Schema, Study

# What a high-resolution instrument holds between runs. An m/z alone is matched only on request.
_USUAL_PPM = 10
# Of two peaks within the tolerances, one is the match if it is this many times nearer.
_CLEARLY_NEARER = 3


@dataclass(frozen=True)
class MarkerMatch:
    """A table under the panel's names, and a sentence for each column that was renamed."""

    table: pd.DataFrame
    notes: tuple[str, ...]


@documented(MatchOptions)
def match_markers(
    table: Study | pd.DataFrame, needed: Sequence[str], schema: Schema | None = None, **options: Any
) -> MarkerMatch:
    """Rename columns to the `needed` ids: by a mapping, else by name, else as peaks.

    A name may differ in letter case or spacing, if only one column does. A peak with no match, or
    with two, is refused here. An id that nothing resembles is left for the scoring to refuse.

    Parameters
    ----------
    table : Study or DataFrame
    needed : sequence of str
    schema : Schema, optional
        The model's, which knows the ids that were ambiguous in training.
    {options}
    """
    asked, schema = MatchOptions(**options), schema or Schema()
    table = as_table(table)
    columns = table.columns
    mapping = asked.mapping if isinstance(asked.mapping, Mapping) else {}
    mapped = {str(name): str(source) for name, source in mapping.items()}
    sources = {name: mapped[name] for name in needed if name in mapped}
    absent = [source for source in sources.values() if source not in columns]
    if absent:
        raise InputError(f"The mapping names columns that the table lacks: {listing(absent)}.")
    wanted = pd.Index([name for name in needed if name not in sources], dtype=object)
    if unsure := lone_namesakes(schema, wanted, columns):
        raise InputError(f"{unsure} If you know which it is, say so in a mapping file (--mapping).")
    unmatched, spare = list(wanted[~wanted.isin(columns)]), columns[~columns.isin(needed)]
    if unmatched:
        sources |= spellings(unmatched, spare)
        sources |= _match_peaks(
            [id for id in unmatched if id not in sources], columns, asked, schema
        )
        sources |= _near_names([id for id in unmatched if id not in sources], spare, asked, schema)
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
    # Other columns stay: a namesake shows that the table has it, and any value that the assay ran.
    kept = columns.isin(used) | ~columns.isin(needed)
    return MarkerMatch(
        table.loc[:, kept].set_axis([new_names.get(name, name) for name in columns[kept]], axis=1),
        tuple(
            f"Marker {schema.label(name)} was read from column {source}."
            for name, source in renamed.items()
        ),
    )


def lone_namesakes(schema: Schema, needed: Sequence[str] | pd.Index, columns: pd.Index) -> str:
    """A sentence on the markers that shared their name in training and do not here, or ""."""
    names = {id: re.sub(r"\.\d+$", "", id) for id in schema.ambiguous.intersection(needed)}
    lone = [
        name
        for id, stem in names.items()
        for name in {id, stem}
        if name in columns and f"{stem}.1" not in columns and f"{id}.1" not in columns
    ]
    return (
        f"The name {listing(sorted(set(lone)))} is ambiguous: several columns had it in training, "
        "and one has it here, which may not be the one in the panel."
    ) * bool(lone)


def _as_r_spells(name: str) -> str:
    """A name without its Ensembl version, and without what R's make.names does to it."""
    name = re.sub(r"^(ENS[A-Z]*\d{6,})\.\d+", r"\1", name)
    return re.sub(r"^x(?=[\d._])", "", re.sub(r"\W", ".", fold(name)))


def _leading_protein(group: str) -> str:
    return group.partition(";")[0]


def _near_names(
    names: list[str], columns: pd.Index, asked: MatchOptions, schema: Schema
) -> dict[str, str]:
    near: dict[str, str] = {}
    keys: tuple[Callable[[str], str], ...] = (_as_r_spells, _leading_protein) if names else ()
    for key in keys:
        offered = pd.Series(columns, columns.map(key))
        unique = offered[~offered.index.duplicated(False)].to_dict()
        near = {name: unique[key(name)] for name in names if key(name) in unique} | near
    if near and not asked.near_names:
        pairs = [f"{schema.label(name)} may be {source}" for name, source in near.items()]
        raise InputError(
            f"The table has columns of nearly the panel's names: {listing(pairs, quoted=False)}. "
            "To take them, give --near-names; to choose others, give a mapping file (--mapping)."
        )
    return near


def _match_peaks(
    names: list[str], columns: pd.Index, asked: MatchOptions, schema: Schema
) -> dict[str, str]:
    wanted = zip(names, *peak_positions(pd.Index(names, dtype=object)), strict=True)
    peaks = [peak for peak in wanted if peak[1] > 0 and (asked.ppm or not np.isnan(peak[2]))]
    if not peaks:
        return {}
    ppm, (masses, times), sources = asked.ppm or _USUAL_PPM, peak_positions(columns), {}
    for name, mass, time in peaks:
        shifts, delays = np.abs(masses - mass) / mass * 1e6, np.abs(times - time)
        # In units of the tolerances. A retention time counts wherever both peaks have one.
        distances = (np.fmax if asked.ppm else np.maximum)(shifts / ppm, delays / asked.rt_window)
        order = np.argsort(distances)
        if not len(order) or np.isnan(distances[best := order[0]]):
            continue
        marker, has_time = schema.label(name), not np.isnan(delays[best])
        within = f"{ppm:g} ppm" + f" and {asked.rt_window:g} min" * has_time
        limits = "--ppm" + " or --rt-window" * has_time
        if distances[best] > 1:
            away = f"{shifts[best]:,.0f} ppm" + f" and {delays[best]:.2f} min" * has_time
            raise InputError(
                f"Marker {marker} is unmatched: no peak is within {within}. The nearest is "
                f"{columns[best]}, {away} away. Raise {limits}, or name its column in a mapping "
                "file (--mapping)."
            )
        near = columns[distances <= min(1, _CLEARLY_NEARER * distances[best] if has_time else 1)]
        if len(near) > 1:
            raise InputError(
                f"Marker {marker} is ambiguous: peaks {listing(near, quoted=False)} are "
                f"all within {within}. Lower {limits}, or choose one in a mapping file (--mapping)."
            )
        sources[name] = near[0]
    return sources
