"""Samples so alike that they are probably one patient, found without comparing every pair."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.common.names import counted
from rocpanel.inspection.values import Profile
from rocpanel.study import Study

_MOST_FEATURES = 1000
_MOST_CELLS = 6_000_000
_FEWEST_FEATURES = 32
_LEAF_SAMPLES = 512
_TREES = 4
_NEIGHBOURS = 12
_CHANCE = 0.01
# A pair on its own must be this much closer than ordinary neighbours, and beyond chance among all.
_CLOSE = 0.6
# Where this share of the samples has an unusually close partner, the study is in replicate, and
# less is asked of each pair. The bar for unusual is one that 5% of samples pass by chance.
_REPLICATED, _FAIRLY_CLOSE, _UNUSUAL = 0.3, 0.8, 0.05
_SAME_PROFILE = 0.05  # no two specimens are this close: it is one measurement, at most rounded
# Where fewer of the samples than this have a copy, they cannot make much of a result.
_HARMLESS_SHARE = 0.1


@dataclass(frozen=True)
class NearCopy:
    """Two samples, and their distance as a share of that to their ordinary neighbours."""

    first: str
    second: str
    distance: float


def _ranked(
    matrix: np.ndarray, rows: np.ndarray, varies: np.ndarray, cohorts: np.ndarray
) -> np.ndarray:
    """An even spread of the features as standardised ranks, which no scale or outlier sways."""
    features = np.flatnonzero(varies)
    count = min(len(features), _MOST_FEATURES, max(_FEWEST_FEATURES, _MOST_CELLS // len(matrix)))
    features = features[np.linspace(0, len(features) - 1, count).astype(int)]
    points = np.empty((len(rows), count), dtype=np.float32)
    for start in range(0, count, 32):
        for own in (cohorts == code for code in np.unique(cohorts)):
            values = matrix[rows[own, None], features[start : start + 32]]
            ranks = pd.DataFrame(values).rank(pct=True)
            points[own, start : start + 32] = (ranks - ranks.mean()).fillna(0)
    return points


def _leaves(points: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the samples along random directions, which seldom come between two copies."""
    pending = [np.arange(len(points))]
    while pending:
        members = pending.pop()
        if len(members) <= _LEAF_SAMPLES:
            yield members
        else:
            direction = random.standard_normal(points.shape[1], dtype=np.float32)
            pending.extend(np.array_split(members[np.argsort(points[members] @ direction)], 2))


def _close_pairs(points: np.ndarray) -> Iterator[tuple[int, int, float, float]]:
    """Pairs, their relative distance, and the chance that a sample has a neighbour so close."""
    far = min(_NEIGHBOURS, len(points) - 1)
    near = far // 2
    points = points.astype(float)
    lengths = (points**2).sum(axis=1)
    squares = lengths[:, None] + lengths - 2 * points @ points.T
    np.fill_diagonal(squares, np.inf)
    distances = np.sqrt(np.maximum(squares, 1e-12))
    ordered = np.partition(distances, [near - 1, far - 1], axis=1)
    ordinary = ordered[:, near - 1]
    # In d dimensions, one neighbour in 1 / r**d is r times closer than another by chance.
    growth = max(float(np.median(np.log(ordered[:, far - 1] / ordinary))), 1e-9)
    dimension = min(np.log(far / near) / growth, points.shape[1])
    ratios = distances / np.minimum.outer(ordinary, ordinary)
    for i, j in np.argwhere(np.triu(ratios < _FAIRLY_CLOSE)):
        yield i, j, float(ratios[i, j]), (near - 1) * ratios[i, j] ** dimension


def _are_coarse(points: np.ndarray) -> bool:
    """Whether the features are a few scores on short scales, which many people share."""
    if points.shape[1] >= _FEWEST_FEATURES:
        return False
    profiles = sum(np.log(len(np.unique(column))) for column in points.T)
    return bool(profiles < np.log(len(points) ** 2 / _CHANCE))


