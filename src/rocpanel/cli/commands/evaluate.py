"""`rocpanel evaluate`: a locked model on a new labelled cohort."""

from typing import Any

from rocpanel.cli import terminal
from rocpanel.cli.call import Call
from rocpanel.cli.record import results_of
from rocpanel.common.errors import naming
from rocpanel.model import load_model, read_for_evaluation
from rocpanel.options.classifiers import PrevalenceOption
from rocpanel.options.reading import MatchOptions, ReadOptions
from rocpanel.options.transfer import SiteOption
from rocpanel.options.validation import ClinicalOptions
from rocpanel.readers.name_files import read_mapping
from rocpanel.report import write_evaluation
from rocpanel.validation import evaluate

_OPTIONS = MatchOptions, PrevalenceOption, ClinicalOptions


def execute(call: Call) -> None:
    model = load_model(call.files["model"]).at_site(call.values.get("site"))
    model.require_scale()
    mapping = read_mapping(call.values.get("mapping"), model.columns)
    study = read_for_evaluation(model, call.files["data"], mapping, **call.keywords(ReadOptions))
    terminal.announce(study)
    terminal.warn(*study.warnings)

    options: dict[str, Any] = call.keywords(*_OPTIONS) | {"mapping": mapping}
    folder, provenance = results_of(call, ReadOptions, SiteOption, *_OPTIONS)
    with folder.claim(("report.html", "summary.json", "scores.csv")) as staging:
        with naming(study.source):
            evaluation = evaluate(model, study, **options)
        terminal.note_some([note for note in evaluation.notes if note not in study.notes])
        write_evaluation(evaluation, staging, provenance)
    terminal.result(f"\n{evaluation}\n\nReport: {folder.path / 'report.html'}")
