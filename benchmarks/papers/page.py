"""The page's tables and prose."""

from collections.abc import Iterable, Iterator

import pandas as pd

from benchmarks import released
from benchmarks.pages import markdown_table
from benchmarks.papers import claims, microarrays, simulations, spectra
from benchmarks.papers.claims import MEASURES, Claim
from benchmarks.papers.microarrays import Microarray
from benchmarks.papers.spectra import Comparison

DISTRIBUTIONS, LAMBDA_SWEEP = "papers-distributions.png", "papers-lambda.png"
NAMED_PEAKS = ("3896.64", "8355.56", "9149.12", "7819.75")


def overview(claims_2005: list[Claim], claims_2007: list[Claim]) -> Iterator[str]:
    every = claims_2005 + claims_2007
    yield (
        "TGDR (Ma and Huang 2005) and PTIFS (Wang et al. 2007), run with their defaults on the "
        f"papers' data and designs. Of {len(every)} figures and findings in the papers' prose, "
        f"{sum(claim.holds for claim in every)} are reproduced; the others come first in the two "
        "tables below. The copies of the papers that we had lack their tables and formulas. "
        "[The papers' methods](../paper-methods.md) says how we filled the gaps."
    )
    yield (
        "A figure is reproduced if ours is as good, to the published precision, and a peak if it "
        'ranks as high. We read "stable", "comparable" and "very small" as within '
        f'{claims.SLIGHT}, as we do for figures on permuted labels, and "almost always" as 80% of '
        "splits. After a mean, the number in brackets is the SD over splits or data sets."
    )
    yield "## The 2005 paper's findings"
    yield _claims(claims_2005)
    yield "## The 2007 paper's findings"
    yield _claims(claims_2007)


