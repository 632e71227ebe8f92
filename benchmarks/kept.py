"""Slow results on disk, for as long as the code that made them is unchanged."""

import hashlib
from pathlib import Path

from joblib import Memory

import rocpanel
from benchmarks.cohorts import CHECKOUT

_NO_PART_IN_A_RESULT = {"cli", "plots", "readers", "report"}


def memory(name: str, *own_files: Path) -> Memory:
    package = Path(rocpanel.__file__).parent
    files = [
        file
        for file in sorted(package.rglob("*.py"))
        if file.relative_to(package).parts[0] not in _NO_PART_IN_A_RESULT
    ]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in [*files, *own_files]))
    return Memory(CHECKOUT / "benchmarks" / ".cache" / name / digest.hexdigest()[:16], verbose=0)
