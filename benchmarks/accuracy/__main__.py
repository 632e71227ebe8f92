"""Write docs/benchmarks/accuracy.md."""

import argparse

import pandas as pd
from matplotlib.figure import Figure

from benchmarks.accuracy import classes, simulations, specificity, tasks
from benchmarks.accuracy.tasks import ON_EXPERT_VALUES, OURS, PEER_NAMES, TUNED
from benchmarks.cohorts import REPORTING_SEED, load_tasks
from benchmarks.pages import PAGES, markdown_table, target_table, write_page
from benchmarks.peers import SIZES, peer_versions
from rocpanel.plots import style

PEERS = list(PEER_NAMES.values())
MARGINS = {3: 0.025, 5: 0.02, 10: 0.015}


def targets(by_task: pd.DataFrame, simulated: pd.DataFrame, shared: pd.DataFrame) -> str:
    means = by_task.groupby("method").mean()
    ours, best = means.loc[OURS], means.loc[PEERS].max()
    behind = (by_task.loc[OURS] - by_task.loc[PEERS].groupby("task").max())[list(SIZES)].stack()
    large = simulated.xs(1000, level="n").drop("outliers")
    rows = [
        (f"Lead over the best peer at {s} markers", ours[s] - best[s], MARGINS[s]) for s in SIZES
    ]
    rows += [
        ("Our 5 markers less the best peer's 10", ours[5] - best[10], 0),
        (
            "Worst task less its best peer ({}, {} markers)".format(*behind.idxmin()),
            behind.min(),
            -0.02,
        ),
        (
            "Mean lead over abess with 1,000 samples and correlated features",
            (large[OURS] - large[PEER_NAMES["abess"]]).mean(axis=None),
            0,
        ),
        (
            "Raw values less the expert's transform",
            (ours - means.loc[ON_EXPERT_VALUES])[list(SIZES)].mean(),
            -0.005,
        ),
        ("The tuned size less always 10", ours[TUNED] - ours[10], -0.01),
        (
            "Several classes: our scores less the lasso's best, on the worst cohort",
            (shared["our scores"] - shared.filter(like="lasso").max(axis=1)).min(),
            0,
        ),
    ]
    return target_table(rows, "+.4f")


