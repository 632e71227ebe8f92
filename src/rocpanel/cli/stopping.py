"""Ctrl-C, or a scheduler's SIGTERM, ends a command at once and leaves no worker behind."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rocpanel.cli import terminal

STOPPED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SECONDS_TO_UNWIND = 1.0
_SHOW_CURSOR = "\x1b[?25h"


@contextmanager
def stoppable(farewell: str) -> Iterator[None]:
    """On either signal, say `farewell` and raise KeyboardInterrupt, or failing that, exit.

    Python acts on a signal only between compiled calls, and one of those can take many seconds.
    So a thread hears of the signal too, and ends the process if it has not unwound in time.
    """
    signalled, unwound = threading.Event(), threading.Event()
    listener, speaker = socket.socketpair()
    speaker.setblocking(False)

    def interrupt(*_: object) -> None:
        if not signalled.is_set():
            signalled.set()
            sys.unraisablehook = lambda _: None  # it may land in a callback of the compiler
            raise KeyboardInterrupt

    def watch() -> None:
        while heard := listener.recv(1):
            if heard[0] in _SIGNALS and not unwound.wait(_SECONDS_TO_UNWIND):
                if sys.stderr.isatty():
                    print(_SHOW_CURSOR, file=sys.stderr)  # which the progress bar hides
                terminal.note(farewell)
                os._exit(STOPPED)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    earlier_socket = signal.set_wakeup_fd(speaker.fileno())
    earlier_handlers = [signal.signal(number, interrupt) for number in _SIGNALS]
    try:
        yield
    except BaseException:
        if not signalled.is_set():
            raise
    finally:
        unwound.set()
        signal.set_wakeup_fd(earlier_socket)
        speaker.close()
        watcher.join()
        listener.close()
        if not signalled.is_set():  # a second Ctrl-C must not disturb the way out
            for number, handler in zip(_SIGNALS, earlier_handlers, strict=True):
                signal.signal(number, handler)
    if signalled.is_set():  # whatever exception the interrupted library made of it
        terminal.note(farewell)
        raise KeyboardInterrupt


def follow_parent(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and end when it does, even if it was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(STOPPED)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
