"""`rocpanel run`: choose and validate a panel, and write its report and locked model."""

from typing import Any

import pandas as pd

from rocpanel.analysis import Analysis, analyse, class_pairs, pairwise_table
from rocpanel.cli import terminal
from rocpanel.cli.call import Call
from rocpanel.cli.record import results_of
from rocpanel.common.names import counted
from rocpanel.compiled import on_first_compilation
from rocpanel.estimators import BasePanel
from rocpanel.estimators.choice import classifier_for
from rocpanel.inspection import inspect_study, require_no_leaks
from rocpanel.options.classifiers import METHOD_OPTIONS, ClassifierOptions, MethodOptions
from rocpanel.options.reading import ReadOptions
from rocpanel.options.validation import SplitOptions, ValidationOptions
from rocpanel.readers.name_files import read_candidates
from rocpanel.readers.purposes import read_for_pairs, read_for_training
from rocpanel.report import write_pairwise, write_run
from rocpanel.study import Study

_PAIRWISE_FILES = ("report.html", "summary.json", "pairwise.csv")
_FILES = ("report.html", "summary.json", "model.json", "panel.csv", "splits.csv", "substitutes.csv")
_COMPILING = (
    "Compiling the numerical code for this machine. That takes up to half a minute, and is kept "
    "for later runs."
)


def execute(call: Call) -> None:
    asked = MethodOptions(**call.keywords(MethodOptions))
    method, pairwise = asked.method, asked.pairwise
    classifier = classifier_for(
        method,
        random_state=SplitOptions(**call.keywords(SplitOptions)).random_state,
        **call.keywords(ClassifierOptions, *METHOD_OPTIONS.values()),
    )
    data, reading = call.files["data"], call.keywords(ReadOptions)
    if pairwise:
        study = read_for_pairs(data, classifier.specificity, **reading)
    else:
        study = read_for_training(data, **reading)
    if "candidates" in call.values:
        classifier.candidates = read_candidates(call.values["candidates"], study.X.columns)

    panel = MethodOptions, ClassifierOptions, METHOD_OPTIONS[method]
    folder, provenance = results_of(call, ReadOptions, SplitOptions, *panel)
    with folder.claim(_PAIRWISE_FILES if pairwise else _FILES) as staging:
        terminal.announce(study)
        analyses = _analyse_each(
            list(class_pairs(study)) if pairwise else [study],
            classifier,
            checkpoint=folder.checkpoint,
            **call.keywords(ValidationOptions),
        )
        if pairwise:
            write_pairwise(analyses, staging, provenance)
        else:
            write_run(analyses[0], staging, provenance)

    terminal.result(f"\n{_pairs_text(analyses) if pairwise else analyses[0]}\n")
    if warnings := {sentence for analysis in analyses for sentence in analysis.warnings}:
        terminal.result(f"This result has {counted(len(warnings), 'warning')}: see the report.")
    if not pairwise:
        terminal.result(f"Model:  {folder.path / 'model.json'}")
    terminal.result(f"Report: {folder.path / 'report.html'}")


def _analyse_each(studies: list[Study], classifier: BasePanel, **options: Any) -> list[Analysis]:
    """All that is wrong with any of the studies is said before the first is fitted."""
    inspections = [inspect_study(study) for study in studies]
    for inspection in inspections:
        require_no_leaks(inspection)
    terminal.warn(*(sentence for inspection in inspections for sentence in inspection.warnings))
    analyses = []
    with on_first_compilation(lambda: terminal.note(_COMPILING)):
        for number, (study, inspection) in enumerate(zip(studies, inspections, strict=True), 1):
            if len(studies) > 1:
                control, case = study.classes
                terminal.note(f"Pair {number} of {len(studies)}: {case} against {control}.")
            analyses.append(analyse(study, classifier, inspection=inspection, **options))
            terminal.warn(*analyses[-1].warnings)
    return analyses


def _pairs_text(analyses: list[Analysis]) -> str:
    pairs = pairwise_table(analyses)
    bounds = zip(pairs["auc_low"], pairs["auc_high"], strict=True)
    columns = {
        "Case": pairs["case"],
        "Control": pairs["control"],
        "Held-out AUC": pairs["auc"].map("{:.3f}".format),
        "95% interval": [f"{low:.3f} to {high:.3f}" for low, high in bounds],
        "p (Holm)": pairs["p_holm"].map("{:.3g}".format).replace("nan", "not tested"),
        "Markers": pairs["n_markers"],
        "Verdict": pairs["verdict"].str.replace("_", " "),
    }
    return str(pd.DataFrame(columns).to_string(index=False))
