"""`rocpanel demo`: the other commands, on the breast cancer cohort that scikit-learn ships."""

from pathlib import Path

import pandas as pd
from sklearn.datasets import load_breast_cancer

from rocpanel.cli import terminal
from rocpanel.cli.call import Call, as_argument
from rocpanel.cli.commands import evaluate, run, score
from rocpanel.cli.parser import parse
from rocpanel.common.results import save_table
from rocpanel.options.output import DemoOutput
from rocpanel.options.validation import ValidationOptions


def execute(call: Call) -> None:
    folder: Path = call.values.get("out", DemoOutput.out)
    terminal.note(
        "The Wisconsin diagnostic breast cancer cohort: 30 measurements of cell nuclei in 569 "
        "biopsies.\nEvery third biopsy is kept back, to play the part of new samples."
    )
    cohort = _cohort()
    kept_back = cohort.index % 3 == 2
    for name, table in (("cohort.csv", cohort[~kept_back]), ("new.csv", cohort[kept_back])):
        save_table(folder / name, table, (), call.force)

    def path(name: str) -> str:
        return as_argument(folder / name)

    label, model = ["--label", "diagnosis"], path("model.json")
    training = [*label, "--case", "malignant", *call.words(*call.keywords(ValidationOptions))]
    for command, arguments in (
        (run, ["run", path("cohort.csv"), *training, "--out", path("")]),
        (score, ["score", model, path("new.csv"), "--out", path("scores.csv")]),
        (evaluate, ["evaluate", model, path("new.csv"), *label, "--out", path("evaluation")]),
    ):
        step = parse([*arguments, *call.words("force")])
        assert step
        terminal.note(f"\n$ {step.line()}")
        command.execute(step)
    terminal.result(f"\nThe demo is done. Open its report in a browser: {folder / 'report.html'}")


def _cohort() -> pd.DataFrame:
    source = load_breast_cancer(as_frame=True)
    table = source.data.rename(columns=lambda name: name.replace(" ", "_"))
    table.insert(0, "sample", [f"biopsy_{row + 1:03}" for row in table.index])
    table.insert(1, "diagnosis", source.target_names[source.target])
    return table
