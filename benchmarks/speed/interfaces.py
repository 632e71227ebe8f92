"""Each option and command, through the command and through Python, at two sizes."""

import compileall
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import rocpanel
from benchmarks.speed.runs import command
from benchmarks.speed.tasks import METHODS, seconds
from rocpanel import PanelClassifier, SurvivalPanel, analyse, read_study
from rocpanel.analysis import analyse_pairs

SIZES, N_FEATURES = (300, 3000), 500
PLAIN, LABEL = "`run`", {"label": "label"}
# The options of the reader, and the others.
RUNS = {
    PLAIN: (LABEL, {}),
    "TGDR": (LABEL, {"method": "tgdr"}),
    "PTIFS": (LABEL, {"method": "ptifs"}),
    "a specificity": (LABEL, {"specificity": 0.9}),
    "5 classes": ({"label": "kind", "multiclass": True}, {}),
    "5 classes, pairwise": ({"label": "kind", "multiclass": True}, {"pairwise": True}),
    "30 batches, and groups": (LABEL | {"batch": "plate", "group": "patient"}, {}),
    "a covariate, a comparison": (LABEL | {"covariates": "age"}, {"compare": "psa"}),
    "3 cohorts": (LABEL | {"cohort": "cohort"}, {}),
    "a time to an event": ({"time": "time", "event": "event"}, {}),
}


def _write_study(path: Path, n: int, seed: int) -> pd.DataFrame:
    """Write the values, and return every column that describes a sample."""
    rng, places = np.random.default_rng(seed), np.arange(n)
    y, kind, ids = places // 2 % 2, rng.integers(5, size=n), [f"s{i}" for i in places]
    logs = rng.normal(5, 1, (n, N_FEATURES))
    logs[:, :8] += np.outer(y, np.linspace(1, 0.3, 8))
    logs[:, 10:15] += kind[:, None] == np.arange(5)
    values = pd.DataFrame(np.exp(logs), ids).add_prefix("m")
    values.to_csv(path, index_label="sample", float_format="%.5g")
    described = {
        "label": y,
        "kind": np.array([*"abcde"])[kind],
        "plate": places * 30 // n,
        "patient": places // 2,
        "cohort": places * 3 // n,
        "age": rng.normal(60 + 5 * y, 9),
        "psa": rng.lognormal(y),
        "time": rng.exponential(np.exp(5 - logs[:, 20])),
        "event": (rng.random(n) < 0.6).astype(int),
    }
    return pd.DataFrame(described, pd.Index(ids, name="sample"))


def _flags(options: dict) -> list:
    names = {"covariates": "covariate"}
    pairs = ((f"--{names.get(name, name)}", value) for name, value in options.items())
    return [word for pair in pairs for word in pair if word is not True]


def _in_python(data: Path, sheet: Path, reading: dict, options: dict) -> None:
    options, study = dict(options), read_study(data, samples=sheet, **reading)
    method = METHODS[options.pop("method").upper()] if "method" in options else PanelClassifier
    if "time" in reading:
        classifier = SurvivalPanel()
    else:
        classifier = method(specificity=options.pop("specificity", None))
    work = analyse_pairs if options.pop("pairwise", False) else analyse
    work(study, classifier, progress=False, **options)


def _measure_size(n: int, folder: Path) -> dict[str, tuple[float, float]]:
    data, new, sheet = (folder / f"{name}.csv" for name in ("data", "new", "sheet"))
    described, times = _write_study(data, n, 0), {}
    for number, (name, (reading, options)) in enumerate(RUNS.items()):
        named = [value for value in (reading | options).values() if value in described]
        described[named].to_csv(sheet)
        given = reading | options
        if "pairwise" in given:  # which the command takes in place of it
            del given["multiclass"]
        line = "run", data, "--samples", sheet, *_flags(given)
        by_command = command(*line, "--out", folder / str(number)).seconds
        times[name] = by_command, seconds(_in_python, data, sheet, reading, options)

    _write_study(new, n, 1)[["label"]].to_csv(sheet)
    file, labelled = folder / "0" / "model.json", ("--samples", sheet, "--label", "label")
    model = rocpanel.load_model(file)

    def study():
        return read_study(new, samples=sheet, **LABEL)

    others = {
        "inspect": ((new, *labelled), lambda: rocpanel.inspect_study(study())),
        "score": ((file, new, "--out", folder / "s.csv"), lambda: model.score(study())),
        "evaluate": (
            (file, new, *labelled, "--out", folder / "e"),
            lambda: rocpanel.evaluate(model, study()),
        ),
        "transfer": (
            (file, new, *labelled, "--control", 0, "--case", 1, "--out", folder / "t.json"),
            lambda: rocpanel.transfer(model, study()),
        ),
        "plan": ((file,), lambda: rocpanel.plan_study(model)),
    }
    for name, (arguments, call) in others.items():
        times[f"`{name}`"] = command(name, *arguments).seconds, seconds(call)
    return times


def warm_up() -> None:
    """Compile every kernel, which is no part of any timing."""
    compileall.compile_dir(rocpanel.__path__[0], quiet=1)  # as pip did for the release
    with TemporaryDirectory() as name:
        data, sheet = Path(name, "data.csv"), Path(name, "sheet.csv")
        described = _write_study(data, SIZES[0], 0)
        for reading, options in RUNS.values():
            described[[v for v in (reading | options).values() if v in described]].to_csv(sheet)
            _in_python(data, sheet, reading, options | {"n_splits": 1, "n_permutations": 1})


def measure() -> pd.DataFrame:
    columns = {}
    for n in SIZES:
        with TemporaryDirectory() as name:
            times = pd.DataFrame(_measure_size(n, Path(name)), ["command", "Python"]).T
        columns |= {f"{way}, {n:,}": times[way] for way in times}
    return pd.DataFrame(columns).sort_index(axis=1, key=lambda names: names.str.islower() * -1)
