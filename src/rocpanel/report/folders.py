"""Which files each kind of result is written to. Each function takes a folder that exists."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from rocpanel import plots
from rocpanel.analysis import Analysis, PairwiseAnalysis
from rocpanel.common.files import write_atomically, write_csv
from rocpanel.model import save_model
from rocpanel.report import fingerprint
from rocpanel.report.figures import (
    Figures,
    draw_figures,
    draw_run,
    evaluation_figures,
    write_figures,
)
from rocpanel.report.pages import evaluation_page, pairwise_page, run_page
from rocpanel.report.provenance import Provenance
from rocpanel.report.summary import (
    Summary,
    summarise_evaluation,
    summarise_pairs,
    summarise_run,
)
from rocpanel.study import Schema
from rocpanel.validation import Evaluation


def write_run(analysis: Analysis, folder: str | Path, provenance: Provenance | None = None) -> None:
    """Write report.html, model.json, summary.json, the CSV tables and figures/.

    Parameters
    ----------
    analysis : Analysis
    folder : str or Path
        It must exist. Files of the same names are replaced.
    provenance : Provenance, optional
        The command and input files. Without it, a run is known by its values and options.
    """
    summary = summarise_run(analysis, provenance or fingerprint.of_analyses([analysis]))
    _write_run(analysis, Path(folder), summary, draw_run(analysis))


def write_evaluation(
    evaluation: Evaluation, folder: str | Path, provenance: Provenance | None = None
) -> None:
    """Write report.html, summary.json, scores.csv and figures/, as `write_run` does."""
    folder, provenance = Path(folder), provenance or fingerprint.of_evaluation(evaluation)
    summary = summarise_evaluation(evaluation, provenance)
    write_csv(folder / "scores.csv", evaluation.scores)
    pictures = draw_figures(evaluation, evaluation_figures(evaluation))
    _write_page(folder, evaluation_page(evaluation, summary, pictures), summary, pictures)


def write_pairwise(
    analyses: Iterable[Analysis],
    folder: str | Path,
    provenance: Provenance | None = None,
    figures: Iterable[Figures] | None = None,
) -> None:
    """Write report.html, summary.json, pairwise.csv, figures/ and a run's folder for each pair.

    `figures` are each pair's, if they have been drawn already.
    """
    pairs = PairwiseAnalysis.of(analyses)
    folder, provenance = Path(folder), provenance or fingerprint.of_analyses(pairs.analyses)
    table = pairs.table
    # The number keeps apart names that differ only in letter case or in what a slug drops.
    table["folder"] = [
        f"{number}-{_slug(case)}-vs-{_slug(control)}"
        for number, (case, control) in enumerate(table[["case", "control"]].to_numpy(), 1)
    ]
    runs, figures = [], figures or map(draw_run, pairs)
    for analysis, name, pictures in zip(pairs, table["folder"], figures, strict=True):
        summary = summarise_run(analysis, provenance)
        summary["pairwise"] = {"n_pairs": len(table), "p_holm": analysis.validation.adjusted_p}
        (folder / name).mkdir(exist_ok=True)
        _write_run(analysis, folder / name, summary, pictures)
        runs.append(summary)
    summary = summarise_pairs(pairs, table, runs, provenance)
    write_csv(folder / "pairwise.csv", table)
    pictures = draw_figures(pairs, {plots.pairs: True})
    _write_page(folder, pairwise_page(pairs, summary, pictures), summary, pictures)


def _write_run(analysis: Analysis, folder: Path, summary: Summary, pictures: Figures) -> None:
    splits = analysis.validation.splits.reset_index()
    save_model(analysis.model, folder / "model.json")
    schema = analysis.study.schema
    tables = {
        "panel": _with_names(analysis.panel.reset_index(), schema),
        "splits": splits.assign(markers=splits["markers"].map("; ".join)),
        "substitutes": _with_names(analysis.substitutes, schema),
        "features": _with_names(analysis.features.reset_index(), schema),
        "held_out": analysis.held_out.reset_index(),
    }
    for name, table in tables.items():
        write_csv(folder / f"{name}.csv", table)
    _write_page(folder, run_page(analysis, summary, pictures), summary, pictures)


def _with_names(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """With a name after each column of ids, where the features have names."""
    named = table.copy(deep=False)
    for ids, heading in ((table.columns[0], "name"), ("substitute", "substitute_name")):
        if schema.names and ids in table:
            named.insert(named.columns.get_loc(ids) + 1, heading, table[ids].map(schema.names.get))
    return named


def _write_page(folder: Path, page: str, summary: Summary, pictures: Figures) -> None:
    write_figures(pictures, folder / "figures")
    text = json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    for name, content in (("report.html", page), ("summary.json", text)):
        # A file's name may hold bytes that are not text.
        write_atomically(folder / name, content.encode(errors="replace"))


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", name)[:30].strip("_") or "class"
