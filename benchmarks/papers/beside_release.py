"""TGDR's test AUC on given splits, in a form that the last release can run too."""

import numpy as np

from rocpanel import TGDRClassifier, roc


def tgdr_aucs(options: dict, X: np.ndarray, y: np.ndarray, splits: list) -> np.ndarray:
    known = {name: options[name] for name in TGDRClassifier().get_params() if name in options}
    aucs = []
    for seed, (train, test) in enumerate(splits):
        panel = TGDRClassifier(**known, random_state=seed).fit(X[train], y[train])
        aucs.append(roc.auc(y[test], panel.decision_function(X[test])))
    return np.array(aucs)
