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
# The closing rows of HTSeq, old and new, and the like rows of STAR, featureCounts and HUMAnN.
TALLY_OF_READS = (
    r"^(X?__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)$"
    r"|^N_(unmapped|multimapping|noFeature|ambiguous)$|^Unassigned_|^UN(MAPPED|INTEGRATED)$"
)


def make_unique(names: Sequence[str]) -> list[str]:
    """Suffix the repeats of a name with .1, .2, as R and pandas do."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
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


# What a program adds to a run's name: the file's ending and anything after it, or a quantity.
RUN_ENDING = re.compile(
    r"([._]?Aligned)?(\.(sortedByCoord|out|sorted|markdup|dedup))*"
    r"\.(bam|sam|cram|raw|mzx?ml|wiff2?|d|dia|cdf|htrms|rcc|cel)"
    r"(\.dia|\.gz|[ .]Peak[ .](area|height)|\.(PG|PEP|EG)\..+)?$"
    r"|[ .]Peak[ .](area|height)$|\.PG\.\w*Quantity$|[._]?ReadsPerGene(\.out\.tab)?$",
    re.IGNORECASE,
)
# Spectronaut's number for a run, as it is and as R spells it.
_RUN_NUMBER = re.compile(r"^(\[\d+\] |X\.\d+\.\.)")


def heading_key(heading: str) -> str:
    """A heading without the case, spaces and signs that differ between programs and versions."""
    return re.sub(r"[\W_]+", "", heading.lower())


def run_stem(path: str) -> str:
    """A run's name without its folders, its ending, and what a program put round them."""
    name = _RUN_NUMBER.sub("", path)
    if not RUN_ENDING.search(name):
        return name
    return RUN_ENDING.sub("", re.split(r"[\\/]", name)[-1]) or path


def run_stems(paths: Sequence[str]) -> list[str]:
    """Short names for runs, unless only their folders tell them apart."""
    stems = [run_stem(path) for path in paths]
    return list(paths) if repeated(stems) else stems
