"""The ids of peaks that have no name: their m/z, and any retention time in minutes."""

import math

import pandas as pd

from rocpanel.common.arrays import Floats

# The m/z may stand behind a prefix: 3896.64, mz_3896.64, m/z 3896.64, X3896.64. A time may follow:
# 150.12773@1.052, or as other programs write it, 150.12773_1.052 and 150.12773/1.052.
_PEAK = (
    r"(?i)^\s*(?:m[/.]?z|x|m)?[ _:=.]?(\d+\.\d+|\d+(?=\s*$))"
    r"(?:(?:@|/|__?)(\d+(?:\.\d+)?)(?:/[\d.]+)?)?(?: \[\d+\])?\s*$"
)


def peak_id(mass: float, minutes: float, mobility: float = math.nan) -> str:
    """Finer than any instrument, so that two peaks of one run do not get one id."""
    return f"{mass:.5f}@{minutes:.3f}" + (f"/{mobility:.4f}" if mobility > 0 else "")


def peak_positions(ids: pd.Index) -> tuple[Floats, Floats]:
    """The m/z and the retention time that each id states, or NaN."""
    masses, minutes = ids.str.extract(_PEAK).astype(float).to_numpy().T
    return masses, minutes
