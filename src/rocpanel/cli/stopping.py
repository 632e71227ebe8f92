"""Ctrl-C, or a scheduler's SIGTERM, ends the process at once."""

import atexit
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rocpanel.cli import terminal

_STOPPED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SECONDS_TO_UNWIND = 1.2
_SHOW_CURSOR = "\x1b[?25h"


@contextmanager
def stoppable(farewell: str) -> Iterator[None]:
    """On either signal, unwind with KeyboardInterrupt, say `farewell` and exit.

    Python acts on a signal only between compiled calls, and one of those can take many seconds.
    So a thread hears of the signal too, and ends the process if it is not gone in time.
    """
    signalled, leaving = threading.Event(), threading.Lock()
    listener, speaker = socket.socketpair()
    speaker.setblocking(False)

    def interrupt(*_: object) -> None:
        if not signalled.is_set():
            signalled.set()
            sys.unraisablehook = lambda _: None  # it may land in a callback of the compiler
            raise KeyboardInterrupt

    def leave() -> None:
        with leaving:
            if sys.stderr.isatty():
                print(_SHOW_CURSOR, file=sys.stderr)  # which the progress bar hides
            terminal.note(farewell)
            os._exit(_STOPPED)

    def watch() -> None:
        with listener:
            while heard := listener.recv(1):
                if heard[0] in _SIGNALS:
                    time.sleep(_SECONDS_TO_UNWIND)
                    leave()

    threading.Thread(target=watch, daemon=True).start()
    # Runs after the clean-up of the libraries loaded from here on, and spares their slow unloading.
    atexit.register(leave)
    earlier_socket = signal.set_wakeup_fd(speaker.fileno())
    earlier_handlers = [signal.signal(number, interrupt) for number in _SIGNALS]
    try:
        yield
    finally:
        if signalled.is_set():  # whatever the interrupted library made of the exception
            raise SystemExit(_STOPPED)
        for number, handler in zip(_SIGNALS, earlier_handlers, strict=True):
            signal.signal(number, handler)
        signal.set_wakeup_fd(earlier_socket)
        atexit.unregister(leave)
        speaker.close()


@contextmanager
def sheltered_workers() -> Iterator[None]:
    """Keep Ctrl-C from workers that are still starting, which would answer with a traceback.

    They inherit this thread's block on the signal. The thread of `stoppable` hears it for us.
    """
    from multiprocessing import resource_tracker  # here, to keep it out of `--help`

    if os.name != "posix":
        yield
        return
    # After a sudden exit the trackers remove the pool's locks. That is their job, and no news.
    filters = os.environ.get("PYTHONWARNINGS", "")
    os.environ["PYTHONWARNINGS"] = f"{filters},ignore:resource_tracker:UserWarning".lstrip(",")
    resource_tracker.ensure_running()  # its start would lift the block
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        os.environ["PYTHONWARNINGS"] = filters
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
