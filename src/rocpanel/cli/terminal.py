"""Results to standard output and messages to standard error, always as plain text."""

import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from rocpanel.common.errors import PanelWarning

# Names come from users' files: none may move the cursor, recolour or reverse the text.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_NOTES = 20
_warned: set[str] = set()


def result(text: object) -> None:
    _write(text, sys.stdout)


def note(text: object) -> None:
    _write(text, sys.stderr)


def note_some(sentences: Sequence[str]) -> None:
    for sentence in sentences[:_MOST_NOTES]:
        note(sentence)
    if len(sentences) > _MOST_NOTES:
        note(f"And {len(sentences) - _MOST_NOTES:,} more such notes.")


def warn(*sentences: str) -> None:
    """Print each warning that this command has not printed already."""
    for sentence in sentences:
        if sentence not in _warned:
            _warned.add(sentence)
            note(f"Warning: {sentence}")


@contextmanager
def session() -> Iterator[None]:
    """Show the library's warnings as sentences, without the file and line that raised them."""
    _warned.clear()
    with warnings.catch_warnings():
        warnings.simplefilter("always", PanelWarning)
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
        yield


def _write(text: object, stream: TextIO) -> None:
    plain = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], str(text))
    encoding = stream.encoding or "utf-8"
    try:
        print(plain.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # a reader such as `head` has had enough, and the work goes on
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
