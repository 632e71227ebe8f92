"""The headings of ids and labels, and the names that tools give to runs."""

import re
from collections.abc import Sequence

from rocpanel.common.names import repeated

_SAMPLE = r"(sample|specimen)s?"
_PERSON = r"(patient|subject|participant|donor|individual|animal|mouse)s?"
_SUFFIX = r"[ ._-]*(id|name|code|no\.?|nr\.?|number|#)"
SAMPLE_HEADING = re.compile(rf"#?{_SAMPLE}({_SUFFIX})?", re.IGNORECASE)
ID_HEADING = re.compile(
    rf"#?(({_SAMPLE}|{_PERSON})({_SUFFIX})?|id|name|barcode|(case|record|study){_SUFFIX})",
    re.IGNORECASE,
)
LABEL_HEADING = re.compile(r"#?(label|class|group|phenotype|condition)s?", re.IGNORECASE)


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
