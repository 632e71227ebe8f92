"""The processes that the peers run in, one for R and one for Python, each on one thread.

A worker first prints its versions. For each fit it is sent the line `PEER n p SIZE...`, reads
the labels, the folds and the columns of X as doubles from the file `input`, and prints
`started`. It then writes each size's intercepts and weights to `output`, and prints the wall
and CPU seconds of the fit alone.
"""

import atexit
import os
import select
import subprocess
import tempfile
import venv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

CACHE = Path(__file__).resolve().parents[1] / ".cache"
R_SCRIPT = Path(__file__).with_name("glmnet_peers.R")
PYTHON_SCRIPT = Path(__file__).with_name("python_peers.py")
REQUIREMENTS = ("abess==0.4.11", "adelie==1.1.52")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def peers_python() -> Path:
    """The peers' own interpreter, set up on first use: adelie holds NumPy below 2."""
    home = CACHE / "peers-venv"
    python, installed = home / "bin" / "python", home / "installed.txt"
    if not installed.is_file() or installed.read_text().split() != list(REQUIREMENTS):
        venv.create(home, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS], check=True)
        installed.write_text("\n".join(REQUIREMENTS))
    return python


class Worker:
    """A peer process that stays up between fits, so that its start is paid once."""

    def __init__(self, script: Path) -> None:
        interpreter = "Rscript" if script.suffix == ".R" else peers_python()
        self._folder = tempfile.TemporaryDirectory(prefix="rocpanel-peer-")
        self._process = subprocess.Popen(
            [interpreter, script, self._folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,  # a buffer would hide a waiting line from select
            env=os.environ | ONE_THREAD,
        )
        atexit.register(self.close)
        self.versions = self._reply()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        with self._process:
            self._process.kill()
        self._folder.cleanup()

    def fit(
        self,
        peer: str,
        X: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        sizes: Sequence[int],
        time_limit: float | None = None,
    ) -> tuple[np.ndarray, float, float]:
        """Models as sizes x scores x (1 + features), then wall and CPU seconds."""
        n, p = X.shape
        folder = Path(self._folder.name)
        try:
            with (folder / "input").open("wb") as file:
                file.write(np.array([y, folds], dtype=float))
                for start in range(0, p, 256):
                    file.write(np.ascontiguousarray(X[:, start : start + 256].T, dtype=float))
            self._process.stdin.write(f"{peer} {n} {p} {' '.join(map(str, sizes))}\n".encode())
            self._reply()
            wall, cpu = map(float, self._reply(time_limit).split())
        except BaseException:
            self.close()  # or its late reply would be taken for the next fit's
            raise
        return np.fromfile(folder / "output").reshape(len(sizes), -1, p + 1), wall, cpu

    def _reply(self, time_limit: float | None = None) -> str:
        if not select.select([self._process.stdout], [], [], time_limit)[0]:
            raise TimeoutError(f"not finished in {time_limit:g} s")
        line = self._process.stdout.readline()
        if not line:
            raise ChildProcessError(f"the peer's process ended with status {self._process.wait()}")
        return line.decode().strip()


_running: dict[Path, Worker] = {}


def worker_for(script: Path) -> Worker:
    if script not in _running or not _running[script].alive:
        _running[script] = Worker(script)
    return _running[script]
