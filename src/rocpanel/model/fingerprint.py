"""Recognising the training samples again, without keeping their values.

A sample is known by a short hash of several of its values together. So many other profiles have
the same hash that none can be worked back from it.
"""

import hashlib
from collections.abc import Sequence
from itertools import chain
from typing import Annotated, Self

import msgspec
import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags, Floats, Ints

_DIGITS = 4  # so that a table is still known once a spreadsheet has dropped its last digits
_LARGEST_SINGLE = np.finfo(np.float32).max
_CHANCE_MATCH = 2**-12  # of one new sample
# A sample is hashed only if its values together are rarer than 1 / n to this power. A commoner
# profile could be guessed, and could be another person's too.
_RARITY = 2.5
_SHARE_HASHED = 0.9
_FEWEST_MATCHES, _TIMES_CHANCE = 3, 10  # together, far more than chance ever gives


class Fingerprint(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`samples` are sorted hashes of the `columns`; `whole` is one hash of all marker values."""

    columns: tuple[str, ...]
    modulus: Annotated[int, msgspec.Meta(ge=1, le=2**62)]
    samples: tuple[int, ...]
    whole: str | None

    @classmethod
    def of(cls, values: Floats, names: Sequence[str], n_markers: int) -> Self:
        """From as many columns as it takes to make most profiles rare enough, the markers first."""
        n, markers = len(values), _rounded(values[:, :n_markers])
        # The other columns are rounded one at a time, as few of them are ever needed.
        columns, used = chain(markers.T, map(_rounded, values.T[n_markers:])), list[Ints]()
        chances, is_rare = np.ones(n), np.zeros(n, dtype=bool)
        while len(used) < len(names) and np.count_nonzero(is_rare) < _SHARE_HASHED * n:
            used.append(own := next(columns))
            ascending = np.sort(own)
            chances *= (ascending.searchsorted(own, "right") - ascending.searchsorted(own)) / n
            is_rare = chances <= n**-_RARITY
        modulus = round(n / _CHANCE_MATCH)
        hashes = _hashes(np.array(used, "<i8").reshape(-1, n).T[is_rare], modulus)
        samples = tuple(sorted(set(hashes.tolist())))
        return cls(tuple(names[: len(used)]), modulus, samples, _digest(markers))

    def recognise(self, markers: pd.DataFrame, table: pd.DataFrame) -> Flags:
        """Which rows are training samples. One or two alone cannot be told from chance.

        `markers` has the panel's markers under the model's names, and `table` has every column.
        """
        if self.whole and _digest(_rounded(markers.to_numpy(float, na_value=np.nan))) == self.whole:
            return np.ones(len(table), dtype=bool)
        columns = [(markers if name in markers else table).get(name) for name in self.columns]
        if not columns or not all(map(pd.api.types.is_numeric_dtype, columns)):
            return np.zeros(len(table), dtype=bool)
        values = pd.concat(columns, axis=1).to_numpy(float, na_value=np.nan)
        known = np.isin(_hashes(_rounded(values), self.modulus), self.samples)
        return known & (known.sum() >= _FEWEST_MATCHES + _TIMES_CHANCE * _CHANCE_MATCH * len(table))


def _rounded(values: Floats) -> Ints:
    """Each value's leading digits and its power of ten, as one whole number. A gap is like a 0."""
    # Through single precision, since a large table is held in it.
    values = np.where(np.abs(values) < _LARGEST_SINGLE, values, 0).astype(np.float32).astype(float)
    powers = np.floor(np.log10(np.abs(values) + (values == 0)))
    digits = np.rint(values / 10.0 ** (powers - (_DIGITS - 1)))
    return (digits + powers * 10 ** (_DIGITS + 1)).astype("<i8")


def _hashes(rounded: Ints, modulus: int) -> Ints:
    digests = [hashlib.blake2b(row, digest_size=8).digest() for row in _as_bytes(rounded)]
    return (np.frombuffer(b"".join(digests), ">u8") % np.uint64(modulus)).astype(np.int64)


def _digest(rounded: Ints) -> str | None:
    """None where the values are so coarse that they could be guessed, or be another cohort's."""
    rows = sorted(_as_bytes(rounded))
    varied = 2 * len(set(rows)) > len(rows)
    return hashlib.blake2b(b"".join(rows), digest_size=16).hexdigest() if varied else None


def _as_bytes(table: Ints) -> list[bytes]:
    """Those of each row."""
    if not table.size:
        return [b""] * len(table)
    rows: list[bytes] = np.frombuffer(table.tobytes(), f"V{table[0].nbytes}").tolist()
    return rows
