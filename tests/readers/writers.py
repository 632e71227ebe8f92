"""One study, saved as each format's own program would save it.

Each writer takes a path with no suffix, the values and the labels, and returns the file that it
wrote and the options that read it.
"""

from functools import partial

import numpy as np
import pandas as pd


def random_study(n_samples=12, n_features=5, seed=0, gaps=0.0):
    """Positive values to three decimals, and labels `case` and `control` in turn."""
    random = np.random.default_rng(seed)
    labels = np.resize(["case", "control"], n_samples)
    values = random.lognormal(5, 1, (n_samples, n_features))
    values[labels == "case", :2] *= 3
    values[random.random(values.shape) < gaps] = np.nan
    index = pd.Index([f"S{i}" for i in range(n_samples)], name="sample")
    X = pd.DataFrame(values.round(3), index, [f"g{j}" for j in range(n_features)])
    return X, pd.Series(labels, index, name="label")


def _labelled(X, labels):
    return pd.concat([labels, X], axis=1)


def _sheet(stem, labels):
    path = stem.with_suffix(".sheet.csv")
    labels[::-1].to_csv(path)
    return {"samples": path, "label": "label"}


def _below(path, preamble, table, ending="", **options):
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(preamble)
        table.to_csv(file, sep="\t", lineterminator="\n", **options)
        file.write(ending)
    return path


def _melted(X, *names):
    columns = (np.repeat(X.index, X.shape[1]), np.tile(X.columns, len(X)), X.to_numpy().ravel())
    return pd.DataFrame(dict(zip(names, columns, strict=True)))


def rows(stem, X, labels, suffix=".csv", **options):
    _labelled(X, labels).to_csv(path := stem.with_suffix(suffix), **options)
    return path, {"label": "label"}


def columns(stem, X, labels):
    path = stem.with_suffix(".csv")
    labels.to_frame().T.to_csv(path, index_label="sample")
    X.T.to_csv(path, header=False, mode="a")
    return path, {"label": "label"}


def columns_with_sheet(stem, X, labels):
    X.T.to_csv(path := stem.with_suffix(".tsv"), sep="\t", index_label="gene")
    return path, _sheet(stem, labels)


def workbook(stem, X, labels):
    _labelled(X, labels).to_excel(path := stem.with_suffix(".xlsx"), engine="openpyxl")
    return path, {"label": "label"}


def parquet(stem, X, labels):
    _labelled(X, labels).to_parquet(path := stem.with_suffix(".parquet"))
    return path, {"label": "label"}


def parquet_columns(stem, X, labels):
    X.T.to_parquet(path := stem.with_suffix(".parquet"))
    return path, _sheet(stem, labels)


def long(stem, X, labels):
    table = _melted(X, "who", "what", "amount")
    table["label"] = np.repeat(labels.to_numpy(), X.shape[1])
    table.to_csv(path := stem.with_suffix(".csv"), index=False)
    return path, {"label": "label", "long": ["who", "what", "amount"]}


def olink(stem, X, labels):
    table = _melted(X, "SampleID", "Assay", "NPX").assign(Panel="Inflammation", QC_Warning="Pass")
    table.to_csv(path := stem.with_suffix(".csv"), sep=";", index=False)
    return path, _sheet(stem, labels)


def geo(stem, X, labels):
    preamble = "\n".join(
        [
            '!Series_title\t"A study"',
            "\t".join(["!Sample_geo_accession", *(f'"{sample}"' for sample in X.index)]),
            "\t".join(["!Sample_characteristics_ch1", *(f'"label: {one}"' for one in labels)]),
            "!series_matrix_table_begin\n",
        ]
    )
    path, ending = stem.with_suffix(".txt"), "!series_matrix_table_end\n"
    _below(path, preamble, X.T, ending, index_label="ID_REF", na_rep="null")
    return path, {"label": "label"}


def gct(stem, X, labels):
    table = X.T
    table.insert(0, "Description", "na")
    preamble = f"#1.2\n{X.shape[1]}\t{len(X)}\n"
    codes, names = pd.factorize(labels)
    classes = stem.with_suffix(".cls")
    classes.write_text(f"{len(X)} 2 1\n# {' '.join(names)}\n{' '.join(map(str, codes))}\n")
    path = _below(stem.with_suffix(".gct"), preamble, table, index_label="Name")
    return path, {"samples": classes}


def maxquant(stem, X, labels):
    table = X.T.fillna(0).add_prefix("LFQ intensity ").assign(Reverse="")
    path = _below(stem.with_suffix(".txt"), "", table, index_label="Protein IDs")
    return path, _sheet(stem, labels)


def diann(stem, X, labels):
    table = X.T.add_prefix("D:\\runs\\").add_suffix(".raw")
    table.insert(0, "N.Sequences", 3)
    path = _below(stem.with_suffix(".tsv"), "", table, index_label="Protein.Group")
    return path, _sheet(stem, labels)


def featurecounts(stem, X, labels):
    place = {"Chr": "1", "Start": 10, "End": 99, "Strand": "+", "Length": 90}
    counts = X.T.add_prefix("aligned/").add_suffix(".bam")
    table = pd.concat([pd.DataFrame(place, index=X.columns), counts], axis=1)
    path = _below(
        stem.with_suffix(".txt"), "# Program:featureCounts\n", table, index_label="Geneid"
    )
    return path, _sheet(stem, labels)


def save_anndata(path, values, obs, features, **parts):
    import anndata

    # As objects, since older releases of anndata cannot write the strings of pandas 3.
    obs = obs.astype(object).set_axis(obs.index.astype(object))
    var = pd.DataFrame(index=pd.Index(list(features), dtype=object))
    data = anndata.AnnData(values, obs=obs, var=var, **parts)
    data.write_h5ad(path, convert_strings_to_categoricals=False)
    return path


def h5ad(stem, X, labels):
    path = save_anndata(stem.with_suffix(".h5ad"), X.to_numpy(), labels.to_frame(), X.columns)
    return path, {"label": "label"}


WRITERS = {
    "CSV, samples in rows": rows,
    "CSV, samples in columns": columns,
    "CSV, gzipped": partial(rows, suffix=".csv.gz"),
    "CSV, decimal commas": partial(rows, sep=";", decimal=","),
    "TSV with a sample sheet": columns_with_sheet,
    "Workbook": workbook,
    "Parquet, samples in rows": parquet,
    "Parquet, samples in columns": parquet_columns,
    "Long table": long,
    "Olink": olink,
    "GEO series matrix": geo,
    "GCT with CLS": gct,
    "MaxQuant": maxquant,
    "DIA-NN": diann,
    "featureCounts": featurecounts,
    "AnnData": h5ad,
}
