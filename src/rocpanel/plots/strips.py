"""Values by class, as boxes with the samples on top."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from rocpanel.analysis import Analysis
from rocpanel.common.arrays import Floats, Ints
from rocpanel.plots.chart import Chart, Key, block, rows, rows_per_inch, rule_rows
from rocpanel.plots.style import CHOSEN, INK, Style, colour
from rocpanel.validation import Evaluation

# More dots than this are a smear, and a large file.
_MOST_DOTS = 1500
_BOX = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}
_GOLDEN = (5**0.5 - 1) / 2


class _Strip(NamedTuple):
    row: int
    lane: int  # its place within the row
    group: str
    colour: str
    values: Floats


def most_markers(n_classes: int) -> int:
    """How many markers `markers_by_class` can show and still fit on a page."""
    return int(np.clip(36 // n_classes, 1, 10))


def markers_by_class(analysis: Analysis) -> Chart:
    """The weightiest markers in all samples, after any log, in SDs from their means."""
    model, codes = analysis.model, analysis.study.strata
    names = model.markers[: most_markers(len(model.classes))]
    values = np.full((len(codes), len(model.terms)), np.nan)
    values[:, model.formula.measured] = analysis.marker_values
    standard = model.shifts(values)[:, model.formula.measured]
    strips = [
        _Strip(row, code, name, colour(code), standard[codes == code, row])
        for row in range(len(names))
        for code, name in enumerate(model.classes)
    ]
    keys = [(name, block(colour(code))) for code, name in enumerate(model.classes)]
    label = "Value, after any log" if model.formula.transforms.knees.any() else "Value"
    thickness = 0.115 if len(strips) > 8 else 0.22
    names = [model.schema.label(name) for name in names]
    return _draw(strips, "marker", names, f"{label} (SDs from the mean)", keys, thickness)[0]


def scores_by_class(result: Analysis | Evaluation) -> Chart:
    """Scores and the cut-off: cross-fitted ones of an Analysis, or those of a new cohort."""
    model, codes = result.model, result.study.strata
    if isinstance(result, Analysis):
        scores, label = result.classifier.cross_fitted_scores_, "Cross-fitted score"
    else:
        scores, label = result.predictions.pooled.scores, "Score"
    if len(model.outcome.score_names) > 1:
        return _own_and_other_scores(model.classes, codes, scores, label)
    strips = [
        _Strip(code, 0, name, colour(code), scores[codes == code].ravel())
        for code, name in enumerate(model.classes)
    ]
    cut_off = model.calibration.cut_off
    keys = [] if cut_off is None else [("Cut-off", CHOSEN)]
    chart, axes = _draw(strips, "row", model.classes, label, keys, 1.7 / len(strips))
    if cut_off is not None:
        axes.axvline(cut_off, **CHOSEN)
    return chart


def _own_and_other_scores(classes: Sequence[str], codes: Ints, scores: Floats, label: str) -> Chart:
    groups = ("Samples of other classes", "Samples of that class")
    strips = [
        _Strip(code, own, group, colour(own), scores[(codes == code) == own, code])
        for code in range(len(classes))
        for own, group in enumerate(groups)
    ]
    keys = [(group, block(colour(own))) for own, group in enumerate(groups)]
    return _draw(strips, "score_of", classes, f"{label} for the class", keys, 0.2)[0]


def _draw(
    strips: list[_Strip],
    heading: str,
    names: Sequence[str],
    label: str,
    keys: Sequence[Key],
    thickness: float,
) -> tuple[Chart, Axes]:
    """`thickness` is the inches that each strip takes."""
    n_lanes = 1 + max((strip.lane for strip in strips), default=0)
    strips = [strip._replace(values=strip.values[~np.isnan(strip.values)]) for strip in strips]
    strips = [strip for strip in strips if len(strip.values)]
    boxes = [np.quantile(strip.values, list(_BOX.values())) for strip in strips]
    dotted = sum(len(strip.values) for strip in strips) <= _MOST_DOTS
    data = pd.DataFrame(
        [
            (names[strip.row], strip.group, *point)
            for strip, box in zip(strips, boxes, strict=True)
            for point in (
                *zip(_BOX, box, strict=True),
                *(("sample", value) for value in (strip.values if dotted else ())),
            )
        ],
        columns=[heading, "class", "point", "value"],
    )
    chart, axes = rows(data, names, label, keys, height=n_lanes * thickness + 0.1)
    if n_lanes > 1:
        rule_rows(axes, len(names))
    pitch = thickness * rows_per_inch(axes)
    places = [strip.row + (strip.lane - (n_lanes - 1) / 2) * pitch for strip in strips]
    half = pitch * (0.4 if thickness < 0.3 else 0.3)
    _boxes(axes, boxes, places, half, [strip.colour for strip in strips])
    dot: Style = {"markersize": 1.7 if thickness < 0.2 else 2.8, "markeredgewidth": 0}
    for strip, y in zip(strips if dotted else (), places, strict=False):
        jitter = (np.arange(len(strip.values)) * _GOLDEN + 0.5) % 1 - 0.5
        axes.plot(strip.values, y + 1.7 * half * jitter, "o", color=strip.colour, alpha=0.55, **dot)
    axes.autoscale_view(scaley=False)
    return chart, axes


def _boxes(
    axes: Axes, boxes: list[Floats], places: list[float], half: float, colours: list[str]
) -> None:
    corners, whiskers, medians = [], [], []
    for (p5, p25, median, p75, p95), y in zip(boxes, places, strict=True):
        corners.append([(p25, y - half), (p75, y - half), (p75, y + half), (p25, y + half)])
        whiskers.append([(p5, y), (p25, y), (np.nan, y), (p75, y), (p95, y)])
        medians.append([(median, y - half), (median, y + half)])
    fills = to_rgba_array(colours, 0.16)
    axes.add_collection(PolyCollection(corners, facecolors=fills, edgecolors=colours, lw=0.7))
    axes.add_collection(LineCollection(whiskers, colors=colours, linewidths=0.7))
    axes.add_collection(LineCollection(medians, colors=INK, linewidths=1.2, zorder=3))
