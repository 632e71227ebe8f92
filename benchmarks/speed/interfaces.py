"""Each thing that a user calls, on a small study and a large one."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.cohorts import data_folder
from benchmarks.speed.tasks import seconds
from rocpanel import PanelClassifier, TGDRClassifier, evaluate, validate
from rocpanel.analysis import analyse
from rocpanel.outcomes import outcome_of
from rocpanel.report import write_run
from rocpanel.study import Study

SHAPES = ((90, 1_000), (3_000, 5_000))
N_SPLITS = 20
PROTOCOL = """
import sys
from rocpanel import TGDRClassifier, read_study, validate

study = read_study(sys.argv[1], label="label", case="tumor")
sizes = {"n_splits": 1000, "n_permutations": 1000, "splits_per_permutation": 1}
validate(TGDRClassifier(), study.X, study.y, **sizes)
"""


def _study(n: int, p: int, n_classes: int = 2) -> tuple[pd.DataFrame, np.ndarray]:
    y = np.arange(n) // 2 % n_classes
    logs = np.random.default_rng(0).normal(5, 1, (n, p))
    logs[:, :8] += np.outer(y, np.linspace(1, 0.3, 8))
    return pd.DataFrame(np.exp(logs), columns=[f"m{j}" for j in range(p)]), y


def _calls(n: int, p: int, folder: Path) -> dict:
    X, y = _study(n, p)
    X3, y3 = _study(n, p, 3)
    clinical = X.assign(
        age=np.random.default_rng(1).normal(60, 9, n), site=np.tile([*"abc"], n // 3)
    )
    fitted = PanelClassifier().fit(X, y)
    options = {"n_splits": N_SPLITS, "n_permutations": 0, "n_jobs": 1, "progress": False}
    study = Study(X, pd.Series(y), outcome_of(("control", "case")))
    analysis = analyse(study, PanelClassifier(), **options)

    def validating(classifier, X=X, y=y, **design):
        return lambda: validate(classifier, X, y, **options, **design)

    def report():
        with TemporaryDirectory(dir=folder) as empty:
            write_run(analysis, Path(empty))

    return {
        "`fit`": lambda: PanelClassifier().fit(X, y),
        "`predict_proba`": lambda: fitted.predict_proba(X),
        "`evaluate`": lambda: evaluate(fitted, X, y),
        "`substitutes`": lambda: fitted.substitutes(X, y),
        "`validate`": validating(PanelClassifier()),
        "with baselines": validating(PanelClassifier(), baselines=True),
        "with groups": validating(PanelClassifier(), groups=np.arange(n) // 2),
        "with 3 batches": validating(PanelClassifier(), batches=np.arange(n) * 3 // n),
        "with covariates": validating(PanelClassifier(covariates=["age", "site"]), clinical),
        "with a specificity": validating(PanelClassifier(specificity=0.9)),
        "with 3 classes": validating(PanelClassifier(), X3, y3),
        "with 3 ordered classes": validating(PanelClassifier(order=[0, 1, 2]), X3, y3),
        "with 3 classes, TGDR": validating(TGDRClassifier(), X3, y3),
        "the report and all files": report,
    }


def measure_python() -> pd.DataFrame:
    """Seconds: the faster of two calls."""
    with TemporaryDirectory() as folder:
        columns = {
            f"{n:,} x {p:,}": {
                name: min(seconds(call), seconds(call))
                for name, call in _calls(n, p, Path(folder)).items()
            }
            for n, p in SHAPES
        }
    return pd.DataFrame(columns).rename_axis("call")


def _command(*arguments: object, repeats: int = 3, **environment: str) -> float:
    line = [Path(sys.executable).with_name("rocpanel"), *map(str, arguments)]
    options = {"check": True, "capture_output": True, "env": os.environ | environment}
    return min(seconds(subprocess.run, line, **options) for _ in range(repeats))


def measure_commands() -> pd.Series:
    """Seconds from start to exit, on two cores."""
    colon = data_folder() / "sets" / "colon_alon.csv.gz"
    with TemporaryDirectory() as name:
        folder = Path(name)
        run = (
            "run",
            colon,
            "--label",
            "label",
            "--case",
            "tumor",
            "--force",
            "--out",
            folder / "run",
        )
        protocol = ("--splits", 1000, "--permutations", 1000, "--splits-per-permutation", 1)
        times = {"`--help`": _command("--help")}
        for method in ("panel", "tgdr", "ptifs"):
            times[f"`run` on Colon, `--method {method}`"] = _command(
                *run, "--method", method, repeats=2
            )
        script = [sys.executable, "-c", PROTOCOL, colon]
        times["The 2005 protocol on Colon, as a script"] = min(
            seconds(subprocess.run, script, check=True, capture_output=True) for _ in range(2)
        )
        times["The same by `run`, which adds baselines and a report"] = _command(
            *run, "--method", "tgdr", *protocol, repeats=2
        )
        brief = (*run, "--splits", 2, "--permutations", 0)
        for method in ("panel", "ptifs"):
            fresh = str(folder / method)
            cold = _command(*brief, "--method", method, repeats=1, NUMBA_CACHE_DIR=fresh)
            warm = _command(*brief, "--method", method, repeats=1, NUMBA_CACHE_DIR=fresh)
            times[f"Compilation, `--method {method}`"] = cold - warm
        X, y = _study(100_000, 50)
        PanelClassifier().fit(X[:500], y[:500]).save(folder / "model.json")
        for n in (100, len(X)):
            X[:n].rename("s{}".format).to_csv(
                folder / "new.csv", index_label="sample", float_format="%.5g"
            )
            score = ("score", folder / "model.json", folder / "new.csv", "--force")
            times[f"`score`, {n:,} samples x 50"] = _command(*score, "--out", folder / "scores.csv")
    return pd.Series(times, name="seconds").rename_axis("command")
