"""Write docs/benchmarks/accuracy.md. With --development, only print the lead on those tasks."""

import argparse

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks import released
from benchmarks.accuracy import classes, simulations, specificity, tasks, values
from benchmarks.accuracy.tasks import LEVEL_REMOVED, OURS, PEER_NAMES, RIDGE, TUNED
from benchmarks.cohorts import EXPLORATION_SEED, REPORTING_SEED, load_task, task_names, task_table
from benchmarks.pages import PAGES, markdown_table, target_table, write_page
from benchmarks.peers import SIZES, peer_versions
from rocpanel.plots import style

PEERS = list(PEER_NAMES.values())
N_SPLITS, N_EXPLORATION_SPLITS = 40, 20
LEADS = {"test": 0.005, "development": 0.008}


def measure_tasks(names: list[str], n_splits: int, seed: int) -> pd.DataFrame:
    results = pd.concat(tasks.measure(load_task(name), n_splits, seed) for name in names)
    return results.groupby(["method", "task", "size"])[["auc", "markers"]].mean().unstack("size")


def leads(aucs: pd.DataFrame, names, peers=PEERS) -> pd.Series:
    """Each task's mean lead over the sizes, against the peer that is best at each size."""
    own = aucs[aucs.index.isin(names, level="task")][list(SIZES)]
    best = own.loc[peers].groupby("method").mean().idxmax()
    return pd.DataFrame({s: own.loc[OURS, s] - own.loc[best[s], s] for s in SIZES}).mean(axis=1)


def with_error(gaps: pd.Series) -> str:
    """The mean and its standard error. Tasks from one file count as one draw."""
    by_file = (gaps - gaps.mean()).groupby(task_table()["file"]).sum()
    by_file = by_file[by_file != 0]
    error = np.sqrt((by_file**2).sum() * len(by_file) / (len(by_file) - 1)) / len(gaps)
    return f"{gaps.mean():+.4f} ± {error:.4f}"


def lead_by_kind(aucs: pd.DataFrame) -> pd.Series:
    kinds = task_table().loc[aucs.loc[OURS].index].groupby("kind").groups
    return pd.Series({kind: leads(aucs, names).mean() for kind, names in kinds.items()})


def method_table(aucs: pd.DataFrame, part: str) -> str:
    names = task_names(part)
    table = aucs[aucs.index.isin(names, level="task")].groupby("method").mean()
    table = table.loc[[OURS, LEVEL_REMOVED, "TGDR", "PTIFS", *PEERS, RIDGE], [*SIZES, TUNED]]
    table["our lead"] = pd.Series(
        {method: with_error(leads(aucs, names, [method])) for method in table.index[1:-1]}
    )
    return markdown_table(table.rename(columns={TUNED: "size tuned"}), index=True)


def draw(aucs: pd.DataFrame) -> Figure:
    about = task_table()
    about["lead"] = pd.concat(leads(aucs, task_names(part)) for part in LEADS)
    about = about.sort_values(["kind", "lead"]).assign(row=np.arange(len(about)))
    figure = Figure(figsize=(7, 10), layout="constrained")
    axes = figure.subplots()
    for position, (part, own) in enumerate(about.groupby("part")):
        axes.plot(own["lead"], own["row"], "os"[position], color=style.colour(position), label=part)
    axes.set_yticks(about["row"], about["kind"] + ": " + about.index, fontsize=8)
    axes.axvline(0, **style.CHOSEN)
    axes.set(xlabel="Our AUC less the best peer's", ylim=(-1, len(about)))
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def measure_values(seed: int) -> pd.DataFrame:
    names, subtypes = values.raw_tasks(), "subtypes: sensitivity at 95% specificity"
    calls = {"now": lambda work, *given: work(*given), released.VERSION: released.call}
    return pd.DataFrame(
        {
            version: call(values.blanking, names, seed) | {subtypes: call(values.subtypes, seed)}
            for version, call in calls.items()
        }
    ).rename_axis("data")


def simulation_table(seed: int) -> str:
    simulated = simulations.measure(seed).pivot_table("auc", ["design", "n", "size"], "method")
    cells = simulated[[OURS, PEER_NAMES["abess"], PEER_NAMES["lasso"]]].map("{:.3f}".format)
    return markdown_table(cells.groupby(["design", "n"]).agg(" / ".join), index=True)


