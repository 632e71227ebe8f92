"""Where the commands put their results."""

from dataclasses import MISSING, dataclass
from pathlib import Path

from rocpanel.options.declaring import option


@dataclass(kw_only=True)
class FolderOutput:
    """Output"""

    out: Path = option(MISSING, "The folder for the report and the other results.", "DIR")
    force: bool = option(False, "Replace different results that are there already.")


@dataclass(kw_only=True)
class DemoOutput(FolderOutput):
    """Output"""

    out: Path = option(Path("rocpanel-demo"), "The folder for the data and the results.", "DIR")


@dataclass(kw_only=True)
class FileOutput(FolderOutput):
    """Output"""

    out: Path = option(MISSING, "The CSV file for the scores.", "FILE")


@dataclass(kw_only=True)
class ModelOutput(FolderOutput):
    """Output"""

    out: Path = option(MISSING, "The file for the new model.", "NEW_MODEL")
