"""From a column of text to classes, with no guess about which is the case."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, value_key
from rocpanel.outcomes import MOST_CLASSES
from rocpanel.readers.cells.words import NO_VALUE
from rocpanel.readers.formats.arrangement import texts
from rocpanel.readers.request import Account, Request

_SELF_EVIDENT = (("0", "1"), ("false", "true"))


class OneClass(InputError):
    """A cohort's file in which every one of these `samples` has the same label."""

    def __init__(self, message: str, samples: list[str]) -> None:
        super().__init__(message)
        self.samples = samples


def merge_spellings(
    values: np.ndarray, column: str, account: Account, keep: Sequence[str] = ()
) -> np.ndarray:
    """One spelling for each value, and "" for none. `NA` is none unless it is in `keep`."""
    kept = {value_key(value) for value in keep}
    spellings: dict[str, list[str]] = {}
    counts = Counter(values.tolist())
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        spellings.setdefault(value_key(value), []).append(value)
    chosen = {}
    for key, same in spellings.items():
        blank = NO_VALUE.fullmatch(key) and key not in kept
        chosen.update(dict.fromkeys(same, "" if blank else same[0]))
    merged = [listing(same) for same in spellings.values() if len(same) > 1 and chosen[same[0]]]
    if merged:
        account.notes.append(
            f"Merged spellings of one value in {column!r}: {'; '.join(merged[:6])}."
        )
    return texts([chosen[value] for value in values])


def tally(values: Sequence[str], limit: int = 12) -> str:
    counts = Counter(value for value in values if value).most_common()
    shown = ", ".join(f"{listing([value])} ({count:,})" for value, count in counts[:limit])
    return shown + (f" and {len(counts) - limit:,} more" if len(counts) > limit else "")


def select(values: np.ndarray, column: str, wanted: tuple[str, ...], source: str) -> np.ndarray:
    """Which values meet a `--where`."""
    places, distinct = pd.factorize(values)
    keys = [value_key(value) for value in distinct]
    for value in wanted:
        if value_key(value) not in keys:
            raise InputError(
                f"No row of {source} meets --where {column}={value}. "
                f"The column has {tally(values.tolist())}."
            )
    return np.isin(keys, [value_key(value) for value in wanted])[places]


def _pools(present: list[str], request: Request, described: str) -> list[list[str]]:
    """The values that make up each class, from least to most diseased."""
    by_key = {value_key(value): value for value in present}

    def resolve(option: str, asked: Sequence[str]) -> list[str]:
        for value in asked:
            if value_key(value) not in by_key:
                raise InputError(f"No sample is {value!r}, given as {option}. {described}")
        return [by_key[value_key(value)] for value in asked]

    if request.order:
        return [[value] for value in resolve("--order", request.order)]
    case = list(dict.fromkeys(resolve("--case", request.case)))
    control = list(dict.fromkeys(resolve("--control", request.control)))
    if len(present) < 2:
        raise InputError(f"Two classes are needed. {described} Check --label and --where.")
    if request.multiclass:
        if len(present) > MOST_CLASSES:
            raise InputError(f"The limit is {MOST_CLASSES} classes. {described} Check --label.")
        return [[value] for value in sorted(present)]
    if case and control:
        return [control, case]
    if len(present) > 2:
        raise InputError(
            f"{described} With more than two classes, give both --case and --control (each may "
            "repeat), or --multiclass, or --order."
        )
    if case or control:
        rest = [value for value in present if value not in case + control]
        if not rest:
            raise InputError(f"{described} Name one as --case and the other as --control.")
        return [control or rest, case or rest]
    for pair in _SELF_EVIDENT:
        if set(pair) == set(by_key):
            return [[by_key[key]] for key in pair]
    raise InputError(f"{described} Say which is the diseased class with --case.")


def assign_classes(
    values: np.ndarray, samples: np.ndarray, source: str, request: Request, account: Account
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each sample's class, or -1 for one that is left out, and the names of the classes."""
    column = request.label or "label"
    values = merge_spellings(
        values, column, account, request.case + request.control + request.order
    )
    present = list(dict.fromkeys(value for value in values if value))
    described = f"The labels in {column!r} of {source} are {tally(values.tolist()) or 'all blank'}."
    if request.is_part and len(present) == 1:
        raise OneClass(described, samples.tolist())
    pools = _pools(present, request, described)
    position = {value: place for place, pool in enumerate(pools) for value in pool}
    if len(position) < sum(map(len, pools)):
        raise InputError(f"A label is given for more than one class. {described} Give each once.")

    account.leave_out("no label", samples[values == ""].tolist(), "with no label")
    others: dict[str, list[str]] = {}
    for sample, value in zip(samples, values, strict=True):
        if value and value not in position:
            others.setdefault(value, []).append(sample)
    for value, names in others.items():
        account.drop("sample", f"class {value!r} was not asked for", names)
    y = np.array([position.get(value, -1) for value in values], dtype=np.int64)
    return y, tuple("+".join(pool) for pool in pools)
