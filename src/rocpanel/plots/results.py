"""Taking what a figure needs from whichever result it was given."""

from typing import TypeVar

from rocpanel.analysis import Analysis
from rocpanel.common.errors import InputError
from rocpanel.validation import ValidationResult

Validated = Analysis | ValidationResult
T = TypeVar("T")


def validation_of(result: Analysis | T) -> ValidationResult | T:
    return result.validation if isinstance(result, Analysis) else result


def required(part: T | None, need: str) -> T:
    if part is None:
        raise InputError(f"This figure needs {need}.")
    return part
