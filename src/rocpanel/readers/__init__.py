"""People's files as they are, read into one kind of study."""

from os import PathLike
from pathlib import Path
from typing import Any

from rocpanel.options.declaring import documented
from rocpanel.readers.assembly import assemble
from rocpanel.readers.recognition import read_layout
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
    {options}

    Raises
    ------
    InputError : with the file, the row or column, and the remedy.
    """
    request = Request(**options)
    account = Account()
    layout, sample_sheet = read_layout(Path(path).expanduser(), request, account)
    return assemble(layout, request, sample_sheet, account)