def paired_table(by_task: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    means = by_task.groupby("method").mean()
    for method in means[list(SIZES)].mean(axis=1).sort_values(ascending=False).index:
        gaps = by_task.loc[OURS] - by_task.loc[method]
        rows[method] = {str(size): means.loc[method, size] for size in SIZES}
        if method != OURS:
            rows[method] |= {
                f"our lead at {s}": f"{gaps[s].mean():+.3f} ± {gaps[s].sem():.3f}" for s in SIZES
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def task_table(by_task: pd.DataFrame, size: int) -> str:
    table = by_task[size].unstack("method")[[OURS, "TGDR", "PTIFS", *PEERS]]
    table["lead over best peer"] = table[OURS] - table[PEERS].max(axis=1)
    return markdown_table(table, {"lead over best peer": "+.3f"}, index=True)


def draw(by_task: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    curve, leads = figure.subplots(1, 2)
    means = by_task.groupby("method").mean().drop(columns=TUNED).sort_index(axis=1)
    for position, method in enumerate([OURS, *PEERS]):
        line = means.loc[method].dropna()
        curve.plot(line.loc[2:], marker="o", markersize=3, label=method, **style.series(position))
    curve.set(xlabel="Markers", ylabel="Mean held-out AUC over the tasks")
    curve.legend(frameon=False)
    gaps = (by_task.loc[OURS] - by_task.loc[PEERS].groupby("task").max())[list(SIZES)]
    gaps = gaps.loc[gaps.mean(axis=1).sort_values().index]
    for position, (size, shape) in enumerate(zip(SIZES, "os^", strict=True)):
        leads.plot(
            gaps[size], gaps.index, shape, color=style.colour(position), label=f"{size} markers"
        )
    leads.axvline(0, **style.CHOSEN)
    leads.set(xlabel="Our AUC less that of the task's best peer")
    leads.legend(frameon=False)
    for axes in (curve, leads):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def main(n_splits: int, seed: int) -> None:
    cohorts = load_tasks()
    results = pd.concat(tasks.measure(task, n_splits, seed) for task in cohorts)
    by_task = results.pivot_table("auc", ["method", "task"], "size", sort=False).sort_index()
    tuned = results[(results["size"] == TUNED) & results["method"].isin([OURS, "TGDR", "PTIFS"])]
    simulated = simulations.measure(seed).pivot_table("auc", ["design", "n"], ["method", "size"])
    shared = classes.measure_unordered(n_splits, seed)
    flat = simulated.stack("size", future_stack=True)[
        [OURS, PEER_NAMES["abess"], PEER_NAMES["lasso"]]
    ]
    joined = flat.map("{:.3f}".format).groupby(["design", "n"]).agg(" / ".join)
    PAGES.mkdir(parents=True, exist_ok=True)
    draw(by_task).savefig(PAGES / "accuracy.png", dpi=110)
    write_page(
        "accuracy",
        "Accuracy at a given panel size",
        f"Mean test AUC over {len(cohorts)} two-class tasks on public cohorts, each with the same "
        f"{n_splits} stratified two-thirds splits for every method. rocpanel gets the raw values "
        "and its defaults. The peers get the transform that an expert would choose.",
        "The constants of the default method, and the ridges of abess and mRMR, were chosen on "
        "other splits of these same tasks and on other draws of these simulations. Expect a "
        "smaller lead on a new cohort.",
        "## Targets",
        targets(by_task, simulated, shared),
        "![AUC against panel size, and our lead on each task](accuracy.png)",
        "## Means and paired differences",
        "± is the standard error over the tasks. Path methods give their last model within the "
        "size. abess has a ridge of 5, its best of 0.01 to 100, or the small one of 0.01. The two "
        "lassos on our preprocessing show how much of the lead is the log and the squash.",
        markdown_table(paired_table(by_task), index=True),
        "With the size tuned by inner cross-validation, as by default:",
        markdown_table(
            tuned.groupby("method")[["auc", "markers"]].mean(), {"markers": ".1f"}, index=True
        ),
        *(f"## Each task at {size} markers\n\n{task_table(by_task, size)}" for size in SIZES),
        "## Simulations",
        f"{simulations.N_FEATURES:,} normal features, {simulations.N_TEST:,} test samples, and "
        + ", ".join(f"{r} draws at n = {n:,}" for n, r in simulations.REPLICATES.items())
        + ". Each cell is the AUC at 3 / 5 / 10 markers.",
        "\n".join(f"- **{name}**: {text}" for name, text in simulations.DESIGNS.items()),
        markdown_table(joined, index=True),
        "## High specificity",
        f"Held-out sensitivity at 95% specificity, with {specificity.SIZE} markers. "
        f"{specificity.DESIGN} The real tasks are those with at least "
        f"{specificity.FEWEST_SAMPLES} samples. With so few controls above the cut-off, asking for "
        "it can lose as well as gain.",
        markdown_table(
            specificity.measure(cohorts, n_splits, seed), {"difference": "+.3f"}, index=True
        ),
        "## More than two classes",
        f"One-versus-rest AUC of one shared panel of {classes.SIZE} markers, beside glmnet's "
        "grouped multinomial lasso. `validate` reports that of the scores.",
        markdown_table(shared, ".4f", index=True),
        "Ordered classes, with the size tuned. Chance is 1/6.",
        markdown_table(classes.measure_ordered(n_splits, seed), {"markers": ".1f"}),
        peers=peer_versions(),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=100)
    parser.add_argument("--seed", type=int, default=REPORTING_SEED)
    arguments = parser.parse_args()
    main(arguments.splits, arguments.seed)
