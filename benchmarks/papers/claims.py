"""Each figure and finding in the papers' prose, beside what was measured here."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from benchmarks.papers.microarrays import Microarray
from benchmarks.papers.simulations import STEP_LIMITS
from benchmarks.papers.spectra import Comparison

# Mean and SD of the test AUC, then of the test error.
PUBLISHED_2005 = {
    ("Colon", "TGDR"): (0.91, 0.06, 0.14, 0.07),
    ("Colon", "TGDR, permuted labels"): (0.46, 0.12, 0.44, 0.11),
    ("Colon", "Logistic lasso"): (0.88, 0.08, 0.17, 0.08),
    ("Estrogen", "TGDR"): (0.96, 0.05, 0.06, 0.07),
    ("Estrogen", "TGDR, permuted labels"): (0.42, 0.14, 0.49, 0.12),
    ("Estrogen", "Logistic lasso"): (0.92, 0.07, 0.12, 0.08),
}
NAMED_GENES = {
    "Colon": ("Hsa.467", "Hsa.81", "Hsa.8147", "Hsa.43279", "Hsa.8219", "Hsa.3016"),
    "Estrogen": ("D37931_at", "X03635_at", "M14745_at"),
}
# PTIFS on correlated features, by shift.
PUBLISHED_2007 = {
    1.5: {"n_markers": 6.479, "training_error": 0.053, "error": 0.147},
    2.0: {"n_markers": 4.681, "training_error": 0.025, "error": 0.082},
}
MEASURES = {
    "n_markers": "markers",
    "auc": "test AUC",
    "training_error": "training error",
    "error": "test error",
}
SETTING_2007 = ["correlation", "fraction", "shift"]
TGDRS = [f"TGDR{limit}" for limit in STEP_LIMITS]
# What counts here as "stable", "comparable" or "very small", in AUC or error.
SLIGHT = 0.02


class Claim(NamedTuple):
    subject: str
    published: str
    here: str
    holds: bool


def measured_splits(study: Microarray) -> dict[str, pd.DataFrame]:
    return {
        "TGDR": study.paper_order.splits,
        "TGDR, permuted labels": study.paper_order.permuted,
        "Logistic lasso": study.lasso,
    }


def ranks(comparison: Comparison) -> pd.DataFrame:
    """PTIFS's selection frequency of each peak, and its rank."""
    frequency = comparison["PTIFS"].frequency
    return pd.DataFrame({"share": frequency, "rank": frequency.rank(method="min", ascending=False)})


def on_microarray(name: str, study: Microarray) -> Iterator[Claim]:
    for method, splits in measured_splits(study).items():
        published_auc, _, published_error, _ = PUBLISHED_2005[name, method]
        for measure, published, better in (
            ("auc", published_auc, 1),
            ("error", published_error, -1),
        ):
            value = splits[measure].mean()
            gain = better * (round(value, 2) - published)
            holds = abs(value - published) <= SLIGHT if "permuted" in method else gain > -1e-9
            subject = f"{name}: {MEASURES[measure]} of {method.replace('Logistic', 'the')}"
            yield Claim(subject, f"{published:.2f}", f"{value:.3f}", holds)
    observed = study.paper_order.splits["auc"]
    p = mannwhitneyu(observed, study.paper_order.permuted["auc"]).pvalue
    yield Claim(
        f"{name}: Wilcoxon test of observed against permuted AUCs",
        "p < 0.0001",
        "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}",
        p < 1e-4,
    )
    lead = observed.mean() - study.lasso["auc"].mean()
    yield Claim(f"{name}: TGDR's AUC less the lasso's", "positive", f"{lead:+.3f}", lead > 0)

    ours, lasso, both = *study.genes.count(), study.genes.dropna()
    agreeing = int((both["tgdr"] * both["lasso"] > 0).sum())
    yield Claim(
        f"{name}: genes of TGDR and the lasso", "TGDR has more", f"{ours}, {lasso}", ours > lasso
    )
    subject = f"{name}: the lasso's genes that TGDR also has"
    yield Claim(subject, "most", f"{len(both)} of {lasso}", 2 * len(both) > lasso)
    subject = f"{name}: shared genes with the same sign"
    yield Claim(subject, "all", f"{agreeing} of {len(both)}", agreeing == len(both))
    named = study.genes["tgdr"].reindex(NAMED_GENES[name]).notna()
    subject = f"{name}: the paper's named genes in TGDR's panel"
    yield Claim(subject, str(len(named)), str(named.sum()), named.all())

    for rule, rows in study.sigmas.groupby("rule"):
        subject = f'{name}: range of AUC over sigma x 1, 0.1 and 0.01, from `sigma="{rule}"`'
        spread = np.ptp(rows["auc"].to_numpy())
        yield Claim(subject, "very stable", f"{spread:.3f}", spread <= SLIGHT)
    first, last = study.taus.iloc[0], study.taus.iloc[-1]
    yield Claim(
        f"{name}: steps and genes as tau goes from 0 to 1",
        "more steps, fewer genes",
        f"{first['steps']:,.0f} to {last['steps']:,.0f} steps, "
        f"{first['markers']:.0f} to {last['markers']:.0f} genes",
        last["steps"] > first["steps"] and last["markers"] < first["markers"],
    )
    spread = np.ptp(study.taus["cv_score"].to_numpy())
    yield Claim(
        f"{name}: range of CV score over tau", "very small", f"{spread:.3f}", spread <= SLIGHT
    )


