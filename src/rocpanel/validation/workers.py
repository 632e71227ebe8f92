"""Running trials on this machine's cores."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache

from joblib import Parallel, delayed

from rocpanel.collector import collect_rarely
from rocpanel.validation.job import Job, Trial
from rocpanel.validation.journal import Finished
from rocpanel.validation.learners import PanelLearner

# What it takes new worker processes to be ready, and running ones to take up a job.
_START_SECONDS = 1.5
_HANDOVER_SECONDS = 0.1
_IDLE_SECONDS = 300  # how long joblib keeps them
# A fit on this many values is nearly all in kernels, which run outside the interpreter's lock.
# Threads then do as well as processes, and need no copy of the matrix.
_FEWEST_CELLS_FOR_THREADS = 2**23
_last_used = -float("inf")


def run_on_workers(
    job: Job, chunks: list[list[Trial]], n_workers: int, seconds: float
) -> Iterator[Finished]:
    """`seconds` is what the chunks would take one after another."""
    global _last_used
    learner = job.learner
    threads = (
        isinstance(learner, PanelLearner)
        and learner.matrix.features.size >= _FEWEST_CELLS_FOR_THREADS
    )
    ready = threads or time.monotonic() - _last_used < _IDLE_SECONDS
    if seconds * (1 - 1 / n_workers) <= (_HANDOVER_SECONDS if ready else _START_SECONDS):
        yield from map(job.run, chunks)
        return
    # For processes, joblib writes a matrix to shared memory once, and every worker maps it.
    backend = {"backend": "loky", "initializer": _initializer(), "initargs": (os.getpid(),)}
    pool = Parallel(
        n_workers,
        return_as="generator_unordered",
        batch_size=1,
        **({"backend": "threading"} if threads else backend),
    )
    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.filterwarnings("ignore", ".*tasks .*(cancelled|not used)", module="joblib")
        with _ctrl_c_held_back():
            results = stack.enter_context(closing(pool(delayed(job.run)(c) for c in chunks)))
        yield from results
    if not threads:
        _last_used = time.monotonic()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Act on Ctrl-C after the block. joblib cannot end a worker that it was halfway through
    starting, and that worker would die with a traceback."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    heard = []
    signal.signal(signal.SIGINT, lambda *arguments: heard.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if heard:
            handler(*heard[0])


@cache  # joblib keeps its workers only while their initializer is the same
def _initializer() -> Callable[[int], None]:
    # A local function is sent as code, so it runs before a worker's slow import of this package.
    def follow(parent: int) -> None:
        """Leave Ctrl-C to the parent, which ends its workers, and end this one if it is killed."""

        def watch() -> None:
            while os.getppid() == parent:
                time.sleep(0.5)
            os._exit(1)

        signal.signal(signal.SIGINT, signal.SIG_IGN)
        collect_rarely()
        if os.name == "posix":  # elsewhere an orphan keeps its parent's id
            threading.Thread(target=watch, daemon=True).start()

    return follow
