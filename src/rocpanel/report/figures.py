"""Which figures a result has, and their files."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd

from rocpanel import plots
from rocpanel.analysis import Analysis
from rocpanel.common.files import write_atomically, write_csv
from rocpanel.validation import Evaluation, Performance

# Each function of `rocpanel.plots`, and whether it applies.
Wanted = Mapping[Callable[[Any], plots.Chart], bool]


@dataclass(frozen=True)
class Picture:
    """A finished figure, with the numbers that it shows and its size in pixels."""

    svg: bytes
    data: pd.DataFrame
    width: int
    height: int

    @property
    def uri(self) -> str:
        """A page embeds it as an image, which can neither run nor restyle anything."""
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


Figures = dict[str, Picture]  # by the name of the function that drew each


def run_figures(analysis: Analysis) -> Wanted:
    result, classifier = analysis.validation, analysis.classifier
    has_markers, has_path = bool(analysis.model.markers), len(analysis.classifier.cv_scores_) > 1
    return {
        **_of_predictions(result),
        plots.permutation_test: result.p_value is not None,
        plots.split_aucs: result.cohorts is None,
        plots.cohorts: result.cohorts is not None,
        plots.markers_by_cohort: result.cohorts is not None and has_markers,
        plots.baselines: len(result.baselines) > 0,
        plots.auc_by_size: result.size_aucs is not None and len(result.size_aucs) > 1,
        plots.selection_frequency: result.selection_frequency.any(),
        plots.markers_by_class: has_markers,
        plots.scores_by_class: True,
        plots.volcano: analysis.features["log2_fold_change"].notna().any(),
        plots.principal_components: len(analysis.components.table) > 0,
        plots.batches: result.batches is not None,
        plots.coefficient_path: has_path,
        plots.cv_curve: has_path,
        **{getattr(plots, name): True for name in classifier.own_figures},
    }


def evaluation_figures(evaluation: Evaluation) -> Wanted:
    return {
        **_of_predictions(evaluation),
        plots.scores_by_class: True,
        plots.marker_shifts: len(evaluation.markers) > 0,
    }


def _of_predictions(result: Performance) -> Wanted:
    return {
        plots.roc_curve: bool(result.predictions.contrasts),
        plots.kaplan_meier: result.prognosis is not None,
        plots.calibration: result.calibration is not None,
        plots.decision_curve: result.calibration is not None,
    }


def draw_run(analysis: Analysis) -> Figures:
    return draw_figures(analysis, run_figures(analysis))


def draw_figures(result: object, wanted: Wanted) -> Figures:
    figures = {}
    # A report looks the same whatever is in the user's matplotlibrc.
    with matplotlib.style.context("default"):
        for draw in filter(wanted.get, wanted):
            chart = draw(result)
            width, height = (round(96 * inches) for inches in chart.get_size_inches())
            figures[draw.__name__] = Picture(chart.to_svg().encode(), chart.data, width, height)
    return figures


def write_figures(figures: Figures, folder: Path) -> None:
    """Write NAME.svg and NAME.csv for each figure."""
    folder.mkdir(exist_ok=True)
    for name, picture in figures.items():
        write_atomically(folder / f"{name}.svg", picture.svg)
        write_csv(folder / f"{name}.csv", picture.data)
