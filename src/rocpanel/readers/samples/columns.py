"""The columns of the design, and the covariates, whose type is decided here and only here."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.readers.cells.numbers import Marks, as_cells, parse_numbers, read_numbers
from rocpanel.readers.cells.words import NO_VALUE, TEXT, classify, word_values
from rocpanel.readers.request import Account
from rocpanel.readers.samples.labels import merge_spellings
from rocpanel.study.schema import ColumnType

# Stages such as 1, 2 and 3a have no more different numbers than this.
_MOST_NUMBERED_LEVELS = 10
_DECIMAL = re.compile(r"-?\d+[.,]\d*[1-9]\d*( ?\D{1,6})?|-?inf", re.IGNORECASE)


def read_factor(option: str, column: pd.Series, source: str, account: Account) -> pd.Series:
    """The groups, batches or cohorts. A site may be called NA, but NA is never one patient."""
    name, values = str(column.name), column.to_numpy()
    like_gaps = [value for value in dict.fromkeys(values) if value and NO_VALUE.fullmatch(value)]
    merged = merge_spellings(values, name, account, keep=like_gaps if option != "--group" else ())
    if (blank := merged == "").any():
        spelled = f" ({listing(like_gaps)} means no value)" if values[blank].any() else ""
        raise InputError(
            f"{source}: column {name!r}, given as {option}, is blank{spelled} for "
            f"{listing(column.index[blank])}. Give every sample a value, its own if it shares none."
        )
    if like_gaps:
        account.warnings.append(
            f"{listing(like_gaps)} in column {name!r} was taken for the name of a batch. If those "
            "samples' batch is not known, fill it in or leave them out."
        )
    return pd.Series(merged, index=column.index, name=name)


def read_covariate(
    column: pd.Series, type: ColumnType | None, marks: Marks, source: str, account: Account
) -> tuple[pd.Series, ColumnType]:
    """Numbers, or categories as text, and which of the two. A `type` that is given is obeyed."""
    values = column.to_numpy()
    numbers = parse_numbers(values, marks)
    is_text = classify(as_cells(values), np.isfinite(numbers)) == TEXT
    if type is None:
        distinct = len(np.unique(numbers[np.isfinite(numbers)]))
        # Ages with one slip of the hand are not categories. `<65` and `>=65` alone are.
        many = distinct > min(_MOST_NUMBERED_LEVELS, len(values) / 2)
        measured = many or any(map(_DECIMAL.fullmatch, values))
        type = "number" if measured or (distinct and not is_text.any()) else "category"
    if type == "category":
        levels = merge_spellings(values, str(column.name), account)
        return pd.Series(levels, index=column.index, dtype=object).where(levels != ""), type
    if is_text.any():
        raise InputError(
            f"{source}: the covariate {column.name!r} is numbers, but sample "
            f"{column.index[is_text][0]!r} has {values[is_text][0]!r}. Correct or empty the cell, "
            "or give --decimal if its mark is the trouble."
        )
    return pd.Series(word_values(values, marks), index=column.index), type


def require_variation(name: str, covariate: pd.Series, source: str) -> None:
    """A covariate that says nothing would leave the markers credited with what it stands for."""
    if covariate.nunique() < 2:
        state = f"always {listing(covariate.dropna()[:1])}" if covariate.count() else "empty"
        raise InputError(
            f"{source}: the covariate {name!r} is {state}, so it cannot be adjusted for. Fill it "
            "in or leave it out. To read samples for a locked model in Python, pass its `schema`."
        )


def numbers_in(column: pd.Series) -> np.ndarray | None:
    """The numbers in a column that was kept as text, with NaN for a gap; None if it has words."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float)
    values, proofs = column.fillna("").astype(str).to_numpy(dtype=object), Counter[str]()
    numbers = read_numbers(as_cells(values), proofs)[0]
    if not np.isfinite(numbers).any() or TEXT in classify(as_cells(values), np.isfinite(numbers)):
        return None
    return word_values(values, Marks.proved(proofs, None))


def levels_in(column: pd.Series) -> pd.Categorical:
    """The values of any column as categories, with one spelling each, and no value for a gap."""
    texts = column.astype(object).where(column.notna(), "").astype(str).str.removesuffix(".0")
    merged = merge_spellings(texts.to_numpy(dtype=object), str(column.name), Account())
    return pd.Categorical(merged).remove_categories([""] if "" in merged else [])
