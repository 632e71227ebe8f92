"""Each cohort of each two-class family left out in turn, for rocpanel and for the peers."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.cohorts import TRANSFORMS, data_folder, load_cohort
from benchmarks.peers import SIZES, fit_peer
from rocpanel import PanelClassifier, PanelWarning, roc, transfer

N_CONTROLS, N_DRAWS = 10, 20
BOTH = "rocpanel: 10 controls and the unlabelled samples"
PEERS = {"lasso": "glmnet", "abess": "abess"}
# What an expert would do before standardising. The other families are logged already.
_EXPERT = {
    "crc_metagenomes": TRANSFORMS["log_proportion"],
    "crohn_16s": TRANSFORMS["log_share"],
    "gastric_plasma_metabolome": TRANSFORMS["log2"],
    ("crc_stool_metabolome", "Yachida"): TRANSFORMS["log1p"],
}


@dataclass(frozen=True)
class Family:
    name: str
    X: pd.DataFrame
    y: np.ndarray
    cohorts: np.ndarray
    groups: np.ndarray | None

    def by_hand(self) -> np.ndarray:
        """On an expert's scale, and then standardised within each cohort."""
        values = self.X.to_numpy(copy=True)
        for cohort in np.unique(self.cohorts):
            own = self.cohorts == cohort
            change = _EXPERT.get((self.name, cohort), _EXPERT.get(self.name, TRANSFORMS["none"]))
            table = pd.DataFrame(change(values[own]))
            values[own] = ((table - table.mean()) / table.std().replace(0, np.nan)).fillna(0)
        return values


def families() -> Iterator[Family]:
    listed = pd.read_csv(data_folder() / "cohorts.csv", keep_default_na=False)
    for row in listed.query("kind == 'family' and outcome == 'label'").itertuples():
        X, sheet = load_cohort(row.name, "cohorts")
        y, cohorts = (sheet["label"] == row.case).to_numpy(int), sheet["meta_cohort"].to_numpy(str)
        groups = sheet[row.group].to_numpy(str) if row.group else None
        yield Family(row.name, X, y, cohorts, groups)


def _figures(y: np.ndarray, decisions: np.ndarray) -> dict[str, float]:
    called = decisions > 0
    accuracy = (called[y == 1].mean() + (~called[y == 0]).mean()) / 2
    return {"auc": roc.auc(y, decisions), "accuracy": accuracy}


def of_rocpanel(
    family: Family, sizes: tuple[int, ...] = SIZES, n_draws: int = N_DRAWS
) -> Iterator[dict]:
    """Known controls are drawn at random, and never count among the samples that are tested."""
    warnings.simplefilter("ignore", PanelWarning)
    for cohort in np.unique(family.cohorts):
        new = family.cohorts == cohort
        X, y, rng = family.X[new], family.y[new], np.random.default_rng(0)
        controls = np.flatnonzero(y == 0)
        count = min(N_CONTROLS, len(controls) - 1)
        draws = [np.isin(range(len(y)), rng.permutation(controls)[:count]) for _ in range(n_draws)]
        design = {"cohorts": family.cohorts[~new]}
        if family.groups is not None:
            design["groups"] = family.groups[~new]
        for size in sizes:
            model = PanelClassifier(n_markers=size).fit(family.X[~new], family.y[~new], **design)
            moved = [
                ("rocpanel: unlabelled samples alone", transfer(model, X), np.ones(len(y), bool))
            ]
            for known in draws:
                moved.append((BOTH, transfer(model, X, np.where(known, 0, np.nan)), ~known))
                alone = transfer(model, X[known], y[known])
                moved.append(("rocpanel: 10 controls alone", alone, ~known))
            for method, panel, tested in moved:
                where = {"family": family.name, "cohort": cohort, "size": size, "method": method}
                yield where | _figures(y[tested], panel.decision_function(X[tested]))


def of_peers(family: Family) -> Iterator[dict]:
    """Their cut-off is moved to where both classes weigh alike, as rocpanel's is."""
    names, values = np.unique(family.cohorts), family.by_hand()
    splits = [
        (np.flatnonzero(family.cohorts != n), np.flatnonzero(family.cohorts == n)) for n in names
    ]
    for peer, title in PEERS.items():
        for size, fits in fit_peer(peer, values, family.y, splits).items():
            for cohort, (train, test), fit in zip(names, splits, fits, strict=True):
                share = family.y[train].mean()
                where = {"family": family.name, "cohort": cohort, "size": size}
                figures = _figures(family.y[test], fit.scores - np.log(share / (1 - share)))
                yield where | {"method": f"{title}, standardised by hand"} | figures
