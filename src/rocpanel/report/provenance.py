"""Where a result came from."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rocpanel.common.version import __version__


@dataclass(frozen=True)
class Provenance:
    """What it takes to repeat a run.

    Attributes
    ----------
    command : str or None
        The shell command, or None for a run from Python.
    options, inputs : mapping
        Everything that can change the result, by name; and each input file's name and SHA-256.
    """

    command: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)

    @property
    def run_id(self) -> str:
        """The same for the same version, options and file contents, whatever the files' names."""
        identity = [__version__, dict(self.options), sorted(self.inputs.values())]
        text = json.dumps(identity, sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()[:12]
