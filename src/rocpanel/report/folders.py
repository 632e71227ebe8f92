"""Which files each kind of result is written to."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from rocpanel.analysis import Analysis, pairwise_table
from rocpanel.files import write_atomically, write_csv
from rocpanel.report.pages import render
from rocpanel.report.provenance import Provenance
from rocpanel.report.summary import Summary, summarise_evaluation, summarise_pairs, summarise_run
from rocpanel.study import Study
from rocpanel.validation import Evaluation


def write_run(analysis: Analysis, folder: str | Path, provenance: Provenance | None = None) -> None:
    _write_run(analysis, Path(folder), provenance or Provenance())


def write_evaluation(
    evaluation: Evaluation,
    folder: str | Path,
    provenance: Provenance | None = None,
    study: Study | None = None,
) -> None:
    summary = summarise_evaluation(evaluation, provenance or Provenance(), study)
    write_csv(Path(folder) / "scores.csv", evaluation.scores)
    _write_page(Path(folder), summary)


def write_pairwise(
    analyses: Sequence[Analysis], folder: str | Path, provenance: Provenance | None = None
) -> None:
    folder, provenance = Path(folder), provenance or Provenance()
    table = pairwise_table(list(analyses))
    table["folder"] = [
        f"{number}-{_slug(case)}-vs-{_slug(control)}"
        for number, (case, control) in enumerate(table[["case", "control"]].to_numpy(), 1)
    ]
    runs = []
    for analysis, name in zip(analyses, table["folder"], strict=True):
        (folder / name).mkdir()
        runs.append(_write_run(analysis, folder / name, provenance))
    write_csv(folder / "pairwise.csv", table)
    _write_page(folder, summarise_pairs(table, runs, provenance))


def _write_run(analysis: Analysis, folder: Path, provenance: Provenance) -> Summary:
    summary = summarise_run(analysis, provenance)
    splits = analysis.validation.splits
    analysis.model.save(folder / "model.json")
    write_csv(folder / "panel.csv", analysis.panel.reset_index())
    write_csv(folder / "substitutes.csv", analysis.substitutes)
    write_csv(
        folder / "splits.csv", splits.assign(markers=splits["markers"].map("; ".join)).reset_index()
    )
    _write_page(folder, summary)
    return summary


def _write_page(folder: Path, summary: Summary) -> None:
    write_atomically(folder / "report.html", render("page", summary=summary))
    text = json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False)
    write_atomically(folder / "summary.json", text + "\n")


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", name)[:30].strip("_") or "class"
