import json
import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from rocpanel.cli import main
from rocpanel.cli.commands import evaluate, run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    """60 samples, also saved as cohort.csv in a new working folder. m0 and m1 rise with stage."""
    rng = np.random.default_rng(0)
    stage = rng.permutation(np.repeat([0, 0, 1, 2], 15))
    values = rng.normal(size=(60, 12))
    values[:, :2] += 1.2 * stage[:, None]
    table = pd.DataFrame(np.exp(values + 5).round(2), columns=[f"m{j}" for j in range(12)])
    table.insert(0, "sample", [f"s{i}" for i in range(60)])
    table.insert(1, "label", np.where(stage > 0, "case", "control"))
    table.insert(2, "stage", np.array(["none", "early", "late"])[stage])
    table.insert(3, "sex", rng.choice(["F", "M"], 60))
    monkeypatch.chdir(tmp_path)
    table.to_csv("cohort.csv", index=False)
    return table


@pytest.fixture
def rocpanel(cohort, capsys):
    """Runs a command line in this process. `run` gets few splits unless it says otherwise."""

    def call(line):
        words = shlex.split(line)
        for flag, value in (("--splits", "4"), ("--permutations", "0"), ("--jobs", "1")):
            if words[0] in ("run", "demo") and flag not in words:
                words += [flag, value]
        return Outcome(main(words), *capsys.readouterr())

    return call


@pytest.fixture
def refused(rocpanel):
    """Runs a command line that must be refused, and gives the message."""

    def call(line):
        status, out, err = rocpanel(line)
        assert (status, out) == (2, "")
        return err[err.index("Error: ") :]

    return call


@pytest.fixture
def reported(monkeypatch):
    """What the commands hand to the report, which is not drawn."""
    handed = []

    def write(result, folder, provenance, *_):
        handed.append(result)
        Path(folder, "summary.json").write_text(json.dumps({"run_id": provenance.run_id}))

    monkeypatch.setattr(run, "write_run", write)
    monkeypatch.setattr(run, "write_pairwise", write)
    monkeypatch.setattr(evaluate, "write_evaluation", write)
    return handed