def find_near_copies(study: Study, matrix: np.ndarray, profile: Profile) -> tuple[NearCopy, ...]:
    """Pairs of near-copies that no group keeps together, closest first."""
    # Samples that are nearly empty are alike for no better reason.
    rows = np.flatnonzero(1 - profile.missing > 0.5 * np.median(1 - profile.missing))
    if len(rows) < 6 or profile.varies.sum() < 3:
        return ()
    cohorts = study.design.cohorts
    points = _ranked(matrix, rows, profile.varies, cohorts.codes[rows] if cohorts else 0 * rows)
    if _are_coarse(points):
        return ()
    groups = np.arange(len(matrix)) if study.groups is None else pd.factorize(study.groups)[0]
    random = np.random.default_rng(0)
    unusual: dict[tuple[int, int], float] = {}
    certain = set()
    for _ in range(1 if len(points) <= _LEAF_SAMPLES else _TREES):
        for members in _leaves(points, random):
            for i, j, ratio, chance in _close_pairs(points[members]):
                first, second = sorted(rows[members[[i, j]]].tolist())
                if chance < _UNUSUAL and groups[first] != groups[second]:
                    unusual[first, second] = ratio
                    if ratio < _CLOSE and chance * len(points) < _CHANCE:
                        certain.add((first, second))
    partnered = len({sample for pair in unusual for sample in pair})
    pairs = unusual.keys() if partnered >= max(8, _REPLICATED * len(points)) else certain
    ids = study.X.index.astype(str).tolist()
    closest = sorted(pairs, key=lambda pair: (round(unusual[pair], 3), pair))
    return tuple(NearCopy(ids[i], ids[j], unusual[i, j]) for i, j in closest)


def _rows_of(study: Study, copies: tuple[NearCopy, ...]) -> np.ndarray:
    """The first sample of each pair, and the second."""
    ids = [name for copy in copies for name in (copy.first, copy.second)]
    return study.X.index.astype(str).get_indexer(ids).reshape(-1, 2).T


def are_many(study: Study, copies: tuple[NearCopy, ...]) -> bool:
    return len(np.unique(_rows_of(study, copies))) >= _HARMLESS_SHARE * len(study.X)


def shared_column(study: Study, copies: tuple[NearCopy, ...]) -> str | None:
    """A column that has many values, and the same one for the two of nearly every pair."""
    first, second = _rows_of(study, copies)
    for name, column in study.metadata.items() if are_many(study, copies) else ():
        values = column.to_numpy()
        shared = (values[first] == values[second]) & (values[first] != "")
        if shared.mean() > 0.8 and column.nunique() > len(values) / 10 + 4:
            return str(name)
    return None


def twin_faults(study: Study, copies: tuple[NearCopy, ...]) -> list[str]:
    if study.y is None:
        return []
    first, second = study.strata[_rows_of(study, copies)]
    twins = [c for c, mixed in zip(copies, first != second, strict=True) if mixed]
    twins = [copy for copy in twins if copy.distance < _SAME_PROFILE]
    if not twins:
        return []
    return [
        f"One profile has two ids and two labels: {_shown(twins)}. The values or the labels were "
        "mixed up, perhaps for other samples too. Correct the table, or remove both."
    ]


def copy_warnings(study: Study, copies: tuple[NearCopy, ...]) -> list[str]:
    if not copies:
        return []
    found = (
        f"Some samples are near-copies ({counted(len(copies), 'pair')}), such as {_shown(copies)}."
    )
    if study.y is not None:
        first, second = study.strata[_rows_of(study, copies)]
        if mixed := np.count_nonzero(first != second):
            found += f" The labels differ in {mixed:,} of them."
    if study.groups is not None:
        return [f"{found} They are in different groups: check the column given as --group."]
    column = shared_column(study, copies)
    remedy = f"--group {shlex.quote(column)}" if column else "the patients' column as --group"
    risk = "which inflates the AUC" if are_many(study, copies) else "though so few change little"
    return [
        f"{found} If they are replicates, a split can train on one and test on the other, {risk}. "
        f"Give {remedy}."
    ]


def _shown(copies: Sequence[NearCopy]) -> str:
    return ", ".join(f"{copy.first!r} and {copy.second!r}" for copy in copies[:3])
