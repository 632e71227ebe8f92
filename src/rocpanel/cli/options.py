"""Every option, declared once. Only those that are given reach the library."""

from typing import NamedTuple

from rocpanel.cli.values import (
    AUTO_YES_NO,
    NUMBER,
    NUMBERS,
    PATH,
    TEXT,
    WHOLE,
    WHOLE_OR_ALL,
    Kind,
    words,
)

# Where Python follows scikit-learn's names, or takes a list.
_KEYWORDS = {
    "covariate": "covariates",
    "splits": "n_splits",
    "permutations": "n_permutations",
    "seed": "random_state",
    "jobs": "n_jobs",
}


class Option(NamedTuple):
    """`usage` is the flag and a word for each value; a last "..." lets it repeat.

    `default` is for the help alone, and a test holds it equal to the library's.
    """

    usage: str
    help: str
    kind: Kind = TEXT
    default: str | None = None

    @property
    def flag(self) -> str:
        return self.usage.split()[0]

    @property
    def placeholders(self) -> tuple[str, ...]:
        return tuple(self.usage.removesuffix("...").split()[1:])

    @property
    def repeats(self) -> bool:
        return self.usage.endswith("...")

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")

    @property
    def keyword(self) -> str:
        return _KEYWORDS.get(self.name, self.name)


Options = tuple[Option, ...]

LABELS = (
    Option("--label COLUMN", "the column, or row, that holds the classes"),
    Option("--case VALUE...", "the diseased class; several are pooled"),
    Option("--control VALUE...", "the class to compare it with; needed if there are more than two"),
    Option("--multiclass", "instead of --case: one panel that tells every class apart"),
    Option("--order VALUE...", "instead of --case: one score, from least to most diseased class"),
)
PAIRWISE = Option("--pairwise", "a panel for each pair of classes; --order says which is the case")
SAMPLES = (
    Option("--samples SHEET", "a second file of labels and clinical columns, or a CLS file", PATH),
    Option("--id COLUMN", "the sample ids, where they are not found unasked"),
    Option("--where COLUMN=VALUE...", "keep only these samples"),
    Option("--exclude GLOB...", "columns that are never markers"),
)
DESIGN = (
    Option("--group COLUMN", "a patient or matched pair, never split between training and test"),
    Option("--batch COLUMN", "a site or run; classes are compared within it"),
    Option("--covariate COLUMN...", "a clinical column that is always in, and is not a marker"),
    Option("--measured COLUMN...", "a real measurement, though it looks like an id or the label"),
)
FORMAT = (
    Option("--orientation rows|columns", "where the samples are", words("auto", "rows", "columns")),
    Option("--long SAMPLE FEATURE VALUE", "the three columns of a table with a row for each value"),
    Option("--sheet NAME", "the sheet of a workbook"),
    Option("--layer NAME", "a layer of an h5ad file, or a block of MaxQuant intensities"),
    Option("--decimal MARK", "the decimal mark, '.' or ','"),
    Option("--encoding NAME", "the text encoding, such as cp1252"),
)
STUDY = (*LABELS, *SAMPLES, *DESIGN, *FORMAT)

METHOD = Option(
    "--method panel|tgdr|ptifs",
    "forward selection, Ma and Huang's method, or Wang et al.'s",
    words("panel", "tgdr", "ptifs"),
    "panel",
)
SELECTION = (
    Option("--n-markers K", "panel: a fixed size, instead of a tuned one", WHOLE),
    Option(
        "--max-markers K", "panel, ptifs: the largest size", WHOLE, "10 for panel, 20 for ptifs"
    ),
    Option("--include NAME...", "a marker that must be in the panel"),
    Option("--candidates FILE", "the only features that may be chosen, a name on each line", PATH),
    Option("--specificity S", "aim at the partial AUC above S, and put the cut-off there", NUMBER),
    Option("--cv N", "the number of inner folds", WHOLE, "5"),
)
VALUES = (
    Option("--log auto|yes|no", "whether to log the values", AUTO_YES_NO, "auto"),
    Option("--counts auto|yes|no", "whether to put them per million first", AUTO_YES_NO, "auto"),
    Option("--zero-is-missing", "take 0 to mean that a feature was not measured"),
    Option("--floor X", "raise smaller values to X", NUMBER),
    Option("--ceiling X", "lower larger values to X", NUMBER),
    Option("--min-fold X", "drop features whose max / min is below X; needs --floor", NUMBER),
    Option("--min-range X", "drop features whose max - min is below X", NUMBER),
)
PAPERS = (
    Option(
        "--screen N|all|auto",
        "how many features to keep by t; auto is for ptifs",
        words("auto", meaning={"all": None}, other=WHOLE),
        "500 for tgdr, auto for ptifs",
    ),
    Option(
        "--cv-score held_out|paper", "what tuning judges", words("held_out", "paper"), "held_out"
    ),
)
TGDR = (
    Option("--tau T...", "from 0, dense, to 1, sparse; several are tuned together", NUMBERS, "1"),
    Option(
        "--sigma X|auto|paper|mean",
        "the sigmoid's width",
        words("auto", "paper", "mean", other=NUMBER),
        "auto",
    ),
    Option("--step X|auto", "the step size", words("auto", other=NUMBER), "auto"),
    Option("--max-steps N", "the step limit", WHOLE, "200"),
    Option("--n-checkpoints N|all", "about how many steps are cross-validated", WHOLE_OR_ALL, "30"),
    Option("--anchor NAME", "the feature whose weight is fixed, if not the best by adjusted t"),
)
PTIFS = (
    Option("--misclassified-weight X", "the paper's lambda", NUMBER, "1"),
    Option("--threshold X", "the smoothed AUC at which to stop, instead of a tuned one", NUMBER),
    Option("--window X", "the paper's h, on the standardised scale", NUMBER, "0.35"),
    Option("--ridge X", "the penalty that keeps the weights finite", NUMBER, "1"),
)
CLASSIFIER = (*SELECTION, *VALUES, *PAPERS, *TGDR, *PTIFS)

VALIDATION = (
    Option("--splits N", "random splits into training and test samples", WHOLE, "200"),
    Option("--permutations N", "shuffles of the labels; 0 skips the test", WHOLE, "200"),
    Option("--splits-per-permutation N", "splits averaged for each shuffle", WHOLE, "10"),
    Option("--train-fraction F", "the share of samples that a split trains on", NUMBER, "2/3"),
    Option("--seed N", "fixes every random choice", WHOLE, "0"),
)
COMPUTING = (
    Option("--jobs N", "worker processes; -1 is one for each core", WHOLE, "-1"),
    Option("--cluster ADDRESS", "a Dask scheduler to run the splits on instead"),
)
MATCHING = (
    Option("--mapping FILE", "two columns: a name in the model, and its name in DATA", PATH),
    Option("--ppm X", "match peaks by m/z, within X parts per million", NUMBER),
)

OUT_FOLDER = Option("--out DIR", "the folder for the report and the other results", PATH)
OUT_DEMO = OUT_FOLDER._replace(default="rocpanel-demo")
OUT_FILE = Option("--out FILE", "the CSV file for the scores", PATH)
FORCE = Option("--force", "replace different results that are there already")
