"""Names as people type them: compared without regard to case or spacing, and quoted back."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from rocpanel.common.errors import InputError


def fold(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def value_key(value: str) -> str:
    """The form in which two labels or levels are equal: `Case` and `case `, or `1.0` and `1`."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", fold(value))


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def listing(names: Iterable[object], limit: int = 6, *, quoted: bool = True) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    short = [shorten(str(name)) for name in names[:limit]]
    shown = ", ".join(map(repr, short) if quoted else short)
    return f"{shown} and {len(names) - limit:,} more" if len(names) > limit else shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def class_sizes(counts: dict[str, int]) -> str:
    return ", ".join(f"{listing([name])} {count:,}" for name, count in counts.items())


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def find(wanted: str, names: Sequence[str], source: str) -> int | None:
    """The position of a name: as spelled if it is there, else in any case and spacing."""
    if wanted in names:
        found = [position for position, name in enumerate(names) if name == wanted]
    else:
        key = fold(wanted)
        found = [position for position, name in enumerate(names) if fold(name) == key]
    if len(found) > 1:
        raise InputError(
            f"{source} has {len(found)} columns named {wanted!r}. Rename or remove all but one."
        )
    return found[0] if found else None


def absent(option: str, wanted: str, names: Sequence[str], source: str) -> InputError:
    """The error for an option that names no column. `names` are the likeliest first."""
    close = get_close_matches(wanted, names[:2000], n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(
        f"{source} has no column {wanted!r} for {option}.{hint} "
        f"Its columns are {listing(names, 12)}."
    )


def require(option: str, wanted: str, names: Sequence[str], source: str) -> int:
    position = find(wanted, names, source)
    if position is None:
        raise absent(option, wanted, names, source)
    return position


def spellings(wanted: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """Each wanted name's match among `names`: itself, or the only one that folds to the same."""
    present = set(names)
    found = {name: name if name in present else "" for name in wanted}
    if not all(found.values()):
        folded: dict[str, str] = {}
        for name in present:
            folded[fold(name)] = "" if fold(name) in folded else name
        found = {name: match or folded.get(fold(name), "") for name, match in found.items()}
    return {name: match for name, match in found.items() if match}
