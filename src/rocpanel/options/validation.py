"""The options of `validate`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rocpanel.options.declaring import option

if TYPE_CHECKING:
    from rocpanel.common.arguments import Seed


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    """Validation"""

    n_splits: int = option(
        200, "Random splits into training and test samples.", "N", flag="--splits"
    )
    n_permutations: int = option(
        200, "Shuffles of the labels; 0 skips the test.", "N", flag="--permutations"
    )
    splits_per_permutation: int = option(
        10, "How many splits are averaged for each shuffle, and for the real labels alike.", "N"
    )
    train_fraction: float = option(2 / 3, "The share of the samples that a split trains on.", "F")
    random_state: "Seed" = option(
        0,
        "Fixes every random choice. Two methods with one seed get the same splits.",
        "N",
        flag="--seed",
        typed=int,
    )
    baselines: bool = option(
        False,
        "Also fit the best single marker, the lasso and any covariates alone, on the same splits. "
        "For rocpanel's classifiers.",
        flag=None,
    )


@dataclass(frozen=True, kw_only=True)
class ComputingOptions:
    """Computing (no result depends on these)"""

    n_jobs: int | None = option(
        -1,
        "Worker processes; -1 is one a core. A short run starts none.",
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
