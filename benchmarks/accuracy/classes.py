"""One shared panel for several classes, beside the multinomial lasso."""

import numpy as np
import pandas as pd

from benchmarks.cohorts import TRANSFORMS, load_cohort, make_splits
from benchmarks.peers import fit_peer
from rocpanel import PanelClassifier, TGDRClassifier, roc, validate

SIZE = 10
UNORDERED = {"srbct_khan": "log2", "lymphoma_alizadeh": "none", "prostate_seldi_adam": "log1p"}
ORDERED = {
    "gastric_nmr_chan": ["healthy", "benign", "gastric_cancer"],
    "dementia_3group": ["CDR0", "CDR0.5", "CDR1"],
}


def measure_unordered(n_splits: int, seed: int) -> pd.DataFrame:
    rows = {}
    for name, transform in UNORDERED.items():
        values, sheet = load_cohort(name)
        X, y = np.ascontiguousarray(values), pd.factorize(sheet["label"])[0]
        splits = make_splits(y, n_splits, seed)
        peers = fit_peer("multinomial_lasso", TRANSFORMS[transform](X), y, splits, [SIZE])[SIZE]
        aucs = []
        for (train, test), peer in zip(splits, peers, strict=True):
            model = PanelClassifier(n_markers=SIZE).fit(X[train], y[train]).model_
            outputs = (model.scores(X[test]), model.predict_proba(X[test]))
            outputs += (peer.scores, peer.probabilities)
            aucs.append([roc.one_versus_rest_auc(y[test], output) for output in outputs])
        rows[name] = np.mean(aucs, axis=0)
    columns = [f"{who} {what}" for who in ("our", "lasso") for what in ("scores", "probabilities")]
    return pd.DataFrame(rows, columns).T.rename_axis("cohort")


def measure_ordered(n_splits: int, seed: int) -> pd.DataFrame:
    rows = []
    for name, order in ORDERED.items():
        values, sheet = load_cohort(name)
        for label, method in (("default", PanelClassifier), ("TGDR", TGDRClassifier)):
            result = validate(
                method(order=order, normalise="no"),
                values,
                sheet["label"],
                n_splits=n_splits,
                n_permutations=0,
                random_state=seed,
                n_jobs=1,
                progress=False,
            )
            rows.append((name, label, result.auc, result.splits["n_markers"].mean()))
    return pd.DataFrame(rows, columns=["cohort", "method", "VUS", "markers"])