def on_grid_2005(grid: pd.DataFrame) -> Iterator[Claim]:
    large = (grid["n_cases"] + grid["n_controls"] == 100).rename("large")
    aucs = grid.groupby(["fraction", "shift", large])["auc"].mean().unstack().round(3)
    yield _count(
        "Simulations: AUC no lower at n = 100 than at 30", aucs[True] >= aucs[False], "designs"
    )


def on_grid_2007(grid: pd.DataFrame) -> Iterator[Claim]:
    by_method = grid.groupby([*SETTING_2007, "method"])[list(MEASURES)]
    means, sds = by_method.mean().unstack(), by_method.std().unstack()
    for shift, figures in PUBLISHED_2007.items():
        for measure, published in figures.items():
            value = means.loc[(0.5, 0.05, shift), (measure, "PTIFS")]
            subject = f"Correlated, shift {shift:g}: {MEASURES[measure]} of PTIFS"
            yield Claim(subject, f"{published:.3f}", f"{value:.3f}", value <= published)

    sizes, errors = means["n_markers"], means["error"]
    yield _count("PTIFS has fewer markers than every TGDR", _is_least(sizes))
    for method, published in (("TGDR100", 3.7), ("TGDR500", 19.0)):
        fewer = (sizes[method] - sizes["PTIFS"]).loc[0.0].mean()
        subject = f"Independent: markers that PTIFS has fewer than {method}"
        yield Claim(subject, f"{published:.1f}", f"{fewer:.1f}", fewer >= published)
    independent = sizes.loc[0.0]
    true_size = pd.Series(500 * independent.index.get_level_values("fraction"), independent.index)
    yield _count(
        "Independent: PTIFS has fewer markers than are shifted", independent["PTIFS"] < true_size
    )
    yield _count(
        "Independent, 1% shifted: every TGDR has more markers than are shifted",
        (independent[TGDRS].min(axis=1) > true_size).loc[0.01],
    )
    yield _count(
        "Fewer markers at shift 2 than at 1.5",
        (sizes.xs(2.0, level="shift") < sizes.xs(1.5, level="shift")).stack(),
        "designs and methods",
    )
    yield _count(
        "More markers where features are correlated",
        (sizes.loc[0.5, 0.05] > sizes.loc[0.0, 0.05]).stack(),
        "shifts and methods",
    )
    yield _count(
        "Independent: PTIFS errs less than TGDR100 and TGDR200",
        _is_least(errors.loc[0.0].drop(columns="TGDR500")),
    )
    yield _count("Independent, 1% shifted: PTIFS errs least", _is_least(errors.loc[0.0, 0.01]))
    yield _count(
        "Independent, 5% shifted: TGDR500 errs less than PTIFS",
        (errors["TGDR500"] < errors["PTIFS"]).loc[0.0, 0.05],
    )
    yield _count("Correlated: PTIFS errs least", _is_least(errors.loc[0.5]))
    for measure in ("n_markers", "error"):
        subject = f"Correlated: PTIFS has the least SD of {MEASURES[measure]}"
        yield _count(subject, _is_least(sds[measure].loc[0.5]))


