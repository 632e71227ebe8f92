"""Filling in the templates. Headline numbers reach them only through the summary."""

from itertools import count
from typing import Any

import jinja2
from markupsafe import Markup

from rocpanel.analysis import Analysis
from rocpanel.estimators.inputs import locate
from rocpanel.model.columns import as_table
from rocpanel.plots.comparisons import MOST_ROWS
from rocpanel.plots.results import class_codes
from rocpanel.plots.strips import most_markers
from rocpanel.report.figures import Picture
from rocpanel.report.formats import FILTERS
from rocpanel.report.formula import print_formula
from rocpanel.report.references import References
from rocpanel.report.summary import Summary, records
from rocpanel.validation import Evaluation
from rocpanel.validation.results.verdict import CLINICAL_BASELINE, SIGNIFICANCE

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rocpanel.report"),
    extensions=["jinja2.ext.do"],
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(FILTERS, records=records)
_TEMPLATES.globals.update(
    CLINICAL_BASELINE=CLINICAL_BASELINE,
    MOST_ROWS=MOST_ROWS,
    SIGNIFICANCE=SIGNIFICANCE,
    most_markers=most_markers,
)

Pictures = dict[str, Picture]


def run_page(analysis: Analysis, summary: Summary, pictures: Pictures) -> str:
    held_out, classes = analysis.validation.held_out, analysis.model.classes
    classifier, features = analysis.classifier, as_table(analysis.study.X).columns
    calls = held_out.groupby(["label", "call"], observed=False).size().unstack()
    return _render(
        "run.html",
        summary,
        pictures,
        analysis=analysis,
        classifier=classifier,
        model=analysis.model,
        formula=print_formula(analysis.model),
        included=features[locate(features, classifier.include, "include")].tolist(),
        n_candidates=len(locate(features, classifier.candidates, "candidates")),
        call_shares=calls.div(calls.sum(axis=1), axis=0).to_numpy().tolist(),
        medians=_class_medians(analysis) if len(classes) == 2 else None,
    )


def evaluation_page(evaluation: Evaluation, summary: Summary, pictures: Pictures) -> str:
    model = evaluation.model
    return _render("evaluation.html", summary, pictures, model=model, formula=print_formula(model))


def pairwise_page(summary: Summary, pictures: Pictures) -> str:
    return _render("pairwise.html", summary, pictures)


def _class_medians(analysis: Analysis) -> list[dict[str, Any]]:
    medians = analysis.marker_values.groupby(class_codes(analysis)).median()
    return records(medians.T.set_axis(["control", "case"], axis=1))


def _render(page: str, summary: Summary, pictures: Pictures, **content: Any) -> str:
    def number(path: str, style: str = "fixed") -> Markup:
        """A number of the summary, marked with its place there, as in "auc_interval.0"."""
        value: Any = summary
        for key in path.split("."):
            value = value[int(key) if key.isdigit() else key]
        return Markup('<span data-key="{}">{}</span>').format(path, FILTERS[style](value))

    references = References()
    return _TEMPLATES.get_template(page).render(
        content,
        s=summary,
        pictures=pictures,
        number=number,
        cite=references.cite,
        cited=references.cited,
        next_figure=count(1).__next__,
        next_table=count(1).__next__,
    )
