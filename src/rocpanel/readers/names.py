"""Names as people type them: compared without regard to case or spacing, and quoted back."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from rocpanel.errors import InputError

_SAMPLE = r"(sample|specimen)s?"
_PERSON = r"(patient|subject|participant|donor|individual|animal|mouse)s?"
_SUFFIX = r"[ ._-]*(id|name|code|no\.?|nr\.?|number|#)"
SAMPLE_HEADING = re.compile(rf"#?{_SAMPLE}({_SUFFIX})?", re.IGNORECASE)
ID_HEADING = re.compile(
    rf"#?(({_SAMPLE}|{_PERSON})({_SUFFIX})?|id|name|barcode|(case|record|study){_SUFFIX})",
    re.IGNORECASE,
)
LABEL_HEADING = re.compile(r"#?(label|class|group|phenotype|condition)s?", re.IGNORECASE)


def fold(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def listing(names: Iterable[object], limit: int = 6) -> str:
    """The first few names, quoted, and how many more there are."""
    names = list(names)
    shown = ", ".join(repr(shorten(str(name))) for name in names[:limit])
    return f"{shown} and {len(names) - limit:,} more" if len(names) > limit else shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def make_unique(names: Sequence[str]) -> list[str]:
    """Suffix the repeats of a name with .1, .2, as R and pandas do."""
    taken = set(names)
    repeats: dict[str, int] = {}
    unique = []
    for name in names:
        candidate = name
        if name in repeats:
            while candidate in taken:
                repeats[name] += 1
                candidate = f"{name}.{repeats[name]}"
            taken.add(candidate)
        else:
            repeats[name] = 0
        unique.append(candidate)
    return unique


_RUN_ENDING = re.compile(
    r"([._]?Aligned)?(\.(sortedByCoord|out|sorted|markdup|dedup))*"
    r"\.(bam|sam|cram|raw|mzml|wiff2?|d|dia)(\.dia)?$",
    re.IGNORECASE,
)


def run_stem(path: str) -> str:
    """An instrument or alignment file's name without its folders and ending."""
    if not _RUN_ENDING.search(path):
        return path
    return _RUN_ENDING.sub("", re.split(r"[\\/]", path)[-1]) or path


def run_stems(paths: Sequence[str]) -> list[str]:
    """Short names for runs, unless only their folders tell them apart."""
    stems = [run_stem(path) for path in paths]
    return list(paths) if repeated(stems) else stems
