"""From a column of times and one of events to a follow-up, with no guess about the coding."""

import re

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, value_key
from rocpanel.outcomes.survival import Survival, follow_up
from rocpanel.readers.cells.numbers import Marks, parse_numbers
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.labels import merge_spellings, tally

_OF_THE_EVENT = re.compile(
    r"dead|died|death|deceased|expired|dod|event|failed|failure|relapsed?|recurred|recurrence|"
    r"progressed|progression|recurred/progressed|metastasis|"
    r"(dead|died) (of|from|with) (disease|tumou?r)"
)
_OF_CENSORING = re.compile(
    r"alive|living|censor(ed)?|ned|(no|non|not)[ _-]?(event|relapsed?|recurrence|progression)|"
    r"(disease|event|relapse|recurrence|progression)[ _-]?free|lost( to follow[ -]?up)?"
)
# As clinical tables mark what is not known. It must not count as censored.
_UNKNOWN = re.compile(r"\[.*\]|'?-+|unk(nown)?|not (available|reported|known|evaluated|applicable)")
_YES, _NO = {"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"}
# Under such a heading, some write 1 for the event and some for its absence.
_EITHER_WAY = re.compile(r"cens|cnsr|alive|living|surviv(ed|or)|free$", re.IGNORECASE)


def read_follow_up(
    times: pd.Series,
    events: pd.Series,
    marks: Marks,
    source: str,
    request: Request,
    account: Account,
) -> tuple[Flags, np.ndarray, Survival]:
    """Which samples have both a time and a status, their `y`, and the outcome."""
    if times.name == events.name:
        raise InputError(f"--time and --event are both {times.name!r}. Each needs its own column.")
    samples, numbers = times.index.to_numpy(), parse_numbers(times.to_numpy(), marks)
    texts = merge_spellings(_without_unknowns(times), str(times.name), Account())
    if (wrong := np.isnan(numbers) & (texts != "")).any():
        raise InputError(
            f"{source}: the time {times.name!r} must be a number, such as days from the start of "
            f"follow-up, but sample {samples[wrong][0]!r} has {texts[wrong][0]!r}. Correct or "
            "empty the cell, or give --decimal if its mark is the trouble."
        )
    statuses = merge_spellings(
        _without_unknowns(events), str(events.name), account, request.case + request.control
    )
    known = (texts != "") & (statuses != "")
    account.leave_out("no time or no status", samples[~known].tolist(), "with no time or no status")
    meaning = _events_among(statuses, str(events.name), source, request)
    y = follow_up(np.isin(statuses[known], meaning), numbers[known], samples[known])
    rest = [status for status in dict.fromkeys(statuses[known]) if status not in meaning]
    censored = f", and {listing(rest)} is censored" if rest else ""
    account.notes.append(f"In {events.name!r}, {listing(meaning)} is the event{censored}.")
    return known, y, Survival.of(y, request.horizon)


def _without_unknowns(column: pd.Series) -> np.ndarray:
    return column.mask(column.map(value_key).str.fullmatch(_UNKNOWN.pattern), "").to_numpy()


def _events_among(statuses: np.ndarray, column: str, source: str, request: Request) -> list[str]:
    """The values that mean the event: by --case or --control, or else by what they say."""
    present = {value_key(value): value for value in statuses if value}
    described = (
        f"The events in {column!r} of {source} are {tally(statuses.tolist()) or 'all blank'}."
    )
    case, control = ({*map(value_key, given)} for given in (request.case, request.control))
    if absent := (case | control) - present.keys():
        raise InputError(f"No sample is {listing(sorted(absent))}. {described}")
    if case and control and (case & control or present.keys() - case - control):
        raise InputError(f"{described} Give each of them once, as --case or as --control.")
    if case or control:
        return [
            value for key, value in present.items() if key in (case or present.keys() - control)
        ]
    meanings = {value: _means_event(value, column) for value in present.values()}
    if None in meanings.values():
        raise InputError(
            f"{described} That could be read more than one way. Say which value means that the "
            "event happened with --case, which may repeat; the rest are then censored."
        )
    return [value for value, is_event in meanings.items() if is_event]


def _means_event(value: str, column: str) -> bool | None:
    """Whether a status is the event, or None where it could be either."""
    key = value_key(value)
    code, colon, word = key.partition(":")  # as cBioPortal writes it: 1:DECEASED
    word = word.strip() if colon else key
    if _OF_THE_EVENT.fullmatch(word) or _OF_CENSORING.fullmatch(word):
        return _OF_THE_EVENT.fullmatch(word) is not None
    if code in _YES | _NO and not _EITHER_WAY.search(column):
        return code in _YES
    return None
