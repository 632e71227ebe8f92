"""ROC curves: the mean over the splits of a validation, or the one curve of a new cohort."""

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.outcomes import Contrast
from rocpanel.plots.chart import KEY_TEXT_WIDTH, SQUARE, Chart, Key, as_proportions, block, plane
from rocpanel.plots.results import Validated, required, validation_of
from rocpanel.plots.style import BAND, DOT, LINE, Style, colour, series
from rocpanel.plots.text import fitted
from rocpanel.roc.curve import expected_sensitivity
from rocpanel.validation import Evaluation

_GRID = np.linspace(0, 1, 201).round(12)
_MOST_CORNERS = 1000
_CUT_OFF: Style = DOT | {"color": colour(1), "markersize": 4.5}
_MOST_COHORTS = 6  # that get a curve each
_WHISKER: Style = {"color": colour(1), "linewidth": 0.9}


def roc_curve(result: Validated | Evaluation) -> Chart:
    """The ROC curve, with the sensitivity and specificity of the cut-off and their intervals.

    For a validation it is the mean held-out sensitivity at each specificity, in a band that holds
    90% of the splits. It starts at the highest specificity that a test set can measure. Unordered
    classes have a curve each against the rest, and ordered ones one for each pair of neighbours.
    A few cohorts that were left out have a curve each.
    """
    found = validation_of(result)
    by_test_set = required(found.predictions.contrasts or None, "samples on both sides")
    curves = [_curve(contrasts) for contrasts in zip(*by_test_set, strict=True)]
    cohorts = getattr(found, "cohorts", None)
    if cohorts and len(curves) == 1 and len(by_test_set) == len(cohorts.left_out) <= _MOST_COHORTS:
        each = zip(by_test_set, cohorts.left_out.index, strict=True)
        curves = [_curve((own._replace(name=name),)) for (own,), name in each]
    data = pd.concat(curves, ignore_index=True)

    alone, averaged = len(curves) == 1, len(by_test_set) > 1
    styles = [LINE] if alone else [series(position) for position in range(len(curves))]
    keys: list[Key] = []
    for curve, style in zip(curves, styles, strict=True):
        name = ("Mean" if averaged else "Panel") if alone else curve["curve"].iloc[0]
        keys.append((fitted(name, KEY_TEXT_WIDTH, f", AUC {curve['auc'].iloc[0]:.3f}"), style))
    banded = alone and averaged
    keys += [("90% of splits", block(BAND))] * banded + [("Cut-off", _CUT_OFF)] * bool(
        found.outcome.rates
    )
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


def _curve(contrasts: tuple[Contrast, ...]) -> pd.DataFrame:
    """The curve of one contrast in a cohort, or its mean over several test sets."""
    rates, auc = _GRID, np.mean([roc.auc(*each[1:]) for each in contrasts])
    if len(contrasts) == 1:
        exact = roc.roc_curve(*contrasts[0][1:])
        x, y = (1 - exact.specificity).round(12), exact.sensitivity
        if len(x) > _MOST_CORNERS:
            x, y = np.r_[0, rates], np.r_[0, np.interp(rates, x, y)]
        columns = {"false_positive_rate": x, "sensitivity": y}
    else:
        first = 1 / (1 + min(np.count_nonzero(~each.is_case) for each in contrasts))
        rates = np.r_[first, rates[rates > first]]
        heights = [
            expected_sensitivity(each.is_case, each.scores, rates, each.weights)
            for each in contrasts
        ]
        columns = {"false_positive_rate": rates, "sensitivity": np.mean(heights, axis=0)}
        columns["p5"], columns["p95"] = np.quantile(heights, [0.05, 0.95], axis=0)
    return pd.DataFrame({"curve": contrasts[0].name, "auc": auc, **columns})
