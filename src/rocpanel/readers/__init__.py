"""People's files as they are, read into one kind of study.

`files` makes a `Table` of a file, `formats` finds its samples and features, and `assembly` makes
the `Study`. They share `cells`, for numbers and words, and `samples`, for what describes a sample.
"""

from os import PathLike
from pathlib import Path
from typing import Any

from rocpanel.options.declaring import documented
from rocpanel.readers.assembly.study import assemble
from rocpanel.readers.formats.recognition import read_arrangement, read_joined_files
from rocpanel.readers.request import Account, Request
from rocpanel.study import Study

__all__ = ["read_study"]


@documented(Request)
def read_study(path: str | PathLike[str], **options: Any) -> Study:
    """Read a study from a file in any supported format, which is recognised from its content.

    With no label and no classes named, `y` is None. One value may stand for a tuple of one.

    Parameters
    ----------
    path : str or path
        The table of values.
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
    account = Account()
    arranged, sample_sheet = read_arrangement(Path(path).expanduser(), request, account)
    others = read_joined_files(arranged, request, account)
    return assemble(arranged, others, request, sample_sheet, account)
