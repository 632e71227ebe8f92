"""Slow results on disk, for as long as the code that made them is unchanged."""

import hashlib
from pathlib import Path

from joblib import Memory

import rocpanel
from benchmarks.cohorts import CHECKOUT

_LAYERS = "roc model preprocess objectives methods fitting estimators validation"


def memory(name: str, *own_files: Path) -> Memory:
    package = Path(rocpanel.__file__).parent
    files = [file for layer in _LAYERS.split() for file in sorted((package / layer).glob("*.py"))]
    files += [package / "compiled.py", package / "simulate.py", *own_files]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    return Memory(CHECKOUT / "benchmarks" / ".cache" / name / digest, verbose=0)
