"""`rocpanel run`: choose and validate a panel, and write its report and locked model."""

from rocpanel.analysis import Analysis, PairwiseAnalysis, analyse, analyse_pairs
from rocpanel.analysis.lists import require_prespecified
from rocpanel.cli import terminal
from rocpanel.cli.call import Call
from rocpanel.cli.record import results_of
from rocpanel.common.compiled import on_first_compilation
from rocpanel.common.names import counted
from rocpanel.inspection import inspect_study
from rocpanel.options.classifiers import METHOD_OPTIONS, ClassifierOptions, MethodOptions
from rocpanel.options.reading import ReadOptions
from rocpanel.options.validation import ClinicalOptions, SplitOptions, ValidationOptions
from rocpanel.readers.name_files import read_candidates
from rocpanel.readers.purposes import read_features, read_for_pairs, read_for_training
from rocpanel.report import write_pairwise, write_run
from rocpanel.report.background import BackgroundFigures
from rocpanel.selection.choice import selector_for

_PAIRWISE_FILES = ("report.html", "summary.json", "pairwise.csv")
_TABLES = ("panel", "splits", "substitutes", "features", "held_out")
_FILES = ("report.html", "summary.json", "model.json", *(f"{name}.csv" for name in _TABLES))


def execute(call: Call) -> None:
    asked = MethodOptions(**call.keywords(MethodOptions))
    method, pairwise = asked.method, asked.pairwise
    classifier = selector_for(
        method,
        random_state=SplitOptions(**call.keywords(SplitOptions)).random_state,
        **call.keywords(ClassifierOptions, *METHOD_OPTIONS.values()),
    )
    data, reading = call.paths, call.keywords(ReadOptions)
    if pairwise:
        needs_case = any((classifier.specificity, classifier.sensitivity, classifier.prevalence))
        study = read_for_pairs(data, needs_case, **reading)
    else:
        study = read_for_training(data, **reading)
    if "candidates" in call.values:
        classifier.candidates = read_candidates(
            call.values["candidates"], study.X.columns, study.schema.names
        )
        if "prespecified" in call.values:
            require_prespecified(call.values["candidates"], study)
    if "also_in" in call.values:
        classifier.also_in = read_features(call.values["also_in"], study)

    panel = MethodOptions, ClassifierOptions, METHOD_OPTIONS[method]
    folder, provenance = results_of(call, ReadOptions, SplitOptions, ClinicalOptions, *panel)
    with folder.claim(_PAIRWISE_FILES if pairwise else _FILES) as staging:
        terminal.announce(study)
        inspection = inspect_study(study)
        options = call.keywords(ValidationOptions, ClinicalOptions)
        options["checkpoint"] = folder.checkpoint
        result: Analysis | PairwiseAnalysis
        if not inspection.faults:  # which stop the run, and are said then
            terminal.warn(*inspection.warnings)
        with on_first_compilation(terminal.compiling):
            if pairwise:
                with BackgroundFigures(options.get("n_jobs", ValidationOptions.n_jobs)) as drawing:
                    result = analyse_pairs(
                        study, classifier, announce=terminal.note, finished=drawing.start, **options
                    )
                    figures = drawing.finish()
                write_pairwise(result, staging, provenance, figures)
            else:
                result = analyse(study, classifier, inspection=inspection, **options)
                write_run(result, staging, provenance)

    terminal.warn(*result.warnings)
    terminal.result(f"\n{result}\n")
    if result.warnings:
        count = counted(len(set(result.warnings)), "warning")
        terminal.result(f"This result has {count}: see the report.")
    if not pairwise:
        terminal.result(f"Model:  {folder.path / 'model.json'}")
    terminal.result(f"Report: {folder.path / 'report.html'}")
