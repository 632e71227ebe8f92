"""Taking what a figure needs from whichever result it was given."""

from typing import TypeVar

import numpy as np
import pandas as pd

from rocpanel.analysis import Analysis
from rocpanel.common.arrays import Ints
from rocpanel.common.errors import InputError
from rocpanel.validation import ValidationResult

Validated = Analysis | ValidationResult
T = TypeVar("T")


def validation_of(result: Analysis | T) -> ValidationResult | T:
    return result.validation if isinstance(result, Analysis) else result


def class_codes(analysis: Analysis) -> Ints:
    """Each sample's position in the model's classes, which need not be in the study's order."""
    positions = pd.Index(analysis.model.classes).get_indexer(analysis.study.classes)
    return positions[np.asarray(analysis.study.y)]


def required(part: T | None, need: str) -> T:
    if part is None:
        raise InputError(f"This figure needs {need}.")
    return part
