"""The public cohorts, what an expert would do to them for a peer, and the shared splits."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

CHECKOUT = Path(__file__).resolve().parents[1]
DATA_VARIABLE = "ROCPANEL_BENCHMARK_DATA"
MOST_MISSING = 0.3

# Methods are tried out on one set of splits and reported on another.
EXPLORATION_SEED = 1000
REPORTING_SEED = 0

Split = tuple[np.ndarray, np.ndarray]


def _log2(X: np.ndarray) -> np.ndarray:
    """A zero becomes half of its column's smallest positive value."""
    return np.log2(np.maximum(X, np.where(X > 0, X, 1e300).min(axis=0) / 2))


def _log_skewed(X: np.ndarray) -> np.ndarray:
    table = pd.DataFrame(X)
    logged = ((table.skew() > 1) & (table.min() >= 0)).to_numpy()
    return np.where(logged, _log2(X), X)


# None of these sees a label, so each is applied before the split.
TRANSFORMS = {
    "none": lambda X: X,
    "log2": _log2,
    "log1p": lambda X: np.log2(1 + np.maximum(X, 0)),
    "floor100": lambda X: np.log2(np.clip(X, 100, 16000)),
    "floor10": lambda X: np.log2(np.clip(X, 10, 16000)),
    "log_proportion": lambda X: np.log10(X + 1e-5),
    "log_share": lambda X: np.log10(X / X.sum(axis=1, keepdims=True) + 1e-5),
    "log_skewed": _log_skewed,
    "logcpm": lambda X: np.log2(1 + 1e6 * X / X.sum(axis=1, keepdims=True)),
}


@dataclass(frozen=True)
class Task:
    """A two-class comparison: raw values with their gaps, 1 for a case, and groups if any."""

    name: str
    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    transform: str
    kind: str
    part: str

    def expert_values(self) -> np.ndarray:
        """The values on the scale that an expert would choose. Gaps stay NaN."""
        return TRANSFORMS[self.transform](self.X.to_numpy())

    def splits(self, n_splits: int, seed: int) -> list[Split]:
        return make_splits(self.y, n_splits, seed, groups=self.groups)


def data_folder() -> Path:
    folder = Path(os.environ.get(DATA_VARIABLE, CHECKOUT.parent / "shared" / "data"))
    if not (folder / "cohorts.csv").is_file():
        raise FileNotFoundError(
            f"{folder} has no cohorts.csv. Set {DATA_VARIABLE} to the folder of public cohorts."
        )
    return folder


@cache
def load_cohort(name: str, folder: str = "sets") -> tuple[pd.DataFrame, pd.DataFrame]:
    """The features of `FOLDER/NAME.csv.gz`, and its `label` and `meta_*` columns."""
    table = pd.read_csv(data_folder() / folder / f"{name}.csv.gz", index_col="sample")
    describes = (table.columns == "label") | table.columns.str.startswith("meta_")
    features = table.loc[:, ~describes]
    values = pd.DataFrame(features.to_numpy(float), features.index, features.columns)
    return values, table.loc[:, describes]


def task_table() -> pd.DataFrame:
    return pd.read_csv(
        Path(__file__).with_name("tasks.csv"), index_col="task", keep_default_na=False
    )


def task_names(part: str | None = None) -> list[str]:
    """The tasks of the "development" or the "test" part, or all of them."""
    table = task_table()
    return list(table.index if part is None else table.index[table["part"] == part])


def load_task(name: str) -> Task:
    row = task_table().loc[name]
    folder, cohort = row["file"].split("/")
    values, sheet = load_cohort(cohort, folder)
    compared = sheet["label"].isin([row["case"], row["control"]]).to_numpy()
    if row["cohort"]:
        compared = compared & (sheet["meta_cohort"] == row["cohort"]).to_numpy()
    sheet = sheet[compared]
    return Task(
        name=name,
        X=values[compared],
        y=(sheet["label"] == row["case"]).to_numpy(int),
        groups=pd.factorize(sheet[row["group"]])[0] if row["group"] else None,
        transform=row["peer_transform"],
        kind=row["kind"],
        part=row["part"],
    )


def fill_gaps(X: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The usable columns of X with their gaps filled, and their positions.

    Only the training rows decide: a column goes if it is over 30% missing or constant there,
    and a gap gets the column's median there.
    """
    seen = X[train]
    varies = np.fmax.reduce(seen) > np.fmin.reduce(seen)
    columns = np.flatnonzero(varies & (np.isnan(seen).mean(axis=0) <= MOST_MISSING))
    filled = X[:, columns]
    gappy = np.flatnonzero(np.isnan(filled).any(axis=0))
    if gappy.size:
        block = filled[:, gappy]
        filled[:, gappy] = np.where(np.isnan(block), np.nanmedian(block[train], axis=0), block)
    return filled, columns


def make_splits(
    y: np.ndarray,
    n_splits: int,
    seed: int,
    *,
    groups: np.ndarray | None = None,
    train_fraction: float = 2 / 3,
) -> list[Split]:
    """Stratified (train, test) rows that keep each group on one side.

    Groups are stratified by the set of labels that they hold, so matched pairs are one stratum.
    Asking for more splits leaves the first ones as they were.
    """
    y = np.asarray(y)
    group_of = np.arange(len(y)) if groups is None else pd.factorize(np.asarray(groups))[0]
    holds = np.zeros((group_of.max() + 1, len(np.unique(y))), dtype=bool)
    holds[group_of, np.unique(y, return_inverse=True)[1]] = True
    strata = [np.flatnonzero((holds == kind).all(axis=1)) for kind in np.unique(holds, axis=0)]
    splits = []
    for index in range(n_splits):
        rng = np.random.default_rng([seed, index])
        drawn = [rng.permutation(each)[: round(train_fraction * len(each))] for each in strata]
        in_training = np.isin(group_of, np.concatenate(drawn))
        splits.append((np.flatnonzero(in_training), np.flatnonzero(~in_training)))
    return splits