def on_lambda(sweep: pd.DataFrame) -> Iterator[Claim]:
    for measure, rises in (("n_markers", False), ("training_error", False), ("error", True)):
        first, last = sweep[measure].iloc[[0, -1]]
        yield Claim(
            f"As lambda goes from {sweep.index[0]:g} to {sweep.index[-1]:g}: {MEASURES[measure]}",
            "rises" if rises else "falls",
            f"{first:.3f} to {last:.3f}",
            (last > first) == rises,
        )
    spread = np.ptp(sweep.loc[1:, "error"].to_numpy())
    yield Claim("Range of test error from lambda 1 up", "stable", f"{spread:.3f}", spread <= SLIGHT)


def on_prostate(comparisons: dict[str, Comparison]) -> Iterator[Claim]:
    sizes, errors = (_by_method(comparisons, measure, "mean") for measure in ("n_markers", "error"))
    spreads = _by_method(comparisons, "n_markers", "std")
    for subject, holds in {
        "PTIFS has the fewest markers": _is_least(sizes),
        "PTIFS has the least SD of markers": _is_least(spreads),
        "TGDR(0.5) has the most markers": sizes.idxmax(axis=1) == "TGDR(0.5)",
        "TGDR(0.5) has the largest SD of markers": spreads.idxmax(axis=1) == "TGDR(0.5)",
        "both TGDRs have comparable errors": (errors["TGDR(0.5)"] - errors["TGDR(1.0)"]).abs()
        <= SLIGHT,
        "PTIFS's error is comparable with TGDR(1.0)'s": errors["PTIFS"] - errors["TGDR(1.0)"]
        <= SLIGHT,
    }.items():
        yield _count(f"Prostate: {subject}", holds, "comparisons")
    fewer = (sizes["TGDR(1.0)"] - sizes["PTIFS"]).mean()
    yield Claim(
        "Prostate: markers that PTIFS has fewer than TGDR(1.0)", "5.7", f"{fewer:.1f}", fewer >= 5.7
    )

    late = ranks(comparisons["NO against CCD"])
    for peak, published_rank, published_share in (("3896.64", 1, 0.961), ("8355.56", 3, 0.840)):
        share, rank = late.loc[peak]
        yield Claim(
            f"NO against CCD: m/z {peak}",
            f"rank {published_rank}, in {published_share:.1%} of splits",
            f"rank {rank:.0f}, in {share:.1%}",
            rank <= published_rank,
        )
    for peak, group, names in (
        ("9149.12", "NO", [name for name in comparisons if name.startswith("NO ")]),
        ("7819.75", "BPH", [name for name in comparisons if "BPH" in name.split()]),
    ):
        found = pd.DataFrame([ranks(comparisons[name]).loc[peak] for name in names])
        yield Claim(
            f"{group} against the others: m/z {peak}",
            "almost always selected",
            f"in {found['share'].min():.0%} to {found['share'].max():.0%} of splits",
            found["share"].min() >= 0.8,
        )


def on_liver(comparisons: dict[str, Comparison]) -> Iterator[Claim]:
    for measure, statistic, subject, spec in (
        ("n_markers", "mean", "markers", ".1f"),
        ("n_markers", "std", "SD of markers", ".1f"),
        ("error", "mean", "test error", ".3f"),
    ):
        values = _by_method(comparisons, measure, statistic).iloc[0]
        yield Claim(
            f"Liver (a substitute cohort): {subject}",
            "least for PTIFS",
            ", ".join(f"{method} {value:{spec}}" for method, value in values.items()),
            values.idxmin() == "PTIFS",
        )


def _by_method(comparisons: dict[str, Comparison], measure: str, statistic: str) -> pd.DataFrame:
    return pd.DataFrame(
        {method: repeats.splits[measure].agg(statistic) for method, repeats in methods.items()}
        for methods in comparisons.values()
    )


def _is_least(by_method: pd.DataFrame) -> pd.Series:
    return by_method["PTIFS"] < by_method.drop(columns="PTIFS").min(axis=1)


def _count(subject: str, holds: pd.Series, unit: str = "settings") -> Claim:
    return Claim(subject, "yes", f"in {holds.sum()} of {len(holds)} {unit}", holds.all())
