"""Results to standard output and messages to standard error, always as plain text."""

import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from rocpanel.common.errors import PanelWarning
from rocpanel.common.names import counted, listing
from rocpanel.common.streams import write_line

if TYPE_CHECKING:
    from rocpanel.study import Study

# Names come from users' files: none may move the cursor, recolour or reverse the text.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_NOTES = 20
_warned: set[str] = set()


def result(text: object) -> None:
    _write(text, sys.stdout)


def note(text: object) -> None:
    _write(text, sys.stderr)


def compiling() -> None:
    note(
        "Compiling the numerical code for this machine. That takes up to half a minute, and is "
        "kept for later runs."
    )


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


def announce(study: "Study") -> None:
    """Say what was read and what was left out."""
    counts = ""
    if study.y is not None:
        sizes = Counter(study.strata.tolist())
        counts = f" ({', '.join(f'{sizes[c]:,} {name}' for c, name in enumerate(study.classes))})"
    note(
        f"Read {study.source}: {counted(len(study.X), 'sample')}{counts}, "
        f"{counted(study.n_features, 'feature')}."
    )
    for left in study.exclusions:
        names = counted(len(left.names), left.kind)
        note(f"Left out {names} ({left.reason}): {listing(left.names, 3)}.")
    note_some(study.notes)


@contextmanager
def session() -> Iterator[None]:
    """Show the library's warnings as sentences, without the file and line that raised them."""
    _warned.clear()
    with warnings.catch_warnings():
        warnings.simplefilter("always", PanelWarning)
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
        yield


def _write(text: object, stream: TextIO) -> None:
    write_line(_CONTROLS.sub(lambda control: ascii(control[0])[1:-1], str(text)), stream)
