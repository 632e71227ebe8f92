"""Write docs/benchmarks/sites.md."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.kept import memory
from benchmarks.pages import markdown_table, target_table, write_page
from benchmarks.peers import peer_versions
from benchmarks.sites import families, simulations
from rocpanel.sites import moving

N_TRANSFERS, N_STUDIES = 100, 100
kept = memory("sites", Path(families.__file__), Path(simulations.__file__)).cache


@kept
def left_out() -> pd.DataFrame:
    """A row for each size, method and cohort."""
    rows = [
        row
        for family in families.families()
        for row in (*families.of_rocpanel(family), *families.of_peers(family))
    ]
    return pd.DataFrame(rows).groupby(["size", "method", "family", "cohort"]).mean()


@kept
def specificities(n_cohorts: int, specificity: float | None) -> pd.DataFrame:
    seeds = range(N_TRANSFERS)
    return pd.DataFrame(simulations.specificities(seed, n_cohorts, specificity) for seed in seeds)


@kept
def validity(design: str) -> pd.Series:
    seeds = range(N_STUDIES)
    table = pd.DataFrame(simulations.verdict_on_noise(seed, design) for seed in seeds)
    table["interval covers, 5 markers"] = [
        simulations.covers_with_markers(s, design) for s in seeds
    ]
    return table.mean()


def both(table: pd.DataFrame) -> pd.Series:
    return table["auc"].map("{:.3f}".format) + " / " + table["accuracy"].map("{:.3f}".format)


def main() -> None:
    moving._RESAMPLES = 1  # they give only the cut-off's interval, and take most of the time
    cohorts = left_out()
    by_family = cohorts.groupby(["size", "method", "family"]).mean()
    means, five = by_family.groupby(["size", "method"]).mean(), by_family.loc[5]
    ours, by_cohort = means.loc[(5, families.BOTH)], cohorts.loc[(5, families.BOTH)].mean()
    best = means.loc[5].filter(like="by hand", axis=0)["auc"].idxmax()
    gains = five.loc[families.BOTH] - five.loc[best]

    settings = {
        f"{words}, {rule}": specificities(n_cohorts, specificity)
        for n_cohorts, words in ((1, "1 cohort"), (3, "3 cohorts"))
        for specificity, rule in ((None, "balanced"), (0.9, "specificity 0.9"))
    }
    rates = pd.DataFrame({name: table.mean() for name, table in settings.items()}).T
    changes = rates.filter(like="controls").sub(rates["training site"], axis=0)
    error = max(table.sem().max() for table in settings.values())
    shares = pd.DataFrame({design: validity(design) for design in simulations.DESIGNS}).T

    write_page(
        "sites",
        "Panels at a new site",
        target_table(
            [
                (
                    "AUC at 5 markers, with 10 controls and the unlabelled samples",
                    ours["auc"],
                    0.82,
                ),
                ("Balanced accuracy, likewise", ours["accuracy"], 0.75),
            ],
            ".3f",
        ),
        target_table(
            [
                ("Change in specificity by known controls", np.abs(changes).max(axis=None), 0.05),
                ("`evidence` with no marker", shares["evidence"].max(), 0.08),
            ],
            ".3f",
            most=True,
        ),
        "## Real cohorts, each left out",
        f"Each of {len(cohorts.loc[(5, best)])} cohorts in {len(gains)} families is scored by a "
        f"panel from the others of its family, from raw values. Its {families.N_CONTROLS} known "
        f"controls, or all but one if it has no more, are drawn {families.N_DRAWS} times, and the "
        "other samples are tested. The peers get an expert's transform, each cohort standardised, "
        "and a cut-off where both classes weigh alike. Figures are AUC / balanced accuracy at the "
        "locked cut-off, and each family weighs the same.",
        markdown_table(both(means).unstack("size").add_suffix(" markers"), index=True),
        f"At 5 markers the gain over {best}, is {gains['auc'].mean():+.3f} in AUC (standard error "
        f"{gains['auc'].sem():.3f}) and {gains['accuracy'].mean():+.3f} in accuracy "
        f"({gains['accuracy'].sem():.3f}). With each cohort weighing the same, rocpanel's figures "
        f"are {by_cohort['auc']:.3f} / {by_cohort['accuracy']:.3f}. The rule that revises the "
        "weights was chosen on these families, so expect a little less on others.",
        markdown_table(both(five).unstack("method")[[families.BOTH, best]], index=True),
        "## A site with 10% cases",
        f"The mean specificity of {N_TRANSFERS} simulated panels, trained on 200 samples of which "
        "half are cases. Each site has its own units, raw or logged. Standard errors are up to "
        f"{error:.3f}.",
        markdown_table(rates.rename_axis("training"), index=True),
        "## Cohorts that differ in scale and in their share of cases",
        f"Shares of {N_STUDIES} simulated studies with {simulations.N_FEATURES} features and 19 "
        "permutations. A share of 0.05 or 0.95 has a standard error of "
        f"{(0.05 * 0.95 / N_STUDIES) ** 0.5:.2f}.",
        markdown_table(shares.rename_axis("design"), ".2f", index=True),
        peers=peer_versions(),
    )


if __name__ == "__main__":
    main()
