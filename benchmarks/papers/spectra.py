"""Wang et al.'s prostate study, and a substitute for their liver study."""

import pandas as pd

from benchmarks.cohorts import load_cohort
from benchmarks.papers.repeats import Repeats, on_splits
from rocpanel import PTIFSClassifier, TGDRClassifier

TRAIN_FRACTION = 0.75
N_SPLITS = 1000
# TGDR's 500 steps on these samples would otherwise take longer than all the rest of the page.
N_TGDR_SPLITS = 200
METHODS = {
    "PTIFS": (PTIFSClassifier(cut_off="probability"), N_SPLITS),
    "TGDR(0.5)": (TGDRClassifier(cut_off="probability", tau=0.5, max_steps=500), N_TGDR_SPLITS),
    "TGDR(1.0)": (TGDRClassifier(cut_off="probability", tau=1.0, max_steps=500), N_TGDR_SPLITS),
}
# Controls, then cases; a plus pools groups.
COMPARISONS = (
    ("NO", "CCD"),
    ("NO", "CAB"),
    ("NO", "BPH"),
    ("NO", "CAB+CCD"),
    ("NO", "CAB+CCD+BPH"),
    ("BPH", "CCD"),
    ("BPH", "CAB"),
    ("CAB", "CCD"),
)

Comparison = dict[str, Repeats]


def prostate() -> dict[str, Comparison]:
    X, sheet = load_cohort("prostate_seldi_adam")
    comparisons = {}
    for control, case in COMPARISONS:
        is_case = sheet["label"].isin(case.split("+"))
        compared = is_case | (sheet["label"] == control)
        comparisons[f"{control} against {case}"] = _compare(X[compared], is_case[compared])
    return comparisons


def liver() -> dict[str, Comparison]:
    X, sheet = load_cohort("liver_seldi_ward")
    subjects = sheet["meta_subject"]
    is_case = sheet["label"].groupby(subjects).first() == "HCC"
    return {"no HCC against HCC": _compare(X.groupby(subjects).mean(), is_case)}


def _compare(X: pd.DataFrame, is_case: pd.Series) -> Comparison:
    peaks = X.rename(columns=lambda mass: f"{float(mass):.2f}")
    return {
        name: on_splits(estimator, peaks, is_case.to_numpy(int), n_splits, 0, TRAIN_FRACTION)
        for name, (estimator, n_splits) in METHODS.items()
    }
