"""ROC curves: the mean over the splits of a validation, or the one curve of a new cohort."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.common.arrays import Flags, Floats
from rocpanel.plots.chart import KEY_TEXT_WIDTH, SQUARE, Chart, Key, as_proportions, block, plane
from rocpanel.plots.results import Validated, validation_of
from rocpanel.plots.style import BAND, DOT, LINE, Style, colour, series
from rocpanel.plots.text import fitted
from rocpanel.validation import Evaluation

_GRID = np.linspace(0, 1, 201).round(12)
_MOST_CORNERS = 1000
_CUT_OFF: Style = DOT | {"color": colour(1), "markersize": 4.5}
_WHISKER: Style = {"color": colour(1), "linewidth": 0.9}


class _Contrast(NamedTuple):
    name: str
    compared: Flags
    is_case: Flags
    scores: Floats


def roc_curve(result: Validated | Evaluation) -> Chart:
    """The ROC curve, with the sensitivity and specificity of the cut-off and their intervals.

    For a validation it is the mean held-out sensitivity at each specificity, in a band that holds
    90% of the splits. Unordered classes have a curve each against the rest, and ordered ones a
    curve for each pair of neighbours.
    """
    found = validation_of(result)
    if isinstance(found, Evaluation):
        samples, classes, parts = found.scores, found.model.classes, [slice(None)]
    else:
        samples, classes = found.held_out, found.classes
        edges = np.r_[0, found.splits["n_test"].cumsum()]
        parts = [slice(start, stop) for start, stop in pairwise(edges)]
    curves = [_curve(contrast, parts) for contrast in _contrasts(samples, classes)]
    data = pd.concat(curves, ignore_index=True)

    two = len(classes) == 2
    styles = [LINE] if two else [series(position) for position in range(len(curves))]
    keys: list[Key] = []
    for curve, style in zip(curves, styles, strict=True):
        name = ("Mean" if len(parts) > 1 else "Panel") if two else curve["curve"].iloc[0]
        keys.append((fitted(name, KEY_TEXT_WIDTH, f", AUC {curve['auc'].iloc[0]:.3f}"), style))
    banded = two and len(parts) > 1
    keys += [("90% of splits", block(BAND))] * banded + [("Cut-off", _CUT_OFF)] * two
    chart, axes = plane(data, "1 \N{MINUS SIGN} specificity", "Sensitivity", keys, SQUARE)
    as_proportions(axes)
    if banded:
        axes.fill_between(data["false_positive_rate"], data["p5"], data["p95"], color=BAND, lw=0)
    for curve, style in zip(curves, styles, strict=True):
        axes.plot(curve["false_positive_rate"], curve["sensitivity"], **style)
    if found.sensitivity is not None and found.specificity is not None:
        x, y = 1 - found.specificity, found.sensitivity
        axes.plot([x, x], np.array(found.sensitivity_interval), **_WHISKER)
        axes.plot(1 - np.array(found.specificity_interval), [y, y], **_WHISKER)
        axes.plot(x, y, **_CUT_OFF)
    return chart


def _contrasts(samples: pd.DataFrame, classes: tuple[str, ...]) -> Iterator[_Contrast]:
    codes = pd.Categorical(samples["label"], categories=classes).codes
    if f"score_{classes[0]}" in samples:
        for code, name in enumerate(classes):
            yield _Contrast(name, codes >= 0, codes == code, samples[f"score_{name}"].to_numpy())
        return
    for code, (lower, upper) in enumerate(pairwise(classes), 1):
        compared = (codes == code) | (codes == code - 1)
        yield _Contrast(f"{upper} vs {lower}", compared, codes == code, samples["score"].to_numpy())


def _curve(contrast: _Contrast, parts: list[slice]) -> pd.DataFrame:
    aucs, heights = [], []
    for part in parts:
        kept = contrast.compared[part]
        exact = roc.roc_curve(contrast.is_case[part][kept], contrast.scores[part][kept])
        x, y = (1 - exact.specificity).round(12), exact.sensitivity
        aucs.append(np.trapezoid(y, x))
        heights.append(np.r_[0, np.interp(_GRID, x, y)])
    columns = {"false_positive_rate": np.r_[0, _GRID], "sensitivity": np.mean(heights, axis=0)}
    if len(parts) > 1:
        columns["p5"], columns["p95"] = np.quantile(heights, [0.05, 0.95], axis=0)
    elif len(x) <= _MOST_CORNERS:
        columns = {"false_positive_rate": x, "sensitivity": y}
    return pd.DataFrame({"curve": contrast.name, "auc": np.mean(aucs), **columns})
