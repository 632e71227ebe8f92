"""Worker processes that leave Ctrl-C to the command, and never outlive it."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker

from joblib import parallel_config


@contextmanager
def tied_workers() -> Iterator[None]:
    """Applies to the workers that joblib starts inside it."""
    with ExitStack() as stack:
        if os.name == "posix":
            # A worker that is still starting would answer Ctrl-C with a traceback, so it inherits
            # this thread's deafness; another thread hears for us. The tracker's start undoes that.
            resource_tracker.ensure_running()
            earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, earlier)
        with parallel_config("loky", initializer=_follow, initargs=(os.getpid(),)):
            yield


def _follow(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
