"""The options of `validate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rocpanel.options.declaring import option
from rocpanel.options.reading import Texts, as_texts

if TYPE_CHECKING:
    from rocpanel.common.arguments import Seed


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    """Validation"""

    n_splits: int | None = option(
        None,
        "Splits into training and test samples; from 200 for a small study down to 9 for a large.",
        "N",
        flag="--splits",
    )
    n_permutations: int | None = option(
        None,
        "Shuffles of the labels; 1,000 where they are cheap, or else 200. 0 skips the test.",
        "N",
        flag="--permutations",
    )
    splits_per_permutation: int | None = option(
        None, "The splits that judge each shuffle and the real labels alike; 9, or 3 if large.", "N"
    )
    refit_shuffles: bool = option(
        False, "Refit the whole method on every shuffle, as the papers do. It is far slower."
    )
    train_fraction: float = option(2 / 3, "The share of the samples that a split trains on.", "F")
    random_state: "Seed" = option(
        0,
        "Fixes every random choice. Two methods with one seed get the same splits.",
        "N",
        flag="--seed",
        typed=int,
    )
    prespecified: bool = option(
        False,
        "Your word that the candidates and included markers were fixed without these samples.",
    )
    baselines: bool = option(
        False,
        "Also fit the best single marker, the lasso, ridge and any covariates alone, on the same "
        "splits. "
        "For rocpanel's classifiers.",
        flag=None,
    )


@dataclass(frozen=True, kw_only=True)
class ComputingOptions:
    """Computing (no result depends on these)"""

    n_jobs: int | None = option(
        -1,
        "How many cores to use; -1 is all of them.",
        "N",
        flag="--jobs",
    )
    cluster: str | None = option(
        None, "A Dask scheduler to run the splits on instead, or the file that it wrote.", "ADDRESS"
    )
    checkpoint: str | Path | None = option(
        None, "A file that keeps finished work, which the same call will not repeat.", flag=None
    )
    progress: bool = option(True, "Whether to show how far the run has got.", flag=None)


@dataclass(frozen=True, kw_only=True)
class ValidationOptions(ComputingOptions, SplitOptions):
    """All of them."""


@dataclass(frozen=True, kw_only=True)
class ClinicalOptions:
    """Clinical use"""

    compare: Sequence[str] = option(
        (), "An existing test or score, compared on the same samples.", "COLUMN", typed=Texts
    )
    subgroup: Sequence[str] = option(
        (), "Also give the results by stage, sex or the like.", "COLUMN", typed=Texts
    )

    def __post_init__(self) -> None:
        for name in ("compare", "subgroup"):
            object.__setattr__(self, name, as_texts(getattr(self, name)))


@dataclass(frozen=True, kw_only=True)
class PlanOptions:
    """What the study is to show"""

    precision: float | None = option(
        None,
        "The half-width of each 95% interval; 0.05 unless a lower bound is given.",
        "W",
        common=True,
    )
    lower_bound: float | None = option(
        None, "Instead: a value that each 95% interval is to lie above.", "X", common=True
    )
    power: float = option(0.8, "The chance that it does, if the panel is as good as expected.", "F")
    controls_per_case: float = option(1.0, "For the AUC, which needs both.", "R")
