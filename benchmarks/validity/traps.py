"""Studies in which a claim of evidence would be false, and tests that should find what is true."""

import warnings
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from benchmarks.validity import measurements as settings
from benchmarks.validity.designs import COVARIATE_SHIFT, SITE_FEATURES, SITE_SHIFT, Design
from rocpanel import InputError, PanelClassifier, PanelWarning, evaluate, inspect_study, validate
from rocpanel.analysis.features import FALSE_DISCOVERY_RATE, describe_features
from rocpanel.fitting.tuning import learn_values
from rocpanel.inspection import require_no_faults
from rocpanel.outcomes import outcome_of
from rocpanel.study import Design as StudyDesign
from rocpanel.study import Schema, Study

N_CANDIDATES, N_FOR_POWER, SPLITS_FOR_POWER = 5, 200, 10


def _study(X, y, covariates=None, metadata=None, batches=None) -> Study:
    table = pd.DataFrame(X).add_prefix("m").assign(**covariates or {})
    return Study(
        table,
        pd.Series(y, name="label"),
        outcome_of([str(code) for code in np.unique(y)]),
        StudyDesign.of(len(y), batches=batches),
        Schema().with_covariates(table, covariates or ()),
        metadata=pd.DataFrame(metadata),
    )


def _level(study: Study, rng: np.random.Generator, classifier=None, **options) -> str:
    """The verdict as a run reaches it, which is after the checks of the design."""
    inspection = inspect_study(study)
    try:
        require_no_faults(inspection)
    except InputError:
        return "stopped"
    quick = {
        "n_splits": settings.NOISE_SPLITS,
        "n_permutations": settings.PERMUTATIONS,
        "splits_per_permutation": settings.SPLITS_PER_PERMUTATION,
        "baselines": bool(study.covariates),
    }
    result = validate(
        classifier or PanelClassifier(),
        study,
        random_state=rng,
        n_jobs=1,
        progress=False,
        **quick | options,
    )
    return replace(result, doubts=inspection.doubts).verdict.level


def _noise(rng, n=60, n_features=50):
    return rng.standard_normal((n, n_features)), np.arange(n) % 2


def own_list(rng):
    study = _study(*_noise(rng, n_features=200))
    return _level(
        study, rng, PanelClassifier(candidates=PanelClassifier(n_markers=5).fit(study).markers_)
    )


def hidden_plate(rng, tie):
    X, y = _noise(rng, 80)
    plates = np.where(rng.random(80) < tie, y, 1 - y)
    X[:, :SITE_FEATURES] += SITE_SHIFT * plates[:, None]
    return _level(_study(X, y, metadata={"plate": (plates + 1).astype(str)}), rng)


def hidden_patient(rng):
    X, y, patients, _ = Design("", (20, 20), "replicates").draw(rng)
    return _level(_study(X, y, metadata={"patient_id": [f"P{p}" for p in patients]}), rng)


def one_site(rng):
    X, y = _noise(rng, 160)
    X[:100, :3] += 1.5 * y[:100, None]
    return _level(_study(X, y, batches=np.repeat([0, 1, 2], [100, 30, 30])), rng)


def classes_alike(rng):
    X, y = rng.standard_normal((60, 50)), np.arange(60) % 3
    X[y == 2, :3] += 2
    return _level(_study(X, y), rng)


def dense_noise(rng):
    """Here the false claim is that there is a signal at all."""
    level = _level(_study(*_noise(rng, n_features=200)), rng, baselines=True)
    return "evidence" if level == "diffuse" else level


def _with_copies(rng, n=100) -> Study:
    """Two real covariates, one of them skewed, and markers that copy them with noise."""
    X, y = _noise(rng, n, 20)
    first, second = rng.standard_normal((2, n)) + COVARIATE_SHIFT * y
    X[:, :5] = X[:, :5] / 2 + first[:, None]
    X[:, 5:10] = X[:, 5:10] / 2 + (first + second)[:, None]
    return _study(X, y, {"ca19_9": np.exp(2 * first), "age": 60 + 10 * second})


def copied_covariates(rng):
    return _level(_with_copies(rng), rng)


def copied_in_a_new_cohort(rng):
    model = PanelClassifier(include=["m0", "m5", "m15"]).fit(_with_copies(rng))
    with warnings.catch_warnings(action="ignore", category=PanelWarning):
        return evaluate(model, _with_copies(rng, 200)).verdict.level


TRAPS = {
    "Noise, with its own panel as the candidates": own_list,
    "A plate with 65% of each class, not given": lambda rng: hidden_plate(rng, 0.65),
    "A plate with 80% of each class, not given": lambda rng: hidden_plate(rng, 0.8),
    "Patients in duplicate, not given": hidden_patient,
    "A signal at the largest of three sites only": one_site,
    "Three classes, two of them alike": classes_alike,
    "Noise, for the claim of a signal that no small panel holds": dense_noise,
    "Markers that only copy two covariates": copied_covariates,
    "The same, in `evaluate`": copied_in_a_new_cohort,
}


def false_claims(name: str, n_sets: int, seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    levels = np.array([TRAPS[name](rng) for _ in range(n_sets)])
    return {"stopped": np.mean(levels == "stopped"), "evidence": np.mean(levels == "evidence")}


def added_value(gain: float, n_sets: int, seed: int) -> dict[str, float]:
    """How often one marker among a few, which adds `gain` to a covariate's AUC, is credited."""
    rng, rows = np.random.default_rng([seed, round(1000 * gain)]), []
    together = stats.norm.ppf(stats.norm.cdf(COVARIATE_SHIFT / 2**0.5) + gain) * 2**0.5
    for _ in range(n_sets):
        X, y = _noise(rng, N_FOR_POWER, N_CANDIDATES)
        X[:, 0] += y * np.sqrt(max(together**2 - COVARIATE_SHIFT**2, 0))
        age = rng.standard_normal(N_FOR_POWER) + COVARIATE_SHIFT * y
        deviances = [
            2
            * log_loss(
                y, LogisticRegression(C=1e12).fit(inputs, y).predict_proba(inputs), normalize=False
            )
            for inputs in (age[:, None], np.c_[age, X])
        ]
        level = _level(_study(X, y, {"age": age}), rng, splits_per_permutation=SPLITS_FOR_POWER)
        rows.append(
            (level == "evidence", stats.chi2.sf(deviances[0] - deviances[1], N_CANDIDATES) <= 0.05)
        )
    return dict(zip(("evidence", "likelihood_ratio"), np.mean(rows, axis=0), strict=True))


def discoveries(design: Design, n_sets: int, seed: int) -> dict[str, float]:
    rng, rows = settings.generator(design, seed, 2), []
    for _ in range(n_sets):
        X, y, groups, batches = design.draw(rng)
        task = design.classifier().prepare(X, y, groups=groups, batches=batches)
        maker = learn_values(task.matrix, np.arange(len(y)), task.labels, task.plan, rng)
        q_values = describe_features(task, maker, pd.Series(dtype=float))["q_value"]
        found = q_values[task.names.features].to_numpy() <= FALSE_DISCOVERY_RATE
        rows.append(
            (found[design.n_true :].sum() / max(found.sum(), 1), found[: design.n_true].mean())
        )
    return dict(zip(("false_share", "found_share"), np.mean(rows, axis=0), strict=True))
