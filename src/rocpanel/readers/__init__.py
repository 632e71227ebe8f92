"""People's files as they are, read into one kind of study.

`files` makes a `Table` of a file, `formats` finds its samples and features, and `assembly` makes
the `Study`. They share `cells`, for numbers and words, and `samples`, for what describes a sample.
"""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.options.declaring import documented
from rocpanel.readers.assembly.cohorts import cohort_names, stack, with_every_class
from rocpanel.readers.assembly.study import assemble
from rocpanel.readers.formats.recognition import read_arrangement, read_joined_files
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.labels import OneClass
from rocpanel.study import Study

__all__ = ["read_study"]


@documented(Request)
def read_study(path: str | PathLike[str] | Sequence[str | PathLike[str]], **options: Any) -> Study:
    """Read a study from a file in any supported format, which is recognised from its content.

    With no label and no classes named, `y` is None. One value may stand for a tuple of one.

    Parameters
    ----------
    path : str or path, or a list of them
        The table of values, or one for each cohort.
    {options}

    Returns
    -------
    Study
        The values, outcome and design, with an account of all that was left out.

    Raises
    ------
    InputError
        If the file cannot be read in one way only. It names the place and the remedy.
    """
    request = Request(**options)
    paths = [Path(p).expanduser() for p in ([path] if isinstance(path, str | PathLike) else path)]
    if len(paths) == 1:
        return _read_file(paths[0], request)
    if not paths or request.join:
        raise InputError("Give one table with --join, or without it a table for each cohort.")
    return _read_cohorts(paths, request)


def _read_cohorts(paths: list[Path], request: Request) -> Study:
    parts, account = dict[str, Study](), Account()
    for name, path in zip(cohort_names(paths), paths, strict=True):
        try:
            parts[name] = _read_file(path, replace(request, is_part=True, horizon=None))
        except OneClass as found:
            account.drop("sample", "its cohort has one class", found.samples)
            account.warnings.append(
                f"Left out the cohort {name!r}. {found} With one class, its scale cannot be told "
                "from the disease."
            )
    if not parts:
        raise InputError(
            "Each file has one class, so a file's scale cannot be told from the disease. If they "
            "were measured together, put them in one table."
        )
    studies = list(parts.values())
    alike = with_every_class(studies) if request.multiclass and not request.order else studies
    whole = stack(alike, list(parts))
    return replace(
        whole,
        outcome=whole.outcome and whole.outcome.for_study(np.asarray(whole.y), request.horizon),
        exclusions=(*whole.exclusions, *account.exclusions),
        warnings=(*whole.warnings, *account.warnings),
    )


def _read_file(path: Path, request: Request) -> Study:
    account = Account()
    arranged, sample_sheet = read_arrangement(path, request, account)
    others = read_joined_files(arranged, request, account)
    return assemble(arranged, others, request, sample_sheet, account)
