"""`rocpanel run`: choose and validate a panel, and write its report and locked model."""

from dataclasses import replace
from typing import Any

import pandas as pd

from rocpanel.analysis import Analysis, analyse, class_pairs, pairwise_table
from rocpanel.cli import inputs, terminal
from rocpanel.cli import options as o
from rocpanel.cli.name_files import read_candidates
from rocpanel.cli.outputs import ResultsFolder
from rocpanel.cli.parser import Call
from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, listing
from rocpanel.compiled import on_first_compilation
from rocpanel.estimators import BasePanel, PanelClassifier, PTIFSClassifier, TGDRClassifier
from rocpanel.inspection import inspect_study, require_no_leaks
from rocpanel.readers import read_study
from rocpanel.report import write_pairwise, write_run
from rocpanel.study import Study
from rocpanel.validation import validate

METHODS: dict[str, type[BasePanel]] = {
    "panel": PanelClassifier,
    "tgdr": TGDRClassifier,
    "ptifs": PTIFSClassifier,
}
_PAIRWISE_FILES = ("report.html", "summary.json", "pairwise.csv")
_FILES = ("report.html", "summary.json", "model.json", "panel.csv", "splits.csv", "substitutes.csv")
_COMPILING = (
    "Compiling the numerical code for this machine. That takes up to half a minute, and is kept "
    "for later runs."
)


def execute(call: Call) -> None:
    method = str(call.values.get("method", o.METHOD.default))
    pairwise = "pairwise" in call.values
    classifier = _classifier(call, method)
    study = _read(call, pairwise)
    if "candidates" in call.values:
        candidates = read_candidates(call.values["candidates"], study.X.columns)
        classifier = replace(classifier, candidates=candidates)

    options = inputs.settings(call, (*o.STUDY, *o.VALIDATION), read_study, validate)
    options |= {"pairwise": pairwise, "method": method}
    options |= inputs.settings(call, o.CLASSIFIER, METHODS[method])
    provenance = inputs.provenance(call, options)
    folder = ResultsFolder(
        call.values["out"], provenance.run_id, inputs.input_files(call), "force" in call.values
    )
    with folder.claim(_PAIRWISE_FILES if pairwise else _FILES) as staging:
        inputs.announce(study)
        analyses = _analyse_each(
            list(class_pairs(study)) if pairwise else [study],
            classifier,
            checkpoint=folder.checkpoint,
            **call.keywords((*o.VALIDATION, *o.COMPUTING)),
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


def _classifier(call: Call, method: str) -> BasePanel:
    for option in o.CLASSIFIER:
        takers = [name for name, kind in METHODS.items() if option.keyword in kind().get_params()]
        if option in call.typed and method not in takers:
            raise InputError(
                f"{option.flag} is an option of --method {' and '.join(takers)}, not of {method}. "
                "Leave it out, or change the method."
            )
    if call.values.keys() >= {"n_markers", "max_markers"}:
        raise InputError("--n-markers fixes the size and --max-markers caps a tuned one. Give one.")
    classifier = METHODS[method](**call.keywords(o.CLASSIFIER))
    return replace(
        classifier, random_state=call.values.get("random_state", classifier.random_state)
    )


def _read(call: Call, pairwise: bool) -> Study:
    """The study, with no class taken for the case only because of how its name sorts."""
    given = call.values.keys()
    if pairwise and given & {"case", "control", "multiclass"}:
        raise InputError(
            "--pairwise compares every pair of classes, so leave out --case, --control and "
            "--multiclass. To choose the classes and say which are the cases, give --order."
        )
    if not pairwise and not call.keywords(o.LABELS):
        raise InputError(
            "Name the column that holds the classes with --label, and the diseased class with "
            "--case. `rocpanel inspect` lists the columns that could be the label."
        )
    unordered = (pairwise or "multiclass" in given) and "order" not in given
    if unordered and pairwise and "specificity" in given:
        raise InputError("--specificity needs to know the case of each pair. Give --order too.")
    study = inputs.read(call, multiclass=unordered)
    if unordered and len(study.classes) == 2:
        raise InputError(
            f"{study.source} has only two classes, {listing(study.classes)}. Name the diseased one "
            f"with --case, instead of {'--pairwise' if pairwise else '--multiclass'}."
        )
    if unordered and pairwise:
        caution = (
            "Of each pair, the class that sorts last is called the case. That sets which way the "
            "score runs, and which rate is the sensitivity. To choose, give --order."
        )
        study = replace(study, warnings=(*study.warnings, caution))
    return study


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
