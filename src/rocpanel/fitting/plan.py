"""What a user asked of a fit, with every name turned into a column number."""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from rocpanel.common.arrays import Flags
from rocpanel.methods import Method
from rocpanel.options.classifiers import ValueOptions
from rocpanel.outcomes import CallRule
from rocpanel.preprocess.matrix import Matrix


@dataclass(frozen=True)
class Plan:
    """`include` are features that must be in the panel; `allowed` marks those that may be.

    With no folds, the last point of the path is taken, and there are scores but no calls.
    """

    method: Method
    scale: ValueOptions = field(default_factory=ValueOptions)
    n_folds: int = 5
    rule: CallRule = field(default_factory=CallRule)
    include: tuple[int, ...] = ()
    allowed: Flags | None = None
    use_covariates: bool = True

    def choosable(self, usable: Flags, matrix: Matrix) -> Flags:
        """Those of the `usable` features that may become markers."""
        limits = (flags for flags in (self.allowed, matrix.portable) if flags is not None)
        return reduce(np.logical_and, limits, usable.copy())
