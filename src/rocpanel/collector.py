"""Less garbage collection, for a process that is this package's own."""

import atexit
import gc


def collect_rarely() -> None:
    """Loading the libraries makes a million objects that all stay alive. By default the collector
    searches them again and again on the way, and once more at exit: over a second in all."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
