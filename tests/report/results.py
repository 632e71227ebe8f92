"""Small real analyses of each kind, made once for the tests of the figures and the report."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

from rocpanel import PanelClassifier, PanelWarning, PTIFSClassifier, TGDRClassifier, evaluate
from rocpanel.analysis import analyse, class_pairs
from rocpanel.study import Exclusion
from tests.studies import study_from

HOSTILE_MARKERS = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    r"$\frac{$ and $x^2$",
    "_leading underscore",
    "蛋白質-1 🧬",
    "=SUM(A1:A9)",
    "{{ 7 * 7 }} &amp; bell\x07",
    "sp|P01023|A2MG_HUMAN Alpha-2-macroglobulin OS=Homo sapiens OX=9606 GN=A2M PE=1 SV=3",
    ";".join(f"Q{number}WWT3" for number in range(20)),
]
HOSTILE_CLASSES = ("_healthy $a$ <b>volunteers", '../hepatocellular_"carcinoma"+cholangiocarcinoma')
THREE_CLASSES = (*HOSTILE_CLASSES, "W" * 45)
QUICK = {"n_splits": 8, "n_permutations": 19, "splits_per_permutation": 2}


def study(classes=("control", "case"), *, n=90, shift=1.2, names=(), seed=0, **design):
    """Intensities with gaps. Nine features carry signal, and two others are like two of them."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % len(classes)
    logs = rng.normal(size=(n, 24))
    logs[:, :9] += shift * y[:, None] * (-1) ** np.arange(9)
    logs[:, 9:11] = logs[:, :2] + rng.normal(size=(n, 2))
    values = np.where(rng.random(logs.shape) < 0.02, np.nan, np.exp(logs + 6))
    columns = [*names, *(f"P{number}" for number in range(len(names), 24))]
    X = pd.DataFrame(values, [f"s{number}" for number in range(n)], columns)
    return study_from(X, y, tuple(classes), source="cohort <1>.csv", **design)


def clinical_study():
    plain, rng = study(n=120), np.random.default_rng(1)
    sites = np.array(["Leeds", "<i>Uppsala", "Kyoto"])[np.arange(120) // 40]
    sites[1:12:2] = "cases only"
    smoking = rng.choice(["Never", "former ", "<b>current", None], 120, p=[0.4, 0.3, 0.25, 0.05])
    return study_from(
        plain.X.assign(age=rng.normal(60, 9, 120) + 4 * plain.y, smoking=smoking),
        plain.y,
        plain.classes,
        source=plain.source,
        covariates=("age", "smoking"),
        batches=pd.Series(sites, plain.X.index),
        groups=pd.Series(np.arange(120) // 2, plain.X.index),
        exclusions=(
            Exclusion("sample", "no label", ("patient-007", "patient-008")),
            Exclusion("feature", "text, not numbers", ("<u>notes",)),
        ),
        notes=("A note about <em>the file.",),
    )


def run(of, classifier, **options):
    return analyse(of, classifier, n_jobs=1, progress=False, **QUICK | options)


def evaluation(model, X, y, **design):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PanelWarning)  # the gaps are meant, and reach the report
        return evaluate(model, X, y, **design)


def _hostile(classes=HOSTILE_CLASSES, **options):
    return study(classes, names=HOSTILE_MARKERS, **options)


def _all_hostile():
    return PanelClassifier(n_markers=len(HOSTILE_MARKERS), include=HOSTILE_MARKERS)


def _on_new_cohort(model, **design):
    cohort = _hostile(model.classes, seed=5)
    return evaluation(model, cohort.X, cohort.y, **design)


_MAKERS = {
    "signal": lambda: run(_hostile(), _all_hostile()),
    "noise": lambda: run(study(shift=0), PanelClassifier()),
    "multiclass": lambda: run(_hostile(THREE_CLASSES, n=91), _all_hostile(), n_permutations=0),
    "ordered": lambda: run(
        _hostile(THREE_CLASSES, ordered=True), PanelClassifier(), n_permutations=0
    ),
    "clinical": lambda: run(clinical_study(), PanelClassifier(max_markers=4, specificity=0.9)),
    "tgdr": lambda: run(_hostile(), TGDRClassifier(tau=[0, 1], max_steps=40), n_permutations=0),
    "ptifs": lambda: run(_hostile(), PTIFSClassifier(), n_splits=1, n_permutations=0),
    "evaluate": lambda: _on_new_cohort(result("signal").model, batches=np.arange(90) // 45),
    "evaluate-multiclass": lambda: _on_new_cohort(result("multiclass").model),
    "pairwise": lambda: [
        run(pair, PanelClassifier(n_markers=2), n_permutations=59, splits_per_permutation=1)
        for pair in class_pairs(_hostile(THREE_CLASSES))
    ],
}
KINDS = list(_MAKERS)


@cache
def result(kind):
    return _MAKERS[kind]()
