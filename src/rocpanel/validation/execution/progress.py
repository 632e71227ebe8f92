"""How far a run has got, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from rocpanel.common.streams import write_line

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_display(total: int, done: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Yields what to call with each number of fits finished: a bar, or in a log, a few lines."""
    console = Console(stderr=True)
    log = sys.stderr if shown else None
    if done:
        write_line(f"Resuming: {done:,} of {total:,} fits are done already.", log)
    if shown and (console.file.isatty() or console.is_jupyter):
        columns = ("Validating", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
        with Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("", total=total, completed=done)
            yield lambda count: bar.advance(task, count)
        return
    last_line = time.monotonic()
    first: tuple[float, int] | None = None

    def advance(count: int) -> None:
        nonlocal done, first, last_line
        done, now = done + count, time.monotonic()
        if first is None:
            first = now, done  # the pace is taken from here, as the first fit may compile
        elif now - last_line > _SECONDS_BETWEEN_LINES:
            last_line = now
            left = timedelta(seconds=round((now - first[0]) / (done - first[1]) * (total - done)))
            write_line(f"Validating: {done:,} of {total:,} fits, about {left} left.", log)

    yield advance
