"""Which samples belong together: patients or pairs, sites or runs, and cohorts."""

from dataclasses import dataclass, replace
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

    def members(self) -> dict[str, Ints]:
        """The rows of each name that has any."""
        used = np.unique(self.codes)
        return {str(self.names[code]): np.flatnonzero(self.codes == code) for code in used}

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
    cohorts : Factor or None
        A cohort for each sample. It is a batch that also has a scale of its own.
    """

    groups: Factor | None = None
    batches: Factor | None = None
    cohorts: Factor | None = None

    @classmethod
    def of(cls, n_samples: int, **given: ArrayLike | None) -> Self:
        """The design from a sequence of names for each of its parts, such as `groups=`."""
        parts = {part: values for part, values in given.items() if values is not None}
        return cls(**{part: Factor.of(values, part, n_samples) for part, values in parts.items()})

    @property
    def factors(self) -> dict[str, Factor]:
        """The parts that this design has, by name."""
        return {part: factor for part, factor in vars(self).items() if factor is not None}

    def nested(self) -> "Design":
        """The design with its batches made of the cohorts too: each batch of each cohort is one."""
        cohorts, batches = self.cohorts, self.batches
        if cohorts is None or batches is None:
            return replace(self, batches=batches or cohorts)
        codes, pairs = pd.factorize(pd.MultiIndex.from_arrays([cohorts.values, batches.values]))
        names = np.array([f"{cohort}: {batch}" for cohort, batch in pairs], dtype=object)
        return replace(self, batches=Factor(codes, names, batches.column))

    def take(self, rows: Ints | Flags) -> "Design":
        return Design(**{part: factor.take(rows) for part, factor in self.factors.items()})

    def renumbered(self) -> "Design":
        return Design(**{part: factor.renumbered() for part, factor in self.factors.items()})
