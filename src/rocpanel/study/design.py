"""Which samples belong together: patients or pairs, and sites or runs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Flags, Ints
from rocpanel.common.errors import InputError


@dataclass(frozen=True, eq=False)
class Factor:
    """A name for each sample, held as a position in `names`. `column` is where it was read."""

    codes: Ints
    names: np.ndarray
    column: str | None = None

    @classmethod
    def of(cls, values: ArrayLike, what: str, n_samples: int) -> Self:
        """Number the values in order of first appearance. `what` is their name in a message."""
        array = np.asarray(values)
        if array.shape != (n_samples,):
            raise InputError(f"{what} must have one value for each of the {n_samples} samples.")
        codes, names = pd.factorize(array)
        if missing := np.count_nonzero(codes < 0):
            raise InputError(f"{missing} {what} are missing. Fill them in.")
        column = values.name if isinstance(values, pd.Series) else None
        return cls(codes, names, None if column is None else str(column))

    @property
    def values(self) -> np.ndarray:
        return self.names[self.codes]

    def take(self, rows: Ints | Flags) -> "Factor":
        """The same for some rows. Codes keep their meaning, so some may then be unused."""
        return Factor(self.codes[rows], self.names, self.column)

    def renumbered(self) -> "Factor":
        """The same with no unused code, numbered in order of first appearance."""
        codes, used = pd.factorize(self.codes)
        return Factor(codes, self.names[used], self.column)


@dataclass(frozen=True)
class Design:
    """How the samples were collected, which every split, shuffle and comparison must respect.

    Attributes
    ----------
    groups : Factor or None
        A patient or matched pair for each sample. A group stays on one side of every split.
    batches : Factor or None
        A site or run for each sample. Samples are compared only within a batch.
    """

    groups: Factor | None = None
    batches: Factor | None = None

    @classmethod
    def of(cls, n_samples: int, **given: ArrayLike | None) -> Self:
        """The design from a sequence of names for each of its parts, such as `groups=`."""
        parts = {part: values for part, values in given.items() if values is not None}
        return cls(**{part: Factor.of(values, part, n_samples) for part, values in parts.items()})

    @property
    def factors(self) -> dict[str, Factor]:
        """The parts that this design has, by name."""
        return {part: factor for part, factor in vars(self).items() if factor is not None}

    def take(self, rows: Ints | Flags) -> "Design":
        return Design(**{part: factor.take(rows) for part, factor in self.factors.items()})

    def renumbered(self) -> "Design":
        return Design(**{part: factor.renumbered() for part, factor in self.factors.items()})
