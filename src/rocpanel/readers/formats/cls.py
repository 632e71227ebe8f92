"""CLS: the counts, the names of the classes, then a class for each sample in the table's order."""

import re
from dataclasses import replace
from itertools import islice

from rocpanel.common.errors import InputError
from rocpanel.common.names import fold, listing, spellings
from rocpanel.readers.files.source import Lines
from rocpanel.readers.formats.arrangement import Arrangement, texts
from rocpanel.readers.request import Account, Request


def recognises(first_line: str) -> bool:
    return bool(re.fullmatch(r"\s*([0-9]{1,12}\s+[0-9]{1,12}\s+1|#numeric)\s*", first_line))


def _meanings(names: list[str], codes: list[str]) -> dict[str, str] | None:
    """Each code's class, or None where the two readings of the format disagree.

    GSEA gives the first name to the first code that it meets. GenePattern gives it to 0.
    """
    met = list(dict.fromkeys(codes))
    if not all(code.isdecimal() for code in met):
        if len(by_name := spellings(met, names)) == len(met) == len(set(by_name.values())):
            return by_name
        # Taken by position, `Normal` would be the first class even where that is `Tumor`.
        initials = [fold(name)[0] for name in names]
        crossed = any(
            fold(code)[0] != own and fold(code)[0] in initials
            for code, own in zip(met, initials, strict=True)
        )
        return None if crossed else dict(zip(met, names, strict=True))
    counted_up = sorted(met, key=int)
    if names in (met, counted_up):
        return dict(zip(met, met, strict=True))
    return dict(zip(met, names, strict=True)) if met == counted_up else None


def read(lines: Lines, source: str, request: Request, account: Account) -> list[str]:
    """Each sample's class."""
    rows = [line.split() for _, line in islice(lines, 1_000_000) if line.strip()]
    if rows[0] == ["#numeric"]:
        raise InputError(f"{source} holds a continuous phenotype. Give a CLS file of classes.")
    if len(rows) < 3 or not rows[1][0].startswith("#"):
        raise InputError(
            f"{source} is cut off or is not CLS, which has three lines: the counts, # and the "
            "names of the classes, and a class for each sample. Export it again."
        )
    names = " ".join(rows[1])[1:].split()
    codes = [code for row in rows[2:] for code in row]
    promised = int(rows[0][0]), int(rows[0][1])
    if promised != (len(codes), len(names)) or len(set(codes)) != len(names):
        raise InputError(
            f"{source}, line 1, promises {promised[0]:,} samples in {promised[1]} classes, but "
            f"there are {len(codes):,} in {len(set(codes))}, under the names {listing(names)}. "
            "Correct the file."
        )
    asked = {fold(value) for value in request.case + request.control + request.order}
    by_code = asked and asked <= set(map(fold, codes)) - set(map(fold, names))
    meanings = _meanings(names, codes)
    if meanings is None:
        doubt = (
            f"{source} names the classes {listing(names)}, and its first sample is {codes[0]!r}. "
            f"Programs disagree on whether {names[0]!r} is the first code that appears, or "
            "another. Name the diseased class by its code with --case, or write the "
            "names in place of the codes on line 3."
        )
        if request.wants_labels and not by_code:
            raise InputError(doubt)
        if not request.wants_labels:
            account.warnings.append(doubt)
        return codes
    if by_code:
        return codes
    return [meanings[code] for code in codes]


def attach(arranged: Arrangement, classes: list[str], source: str, request: Request) -> Arrangement:
    if len(classes) != len(arranged.samples):
        raise InputError(
            f"{source} has {len(classes):,} samples and {arranged.source} has "
            f"{len(arranged.samples):,}. A CLS file is matched by position, so give the one that "
            "was made for this table."
        )
    name = request.label or "class"
    if name in arranged.annotations or name in arranged.names:
        raise InputError(
            f"Both {source} and the column {name!r} of {arranged.source} hold classes. Leave out "
            "--samples to use the column, or give --label a new name to use the CLS file."
        )
    return replace(
        arranged, annotations=arranged.annotations | {name: texts(classes)}, own_label=name
    )
