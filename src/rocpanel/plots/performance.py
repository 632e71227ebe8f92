"""How the procedure does on held-out samples: against chance, by size, and in its probabilities."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rocpanel.analysis import Analysis
from rocpanel.common.arrays import Floats
from rocpanel.plots.chart import Chart, Key, as_proportions, block, plane
from rocpanel.plots.results import Validated, required, validation_of
from rocpanel.plots.style import BAND, CHOSEN, DOT, FAINT, LINE, PANEL, REFERENCE, RING, series
from rocpanel.validation import Evaluation

_N_BINS = 24


def permutation_test(result: Validated) -> Chart:
    """The statistic behind the p-value, on the real labels and on each shuffle of them."""
    found = validation_of(result)
    shuffled = required(found.permutation_means if found.p_value else None, "permutations")
    observed, name = found.observed_mean, "mean_auc"
    label = f"Mean held-out {found.metric}" + " within batches" * bool(found.batches)
    if found.given_covariates:
        label, name = "Mean held-out z of the markers, given covariates", "mean_z"
    elif not found.refit_shuffles:
        label, name = "Held-out covariance, on a log-like scale", "covariance"
        # A clear signal is thousands of times the shuffles' spread.
        knee = float(np.median(np.abs(shuffled))) or 1.0
        observed, shuffled = np.arcsinh(observed / knee), np.arcsinh(shuffled / knee)
    data = _by_labels([observed], shuffled, name)
    keys = [("Shuffled labels", block(FAINT)), (f"Real labels, {observed:.3f}", LINE)]
    chart, axes = plane(data, label, "Shuffles", keys)
    edges = _edges(data.iloc[:, 1].to_numpy(), 2 * _N_BINS if len(shuffled) > 100 else _N_BINS)
    axes.stairs(np.histogram(shuffled, edges)[0], edges, fill=True, color=FAINT)
    axes.axvline(observed, **LINE)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    return chart


def split_aucs(result: Validated) -> Chart:
    """The observed and permuted predictive distributions: held-out AUCs of single splits."""
    found = validation_of(result)
    data = _by_labels(found.split_aucs, found.permuted_aucs, "auc")
    null: Key = ("Shuffled labels", block(FAINT)) if found.p_value else ("Chance", CHOSEN)
    keys = [null, ("Real labels", LINE)]
    chart, axes = plane(data, f"Held-out {found.metric} of one split", "Splits (%)", keys)
    edges = _edges(np.r_[data["auc"], found.chance], _N_BINS)
    if found.p_value:
        axes.stairs(_percentages(found.permuted_aucs, edges), edges, fill=True, color=FAINT)
    else:
        axes.axvline(found.chance, **CHOSEN)
    observed = _percentages(found.split_aucs, edges)
    axes.stairs(observed, edges, fill=True, color=PANEL, alpha=0.18)
    axes.stairs(observed, edges, color=PANEL, linewidth=1.2)
    return chart


def auc_by_size(result: Validated) -> Chart:
    """Held-out AUC against the number of markers, for the default method and the lasso."""
    found = validation_of(result)
    table = required(found.size_aucs, "a PanelClassifier, whose path has a panel of each size")
    sizes, mean, sd = table.index, table["auc"], table["sd"]
    line = DOT | LINE if len(table) <= 30 else LINE
    keys = [("Mean", line), ("± 1 SD", block(BAND))]
    size = len(result.model.markers) if isinstance(result, Analysis) else 0
    keys += [("This panel\u2019s size", RING)] * (size in sizes)
    chart, axes = plane(table.reset_index(), "Markers", f"Held-out {found.metric}", keys)
    axes.fill_between(sizes, (mean - sd).clip(0), (mean + sd).clip(upper=1), color=BAND, lw=0)
    axes.plot(sizes, mean, **line)
    if size in sizes:
        axes.plot(size, mean[size], **RING)
    count_along_x(axes)
    stop_at_one(axes)
    return chart


def calibration(result: Validated | Evaluation) -> Chart:
    """The share of cases among samples with like probabilities, or their risk by the horizon."""
    found = validation_of(result)
    bins = required(found.calibration, "two classes and probabilities").bins
    keys = [("Panel", DOT | LINE), ("Perfect calibration", REFERENCE)]
    chart, axes = plane(bins, "Predicted probability", f"Observed {found.outcome.risk_name}", keys)
    as_proportions(axes)
    axes.plot(bins["predicted"], bins["observed"], **DOT | LINE, clip_on=False)
    return chart


def decision_curve(result: Validated | Evaluation) -> Chart:
    """The net benefit of acting on the panel, beside that of acting on everyone or on no one."""
    check = required(validation_of(result).calibration, "two classes and probabilities")
    table = check.decision_curve
    keys = [("Panel", LINE), ("Everyone", series(1)), ("No one", CHOSEN)]
    chart, axes = plane(table, "Threshold probability", "Net benefit", keys)
    axes.plot(table["threshold"], table["everyone"], **series(1))
    axes.axhline(0, **CHOSEN)
    axes.plot(table["threshold"], table["panel"], **LINE)
    prevalence = table["everyone"].iloc[0]
    axes.set(xlim=(0, table["threshold"].max()), ylim=(-0.15 * prevalence, 1.08 * prevalence))
    return chart


def count_along_x(axes: Axes) -> None:
    most = 11 if axes.get_xlim()[1] < 30 else 5
    axes.xaxis.set_major_locator(
        MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )


def stop_at_one(axes: Axes) -> None:
    """Leave no room for a tick above 1, which no AUC can reach."""
    low, high = axes.get_ylim()
    axes.set_ylim(low, min(high, 1 + 0.03 * (1 - low)))


def _by_labels(real: Floats | list[float], shuffled: Floats, name: str) -> pd.DataFrame:
    labels = ["real"] * len(real) + ["shuffled"] * len(shuffled)
    return pd.DataFrame({"labels": labels, name: np.r_[real, shuffled]})


def _edges(values: Floats, n_bins: int) -> Floats:
    low, high = values.min(), values.max()
    return np.linspace(low - 0.01 * (low != 0), high + 0.01 * (high != 1), n_bins + 1)


def _percentages(values: Floats, edges: Floats) -> Floats:
    return 100 * np.histogram(values.clip(0, 1), edges)[0] / len(values)
