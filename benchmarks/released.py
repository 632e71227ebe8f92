"""The last release, installed beside the checkout, for comparisons of old and new."""

import pickle
import subprocess
import venv
from collections.abc import Callable
from pathlib import Path

from benchmarks.cohorts import CHECKOUT

VERSION, COMMIT = "0.1.0", "aea2828"
_CALL = (
    "import pickle, sys; work, arguments = pickle.load(sys.stdin.buffer);"
    "pickle.dump(work(*arguments), sys.stdout.buffer)"
)


def python() -> Path:
    """The release's own interpreter, set up on first use."""
    home = CHECKOUT / "benchmarks" / ".cache" / f"release-{COMMIT}"
    interpreter = home / "bin" / "python"
    if not interpreter.with_name("rocpanel").is_file():
        venv.create(home, with_pip=True, symlinks=True)
        source = f"git+{CHECKOUT.as_uri()}@{COMMIT}"
        subprocess.run([interpreter, "-m", "pip", "install", "--quiet", source], check=True)
    return interpreter


def call(work: Callable, *arguments):
    """`work(*arguments)`, where `import rocpanel` gives the release."""
    done = subprocess.run(
        [python(), "-I", "-c", f"import sys; sys.path.append({str(CHECKOUT)!r}); {_CALL}"],
        input=pickle.dumps((work, arguments)),
        stdout=subprocess.PIPE,
        check=True,
    )
    return pickle.loads(done.stdout)