def on_microarrays(studies: dict[str, Microarray], by_nodes: tuple[float, float]) -> Iterator[str]:
    estrogen = studies["Estrogen"]
    yield "## Colon and Estrogen"
    yield (
        f"There are {microarrays.N_SPLITS:,} stratified splits, with two thirds for training, and "
        "as many permutations with one split each. The lasso is R's `cv.glmnet`, with 5 folds, on "
        "the same splits. The floor, ceiling and fold-change filter leaves "
        f"{estrogen.n_filtered:,} of Estrogen's genes."
    )
    yield markdown_table(pd.DataFrame(_performance(studies)))
    gaps = [
        s.paper_order.splits["auc"].mean() - s.nested.splits["auc"].mean() for s in studies.values()
    ]
    yield (
        f"The paper picks the anchor and the {microarrays.N_GENES} genes on all samples, and then "
        "splits. So each test sample has already voted for the genes that it is later scored on. "
        "In the nested rows the filter, the screen, the anchor and the scaling are learned in each "
        "training set, from raw values, as `validate` always does. The paper's order changes the "
        f"AUC by {gaps[0]:+.3f} on Colon and {gaps[1]:+.3f} on Estrogen; the nested figure is the "
        "one to expect on new samples."
    )
    gains = {name: pd.Series(study.gains_on_release) for name, study in studies.items()}
    yield (
        "Other splits would move a mean AUC by about 0.002, which decides a finding near its "
        f"bound. On the same splits, TGDR's AUC less that of rocpanel {released.VERSION} is "
        + " and ".join(f"{g.mean():+.4f} ± {g.sem():.4f} on {name}" for name, g in gains.items())
        + "."
    )
    yield f"![Test AUCs on real and permuted labels, in the paper's order]({DISTRIBUTIONS})"
    shown = estrogen.paper_order
    yield (
        "The paper's figure shows one Estrogen split with an AUC of 0.97, and a permuted one with "
        f"0.43. Here {(shown.splits['auc'] >= 0.97).mean():.0%} of splits are as high as the "
        f"first, and {(shown.permuted['auc'] <= 0.43).mean():.0%} of permuted ones as low as the "
        "second. The Wilcoxon test is given only because the paper uses it: splits share their "
        "samples, so it is not a valid test, and `validate` uses a permutation test instead."
    )
    yield (
        "The paper's text names lymph-node status as Estrogen's label. With that label, over "
        f"{microarrays.N_SIDE_SPLITS} splits, the AUC is {by_nodes[0]:.3f} in the paper's order "
        f"and {by_nodes[1]:.3f} nested. The paper reports the oestrogen receptor gene among its "
        "markers, so the label everywhere else on this page is receptor status."
    )
    yield (
        "The paper also quotes other authors' results, on other sets of genes, which are not "
        "rerun here. On Colon the errors are 0.16 (LogitBoost), 0.18 (AdaBoost, nearest "
        "neighbour, SVM) and 0.15 (tree), and the SVM's AUC is 0.85. On Estrogen they are 0.04 to "
        "0.08 (LogitBoost), 0.04 (AdaBoost, tree) and 0.14 (nearest neighbour). It gives 4 "
        "minutes for one fit in R; this page times nothing."
    )

    yield "### The genes that the paper names"
    yield "Weights are from fits on all samples, in the paper's order; a blank is a gene left out."
    yield markdown_table(pd.concat(_named_genes(name, study) for name, study in studies.items()))

    yield "### Sigma"
    yield (
        f"The first {microarrays.N_SIDE_SPLITS} splits, in the paper's order. Each rule's sigma is "
        "taken on all samples and then multiplied. The `paper` rows also use the paper's step of "
        "0.0001 and its CV score, with the default step limit. The narrower the sigmoid, the fewer "
        "pairs have a gradient, and the nearer the fit stays to the anchor alone."
    )
    sigmas = _stacked({name: study.sigmas.set_index("rule") for name, study in studies.items()})
    yield markdown_table(
        sigmas.rename(columns=MEASURES), {"factor": "g", "sigma": ".3g", "markers": ".1f"}
    )

    yield "### Tau and the number of steps"
    options = microarrays.TAU_OPTIONS
    yield (
        f"One fit on all samples, with a step of {options['step']} for every tau and a limit of "
        f"{options['max_steps']:,} steps."
    )
    taus = _stacked({name: study.taus for name, study in studies.items()})
    yield markdown_table(taus.rename(columns={"cv_score": "CV score"}), {"tau": ".1f"})
    for name, study in studies.items():
        at_limit = study.stops.eq(study.stops["limit"], axis=0).mean()
        yield (
            f"With the defaults on {len(study.stops):,} training sets of raw {name}, "
            f"{at_limit['chosen']:.1%} of fits stop at the step limit, and the CV curve's highest "
            f"point is there in {at_limit['top']:.1%}."
        )


def on_simulations(grid_2005: pd.DataFrame, grid_2007: pd.DataFrame) -> Iterator[str]:
    yield "## The 2005 simulations"
    yield (
        f"TGDR on {simulations.N_DATA_SETS_2005} data sets a setting, each of 1,000 independent "
        "normal features, a fraction of them shifted in cases. Two thirds of each are for "
        "training. The paper's prose says only that AUCs are large and errors small."
    )
    table = _summary(grid_2005, ["n_cases", "n_controls", "fraction", "shift"])
    table = table.rename(columns={"n_cases": "cases", "n_controls": "controls"})
    yield markdown_table(table.drop(columns="training error"), "g")
    yield "## The 2007 simulations"
    yield (
        f"There are {simulations.N_REPLICATES_2007:,} replicates a setting, each with 500 "
        "features, 50 training samples a class and 20 test samples. TGDR has tau = 1 and the step "
        "limit in its name. Where features are correlated, the shifted ones are neighbours; the "
        "paper does not say where they lie."
    )
    yield markdown_table(_summary(grid_2007, [*claims.SETTING_2007, "method"]), "g")
    setting = simulations.LAMBDA_SETTING
    yield (
        f"The sweep over lambda has {setting['fraction']:.0%} of the features shifted by "
        f"{setting['shift']}, all independent, and the same replicates."
    )
    yield f"![Markers and errors of PTIFS by lambda]({LAMBDA_SWEEP})"


