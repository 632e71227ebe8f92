"""What a process of our own does first. It is apart so that it runs before the slow imports."""

import atexit
import gc
import os
import signal
import threading
import time

_SECONDS_BETWEEN_LOOKS = 0.5
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def collect_garbage_seldom() -> None:
    """The libraries' million objects all stay alive.

    Searching them for garbage as they load, and again at exit, adds half to the time to load them.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, which ends its workers, and end this one if it is killed.

    joblib alone leaves an orphan for minutes, holding its memory and the command's pipes.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()
