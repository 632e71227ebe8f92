"""What a user asked of a fit, with every name turned into a column number."""

from dataclasses import dataclass, field

from rocpanel.common.arrays import Flags
from rocpanel.methods import Method
from rocpanel.preprocess.survey import ScaleOptions


@dataclass(frozen=True)
class Plan:
    """`include` are features that must be in the panel; `allowed` marks those that may be."""

    method: Method
    scale: ScaleOptions = field(default_factory=ScaleOptions)
    n_folds: int = 5
    specificity: float | None = None
    include: tuple[int, ...] = ()
    allowed: Flags | None = None
    use_covariates: bool = True
