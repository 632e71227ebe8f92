"""Writing to standard output and error, which may be gone long before the work is done."""

import os
import sys
from typing import TextIO


def write_line(text: str, stream: TextIO | None) -> None:
    if stream is None:  # the process was started with it closed
        return
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader such as `head` has had enough, or a log cannot grow: the work goes on.
        if stream is not sys.stderr and not isinstance(error, BrokenPipeError):
            raise