def main(seed: int = REPORTING_SEED) -> None:
    results = measure_tasks(task_names(), N_SPLITS, seed)
    aucs, sizes = results["auc"], results["markers"][TUNED].groupby("method").mean()
    kinds, blanked = lead_by_kind(aucs), measure_values(seed)
    losses = blanked.iloc[0] - blanked.iloc[1]
    targets = [
        *(
            (f"Lead, {part} tasks", leads(aucs, task_names(part)).mean(), LEADS[part])
            for part in LEADS
        ),
        *((f"Lead, all tasks of {kind}", lead, -0.01) for kind, lead in kinds.items()),
        ("Half the release's loss to blanks, less ours", losses.iloc[1] / 2 - losses["now"], 0),
        ("Subtypes: sensitivity at 95% specificity", blanked["now"].iloc[-1], 0.5),
    ]
    draw(aucs).savefig(PAGES / "accuracy.png", dpi=100)
    write_page(
        "accuracy",
        "Accuracy at a given panel size",
        f"Mean test AUC on two-class tasks from public cohorts, with the same {N_SPLITS} "
        "stratified two-thirds splits for every method. rocpanel gets the raw values. The peers "
        "get the transform that an expert would choose. They keep an overall level that differs "
        "by class, so rocpanel has `--normalise no`, except on counts. The second row is "
        "the plain default.",
        f"Every constant was chosen on other splits of the {len(task_names('development'))} "
        f"development tasks. The {len(task_names('test'))} test tasks were set aside before that. "
        "A lead is the mean over 3, 5 and 10 markers, ± its standard error over the studies. The "
        "best peer is the one with the highest mean at each size.",
        "## Targets",
        target_table(targets, "+.4f"),
        *(
            f"## The {part} tasks\n\nLead over the best peer: "
            f"{with_error(leads(aucs, task_names(part)))}.\n\n{method_table(aucs, part)}"
            for part in LEADS
        ),
        "Path methods give their last model within the size. abess has a ridge of 5, its best of "
        "0.01 to 100. Tuned panels have, on average, "
        + ", ".join(f"{sizes[name]:.1f} markers with {name}" for name in (OURS, "TGDR", "PTIFS"))
        + ".",
        "![Our lead on each task](accuracy.png)",
        "## Non-detects and subtypes",
        f"AUC at {values.SIZE} markers on {len(values.raw_tasks())} raw tables, with "
        f"{values.N_SPLITS} splits each, as they are and with their lowest {values.BLANKED:.0%} of "
        f"values blank. The subtypes are simulated. {values.SUBTYPE_DESIGN}",
        markdown_table(blanked, index=True),
        "## Simulations",
        f"{simulations.N_FEATURES:,} normal features, {simulations.N_TEST:,} test samples, and "
        + ", ".join(f"{r} draws at n = {n:,}" for n, r in simulations.REPLICATES.items())
        + ". Each cell is the AUC at 3 / 5 / 10 markers.",
        "\n".join(f"- **{name}**: {text}" for name, text in simulations.DESIGNS.items()),
        simulation_table(seed),
        "## High specificity",
        f"Held-out sensitivity at 95% specificity, with {specificity.SIZE} markers. "
        f"{specificity.DESIGN} The real tasks are the development tasks with at least "
        f"{specificity.FEWEST_SAMPLES} independent samples.",
        markdown_table(
            specificity.measure(list(map(load_task, task_names("development"))), 10, seed),
            {"difference": "+.3f"},
            index=True,
        ),
        "## More than two classes",
        f"One-versus-rest AUC of one shared panel of {classes.SIZE} markers, beside glmnet's "
        "grouped multinomial lasso. `validate` reports that of the scores.",
        markdown_table(classes.measure_unordered(N_SPLITS, seed), ".4f", index=True),
        "Ordered classes, with the size tuned and `--normalise no`. Chance is 1/6.",
        markdown_table(classes.measure_ordered(N_SPLITS, seed), {"markers": ".1f"}),
        peers=peer_versions(),
    )


def explore() -> None:
    names = task_names("development")
    aucs = measure_tasks(names, N_EXPLORATION_SPLITS, EXPLORATION_SEED)["auc"]
    print(method_table(aucs, "development"), with_error(leads(aucs, names)), sep="\n")
    print(lead_by_kind(aucs).round(4).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    explore() if parser.parse_args().development else main()
