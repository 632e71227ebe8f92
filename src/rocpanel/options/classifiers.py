"""The classifiers' options. The estimators inherit these fields as their parameters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rocpanel.options.declaring import option
from rocpanel.options.reading import Texts

if TYPE_CHECKING:
    from rocpanel.common.arguments import Seed

Columns = str | int | Iterable[str | int] | None
Choice = bool | Literal["auto"]
Gaps = Literal["auto", "low", "centre"]
Normalise = Literal["auto", "median", "no"]


# No class here has `repr` or `eq`, which an estimator must take from scikit-learn.
@dataclass(kw_only=True, repr=False, eq=False)
class SelectionOptions:
    """The panel"""

    # The command takes these three from the study, and the seed from the validation.
    case: Any = option(
        None,
        "The diseased class. With 0/1 or boolean labels it is 1. Other labels are never guessed: "
        "`fit` works without it, but `validate`, `save` and `specificity` ask for it.",
        flag=None,
    )
    order: Sequence[Any] | None = option(
        None,
        "Every class, from least to most diseased, for one score that maximises the volume under "
        "the ROC surface. Without it, more than two classes get a score each on one panel.",
        flag=None,
    )
    covariates: Columns = option(
        None,
        "Columns of X, numeric or categorical, that are always in, are never logged, and do not "
        "count as markers.",
        flag=None,
    )
    random_state: "Seed" = option(0, "Fixes the inner folds.", flag=None)

    include: Columns = option(
        None, "A marker that must be in the panel. It counts towards the size.", "NAME", typed=Texts
    )
    candidates: Columns = option(
        None, "The only features, beside those included, that may be chosen.", "FILE", typed=Path
    )
    also_in: Any = option(
        None,
        "Choose only among the features that this table or list has too, such as those of the next "
        "platform. Its values are not used.",
        "OTHER",
        typed=Path,
    )
    specificity: float | None = option(
        None, "Aim at the partial AUC above this specificity, and put the cut-off there.", "S"
    )
    sensitivity: float | None = option(
        None, "The same for a rule-out test, above this sensitivity.", "S"
    )
    cut_off: Literal["balanced", "probability"] = option(
        "balanced",
        "Otherwise: weigh both classes alike, or call a case above a probability of 0.5.",
    )
    cv: int = option(5, "The number of inner folds.", "N")


@dataclass(kw_only=True, repr=False, eq=False)
class ValueOptions:
    """Values and the gene filter"""

    gaps: Gaps = option(
        "auto",
        "What a blank stands for: low if not detected, the centre if not measured. auto learns it.",
    )
    normalise: Normalise = option(
        "auto",
        "Whether to remove each sample's overall level. auto does so for counts, and where the "
        "level differs by class; no is your word that the level is biology.",
    )
    log: Choice = option("auto", "Whether to log the values. auto logs each skewed feature.")
    counts: Choice = option(
        "auto", "Whether they are sequencing counts, whose depth is to be removed."
    )
    zero_is_missing: bool = option(False, "Take 0 to be a blank.")
    floor: float | None = option(None, "Raise smaller values to this.", "X")
    ceiling: float | None = option(None, "Lower larger values to this.", "X")
    min_fold: float | None = option(
        None, "Drop features whose max / min is below this. Needs a floor.", "X"
    )
    min_range: float | None = option(None, "Drop features whose max - min is below this.", "X")


@dataclass(kw_only=True, repr=False, eq=False)
class PrevalenceOption:
    """Clinical use"""

    prevalence: float | None = option(
        None,
        "The share of cases where the test will be used, for probabilities, PPV, NPV and net "
        "benefit.",
        "P",
    )


@dataclass(kw_only=True, repr=False, eq=False)
class ClassifierOptions(PrevalenceOption, ValueOptions, SelectionOptions):
    """What every method takes."""


@dataclass(kw_only=True, repr=False, eq=False)
class SizeOptions:
    """--method panel"""

    n_markers: int | None = option(None, "A fixed size, instead of a tuned one.", "K", common=True)
    max_markers: int = option(10, "The largest size that is tried.", "K")


@dataclass(kw_only=True, repr=False, eq=False)
class PaperOptions:
    """--method tgdr and ptifs"""

    cv_score: Literal["held_out", "paper"] = option(
        "held_out",
        "Tune on the pooled held-out scores, or like the paper on pairs with a held-out member.",
    )


@dataclass(kw_only=True, repr=False, eq=False)
class TGDROptions(PaperOptions):
    """--method tgdr"""

    tau: float | Sequence[float] = option(
        1.0,
        "From 0, dense, to 1, sparse: a step moves the features whose gradient is at least tau "
        "times the largest. Of several, the sparsest that does about as well is chosen.",
        "T",
        typed=tuple[float, ...],
    )
    sigma: float | Literal["auto", "paper", "mean"] = option(
        "auto",
        "The sigmoid's width on the standardised scale, or a rule on the anchor: its SD within "
        "classes, or a fifth of its smallest or of its mean difference between the classes.",
        "X",
    )
    step: float | Literal["auto"] = option(
        "auto", "The step size; auto is 5 sigma^2 / m, where m features move at first.", "X"
    )
    max_steps: int = option(200, "The step limit. Cross-validation chooses how many are used.", "N")
    n_checkpoints: int | None = option(
        30, "About how many steps are kept and cross-validated.", "N", none="all"
    )
    screen: int | None = option(500, "How many features to keep by t statistic.", "N", none="all")
    anchor: str | int | None = option(
        None, "The feature whose weight is fixed, if not the best by adjusted t.", "NAME", typed=str
    )


@dataclass(kw_only=True, repr=False, eq=False)
class PTIFSOptions(PaperOptions):
    """--method ptifs"""

    misclassified_weight: float = option(1.0, "The paper's lambda, at least 0.", "X")
    threshold: float | None = option(
        None, "The smoothed AUC at which to stop, from 0.5 to 1, instead of a tuned one.", "X"
    )
    window: float = option(0.35, "The paper's h, on the standardised scale.", "X")
    ridge: float = option(
        1.0, "The penalty that keeps the weights finite where the classes separate.", "X"
    )
    max_markers: int = option(20, "The most markers that may be active.", "K")
    screen: int | Literal["auto"] | None = option(
        "auto",
        "How many features to keep by t statistic; auto is n / 2, from 50 to 200.",
        "N",
        none="all",
    )


# The options that each method has beside `ClassifierOptions`.
METHOD_OPTIONS: dict[str, type] = {"panel": SizeOptions, "tgdr": TGDROptions, "ptifs": PTIFSOptions}


@dataclass(kw_only=True)
class MethodOptions:
    """The panel"""

    method: str = option(
        "panel",
        "Forward selection, Ma and Huang's method, or Wang et al.'s.",
        typed=Literal[*METHOD_OPTIONS],
    )
    pairwise: bool = option(
        False,
        "A panel for each pair of classes; --order says which is the case.",
    )
