"""Filling in the templates. Headline numbers reach them only through the summary."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import jinja2
from markupsafe import Markup

from rocpanel.analysis import Analysis, PairwiseAnalysis
from rocpanel.analysis.features import FALSE_DISCOVERY_RATE
from rocpanel.analysis.samples import participants
from rocpanel.model import LockedPanel
from rocpanel.plots.comparisons import MOST_ROWS
from rocpanel.plots.forests import MOST_FOREST_MARKERS
from rocpanel.plots.strips import most_markers
from rocpanel.report.figures import Figures
from rocpanel.report.formats import FILTERS
from rocpanel.report.formula import print_formula
from rocpanel.report.summary import Summary, plain, records
from rocpanel.study import Schema, Study
from rocpanel.validation import Evaluation
from rocpanel.validation.results.verdict import LEVELS
from rocpanel.validation.trials.baselines import CLINICAL_BASELINE, DENSE_BASELINE

_LONGEST_LABEL = 200
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rocpanel.report"),
    extensions=["jinja2.ext.do"],
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    optimized=False,  # a template runs once, so folding its constants costs more than it saves
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(FILTERS, records=records)
_TEMPLATES.filters["label"] = jinja2.pass_context(lambda page, id: page["label"](id))
_TEMPLATES.globals.update(
    CLINICAL_BASELINE=CLINICAL_BASELINE,
    FALSE_DISCOVERY_RATE=FALSE_DISCOVERY_RATE,
    DENSE_BASELINE=DENSE_BASELINE,
    LEVELS=LEVELS,
    MOST_FOREST_MARKERS=MOST_FOREST_MARKERS,
    MOST_ROWS=MOST_ROWS,
    most_markers=most_markers,
)


def run_page(analysis: Analysis, summary: Summary, pictures: Figures) -> str:
    model, calls = analysis.model, analysis.validation.confusion
    medians = analysis.marker_values.groupby(analysis.study.strata).median()
    return _render(
        "run.html",
        summary,
        pictures,
        analysis=analysis,
        classifier=analysis.classifier,
        **_of_model(model, analysis.study),
        call_shares=calls.div(calls.sum(axis=1), axis=0).to_numpy().tolist(),
        medians=plain(medians.T.to_numpy()),
    )


def evaluation_page(evaluation: Evaluation, summary: Summary, pictures: Figures) -> str:
    return _render(
        "evaluation.html", summary, pictures, **_of_model(evaluation.model, evaluation.study)
    )


def pairwise_page(pairs: PairwiseAnalysis, summary: Summary, pictures: Figures) -> str:
    return _render(
        "pairwise.html", summary, pictures, label=_labeller(pairs.analyses[0].study.schema)
    )


def _labeller(schema: Schema) -> Callable[[str], str]:
    return partial(schema.label, limit=_LONGEST_LABEL)


def _of_model(model: LockedPanel, study: Study) -> dict[str, Any]:
    """With the names of the templates in which its outcome and its method have their words."""
    return {
        "model": model,
        "label": _labeller(Schema(names={**study.schema.names, **model.schema.names})),
        "participants": participants(study).to_numpy().tolist(),
        "formula": print_formula(model),
        "outcome_words": f"outcomes/{model.outcome.kind}.html",
        "method_words": f"methods/{model.method}.html",
    }


def _render(page: str, summary: Summary, pictures: Figures, **content: Any) -> str:
    def number(path: str, style: str = "fixed") -> Markup:
        """A number of the summary, marked with its place there, as in "auc_interval.0"."""
        value: Any = summary
        for key in path.split("."):
            value = value[int(key) if key.isdigit() else key]
        return Markup('<span data-key="{}">{}</span>').format(path, FILTERS[style](value))

    def cite(key: str) -> Markup:
        position = cited.setdefault(key, len(cited) + 1)
        return Markup('<a class="cite" href="#ref-{0}">[{0}]</a>').format(position)

    cited: dict[str, int] = {}
    return _TEMPLATES.get_template(page).render(
        content,
        s=summary,
        pictures=pictures,
        number=number,
        cite=cite,
        cited=cited,
        next_figure=count(1).__next__,
        next_table=count(1).__next__,
    )
