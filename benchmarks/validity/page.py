"""The text of the page, around the measured tables."""

import numpy as np
import pandas as pd

from benchmarks import released
from benchmarks.pages import markdown_table
from benchmarks.validity import designs, power, traps
from benchmarks.validity import measurements as settings

HEADINGS = {
    "design": "Design",
    "method": "Method",
    "sets": "Data sets",
    "significant": "p <= 0.05",
    "auc": "Mean AUC",
    "evidence": "Verdict claims evidence",
    "truth": "True value",
    "estimate": "Mean estimate",
    "coverage": "Coverage",
    "too_high": "Interval above the truth",
    "width": "Mean width",
    "spread": "Spread of estimates",
    "rates": "Coverage of sensitivity and specificity",
    "specificity": "Mean specificity",
    "tenth": "Its 10th percentile",
    "sensitivity": "Mean sensitivity",
    "stopped": "Run stopped",
    "likelihood_ratio": "Likelihood-ratio test",
    "false_share": "False among those found",
    "found_share": "True ones found",
    "power": "Power",
    "before": f"Power of {released.VERSION}",
    "met": "Target met",
}
SHARES = (
    "significant evidence coverage too_high rates specificity tenth sensitivity stopped "
    "likelihood_ratio false_share found_share power before"
)


def _table(table: pd.DataFrame, met: pd.Series, *dropped: str) -> str:
    shown = table.drop(columns=["kind", *dropped], errors="ignore").assign(
        met=np.where(met, "yes", "**no**")
    )
    formats = {HEADINGS[name]: ".1%" for name in SHARES.split()}
    return markdown_table(shown.rename(columns=HEADINGS), formats)


def _noise(table: pd.DataFrame) -> list[str]:
    full = table["sets"] >= 500
    most, leeway = np.where(full, 0.08, 0.1), np.where(full, 0.015, 0.02)
    chance = np.where(table["kind"] == "ordered", 1 / 6, 0.5)
    # A real covariate gives a real AUC; only a claim for the markers would be false.
    at_chance = (table["kind"] == "covariate") | ((table["auc"] - chance).abs() <= leeway)
    met = (table["evidence"] <= most) & (table["significant"] <= most) & at_chance
    return [
        "## No signal in the markers",
        f"Each data set gets {settings.NOISE_SPLITS} splits, and {settings.PERMUTATIONS} "
        f"permutations of {settings.SPLITS_PER_PERMUTATION} splits each. That is far fewer than "
        "the defaults; it lowers the test's power, and leaves its level at 5%. The target is "
        "p <= 0.05 in at most 8% of 500 data sets with a mean AUC within 0.015 of chance, or in "
        "10% of 200 and within 0.02.",
        _table(table, met),
        "With sites, the AUC is the one within sites. With a real covariate, it is the whole "
        "model's, and p is for the markers given the covariate.",
    ]


def _power(table: pd.DataFrame) -> list[str]:
    return [
        "## Power of the permutation test",
        f"With {power.PERMUTATIONS} permutations, beside the last release on the same data sets. "
        "It refitted everything on each shuffle, and took features to share one scale, as they do "
        "here. The target is to be within 3 points of it.",
        _table(table, table["power"] >= table["before"] - 0.03, "method"),
    ]


def _claims(false_claims: pd.DataFrame, added_value: pd.DataFrame) -> list[str]:
    # Without a gain the claim is false. With the largest it is to be made in over half.
    met = [added_value["evidence"].iloc[0] <= 0.08, True, added_value["evidence"].iloc[-1] > 0.5]
    return [
        "## Traps for the verdict",
        "In each design a claim of evidence would be false. The target is at most 8% of them.",
        _table(false_claims, false_claims["evidence"] <= 0.08),
        f"Added value: {traps.N_FOR_POWER} samples, a covariate with an AUC of 0.80, and "
        f"{traps.N_CANDIDATES} candidates of which one raises it. The permutations have "
        f"{traps.SPLITS_FOR_POWER} splits each. The likelihood-ratio test is of all the candidates "
        "in a logistic regression, which is the true model here.",
        _table(added_value, np.array(met)),
    ]


def _discoveries(table: pd.DataFrame) -> list[str]:
    return [
        "## q-values",
        "Of 1,000 features, 50 are shifted by 1 SD. Those with q <= 0.05 count as found. The "
        "target is a mean of at most 6% false, which allows for the simulation's own error.",
        _table(table, table["false_share"] <= 0.06, "method"),
    ]


def _coverage(main: pd.DataFrame, other: pd.DataFrame) -> list[str]:
    return [
        "## Coverage of the 95% interval",
        f"The default method, with {settings.COVERAGE_SPLITS} splits. The true value is the mean, "
        f"over {settings.TRUTH_FITS} fits to new studies of the training size, of the AUC on "
        f"{settings.FRESH_PER_CLASS} new samples a class. The target is 90% coverage.",
        "The spread is the range of the middle 95% of the estimates: the width that an interval "
        "could have if the truth were known already. Near 1 an interval must be wider than that, "
        "since a small study that separates perfectly can come from a panel that does not. The "
        "last coverage column pools the intervals for sensitivity and specificity; it has no "
        "target.",
        _table(main, main["coverage"] >= 0.9, "method"),
        "Other designs. With three classes the value is the one-versus-rest AUC, or where they are "
        "ordered the VUS, for which chance is 0.167.",
        _table(other, other["coverage"] >= 0.9, "method"),
    ]


def _cut_off(table: pd.DataFrame) -> list[str]:
    return [
        f"## A cut-off asked for {settings.SPECIFICITY:.0%} specificity",
        f"Each fit has `specificity={settings.SPECIFICITY}`, and is applied to "
        f"{settings.FRESH_PER_CLASS} new samples a class. The target is 87% on average. One "
        "study's cut-off can fall well short of that, as the 10th percentile shows.",
        _table(table, table["specificity"] >= 0.87),
    ]


def blocks(**tables: pd.DataFrame) -> list[str]:
    return [
        "Whether the p-value, the interval and the cut-off of [validation](../validation.md) mean "
        "what they say, on simulated studies. A share near 5% or 95% has a standard error of "
        "about 1 point on 500 data sets, and 1.8 on 150.",
        f"Unless a row says otherwise, a study has {designs.N_FEATURES} independent standard "
        "normal features. With a "
        "signal, five are shifted in cases; unordered classes have two "
        f"each. Duplicates share {designs.REPLICATE_SHARE:.0%} of each feature's variance, and "
        f"pairs {designs.PAIR_SHARE:.0%}. With sites, {designs.SITE_TIE:.0%} of each class is at "
        f"its own site, and the sites differ by {designs.SITE_SHIFT} SD on "
        f"{designs.SITE_FEATURES} features. Correlated features share {designs.MODULE_SHARE:.0%} "
        f"of their variance in modules of {designs.MODULE_SIZE}. Groups and sites are passed to "
        "`validate`.",
        *_noise(tables["noise"]),
        *_power(tables["power"]),
        *_claims(tables["false_claims"], tables["added_value"]),
        *_coverage(tables["coverage"], tables["other"]),
        *_cut_off(tables["cut_off"]),
        *_discoveries(tables["discoveries"]),
        "The command takes `--jobs` for the number of processes. With `--seed`, `--share` or "
        "`--only` it prints a trial run and leaves this page alone. The interval's allowance for "
        "selection was set on designs like these, with other seeds.",
    ]