def on_spectra(prostate: dict[str, Comparison], liver: dict[str, Comparison]) -> Iterator[str]:
    yield "## Prostate peaks"
    yield (
        "The groups are normal (NO), benign hyperplasia (BPH), early cancer (CAB) and late cancer "
        f"(CCD). Each split trains on {spectra.TRAIN_FRACTION:.0%} of the men. PTIFS has the "
        f"paper's {spectra.N_SPLITS:,} splits, and TGDR, with a limit of 500 steps, the first "
        f"{spectra.N_TGDR_SPLITS} of them."
    )
    yield _comparisons(prostate)
    yield "Where the peaks that the paper names rank for PTIFS:"
    yield markdown_table(
        pd.DataFrame(
            {"comparison": name}
            | {
                peak: f"{rank:.0f} ({share:.1%})" if share else "never"
                for peak, (share, rank) in claims.ranks(methods).loc[list(NAMED_PEAKS)].iterrows()
            }
            for name, methods in prostate.items()
        )
    )
    yield "## Liver peaks: a substitute"
    yield (
        "The paper's liver cohort is not public, so its peaks (m/z 11866.94 and 10862.0) cannot be "
        "checked. The substitute is another SELDI study, of hepatocellular carcinoma (HCC) in "
        "cirrhosis (Ward et al. 2006), with each patient's two spectra averaged. The splits are "
        "as for the prostate peaks."
    )
    yield _comparisons(liver)


def _claims(found: Iterable[Claim]) -> str:
    table = pd.DataFrame(found).sort_values("holds", kind="stable")
    table["reproduced"] = table.pop("holds").map({True: "yes", False: "**no**"})
    return markdown_table(table.rename(columns={"subject": "finding"}))


def _mean_and_sd(values: pd.Series) -> str:
    spec = ".1f" if values.name == "n_markers" else ".3f"
    return f"{values.mean():{spec}} ({values.std():{spec}})"


def _measures(rows: pd.DataFrame) -> dict[str, str]:
    return {label: _mean_and_sd(rows[name]) for name, label in MEASURES.items() if name in rows}


def _summary(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        dict(zip(keys, key, strict=True)) | _measures(group)
        for key, group in rows.groupby(keys, sort=False)
    )


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["data"]).reset_index()


def _performance(studies: dict[str, Microarray]) -> Iterator[dict[str, str]]:
    for name, study in studies.items():
        nested = {"TGDR": study.nested.splits, "TGDR, permuted labels": study.nested.permuted}
        for method, splits in claims.measured_splits(study).items():
            row = {"data": name, "method": method}
            auc, auc_sd, error, error_sd = claims.PUBLISHED_2005[name, method]
            yield row | {
                "source": "published",
                "test AUC": f"{auc:.2f} ({auc_sd:.2f})",
                "test error": f"{error:.2f} ({error_sd:.2f})",
            }
            yield row | {"source": "here, paper's order"} | _measures(splits)
            if method in nested:
                yield row | {"source": "here, nested"} | _measures(nested[method])


def _named_genes(name: str, study: Microarray) -> pd.DataFrame:
    genes = pd.Index(claims.NAMED_GENES[name])
    weights = study.genes.reindex(genes)
    return pd.DataFrame(
        {
            "data": name,
            "gene": genes,
            "rank by adjusted t": [
                str(place + 1) if place >= 0 else "screened out"
                for place in study.screened.get_indexer(genes)
            ],
            "TGDR": weights["tgdr"],
            "lasso": weights["lasso"],
            "splits in which TGDR has it": [
                f"{share:.0%}" for share in study.paper_order.frequency.reindex(genes, fill_value=0)
            ],
        }
    )


def _comparisons(comparisons: dict[str, Comparison]) -> str:
    return markdown_table(
        pd.DataFrame(
            {"comparison": name, "method": method}
            | _measures(repeats.splits)
            | {
                "most often selected m/z": ", ".join(
                    f"{peak} ({share:.0%})" for peak, share in repeats.frequency.head(5).items()
                )
            }
            for name, methods in comparisons.items()
            for method, repeats in methods.items()
        )
    )
