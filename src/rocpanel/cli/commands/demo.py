"""`rocpanel demo`: the other commands, on the breast cancer cohort that scikit-learn ships."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

from rocpanel.cli import terminal
from rocpanel.cli.call import Call, as_argument
from rocpanel.cli.commands import evaluate, run, score, transfer
from rocpanel.cli.parser import parse
from rocpanel.common.results import save_table
from rocpanel.options.output import DemoOutput
from rocpanel.options.validation import ValidationOptions

_KNOWN_CONTROLS = 15


def execute(call: Call) -> None:
    folder: Path = call.values.get("out", DemoOutput.out)
    terminal.note(
        "The Wisconsin diagnostic breast cancer cohort: 30 measurements of cell nuclei in 569 "
        "biopsies.\nEvery third biopsy is kept back, to play the part of new samples. The same "
        "biopsies in made-up units play the part of a second laboratory."
    )
    cohort = _cohort()
    kept_back = cohort.index % 3 == 2
    tables = {"cohort.csv": cohort[~kept_back], "new.csv": cohort[kept_back]}
    tables["lab_reference.csv"], tables["lab_new.csv"] = _at_another_lab(cohort[kept_back])
    for name, table in tables.items():
        save_table(folder / name, table, (), call.force)

    def path(name: str) -> str:
        return as_argument(folder / name)

    label, model = ["--label", "diagnosis"], path("model.json")
    training = [*label, "--case", "malignant", *call.words(*call.keywords(ValidationOptions))]
    reference, moved = (
        [path("lab_reference.csv"), *label, "--control", "benign"],
        path("lab_model.json"),
    )
    for command, arguments in (
        (run, ["run", path("cohort.csv"), *training, "--out", path("")]),
        (score, ["score", model, path("new.csv"), "--out", path("scores.csv")]),
        (evaluate, ["evaluate", model, path("new.csv"), *label, "--out", path("evaluation")]),
        (transfer, ["transfer", model, *reference, "--out", moved]),
        (evaluate, ["evaluate", moved, path("lab_new.csv"), *label, "--out", path("lab")]),
    ):
        step = parse([*arguments, *call.words("force")])
        assert step
        terminal.note(f"\n$ {step.line()}")
        command.execute(step)
    terminal.result(f"\nThe demo is done. Open its report in a browser: {folder / 'report.html'}")


def _at_another_lab(cohort: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A reference in which only some controls are known, and the other samples."""
    table, measured = cohort.reset_index(drop=True), cohort.columns[2:]
    table[measured] = (table[measured] * np.linspace(1.3, 2, len(measured))).round(6)
    reference, rest = table[table.index % 3 == 0], table[table.index % 3 > 0]
    known = reference["diagnosis"][reference["diagnosis"] == "benign"].head(_KNOWN_CONTROLS)
    return reference.assign(diagnosis=known), rest


def _cohort() -> pd.DataFrame:
    source = load_breast_cancer(as_frame=True)
    table = source.data.rename(columns=lambda name: name.replace(" ", "_"))
    table.insert(0, "sample", [f"biopsy_{row + 1:03}" for row in table.index])
    table.insert(1, "diagnosis", source.target_names[source.target])
    return table
