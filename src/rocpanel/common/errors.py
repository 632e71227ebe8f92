"""What the package raises and warns when the fault is in the input."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class PanelWarning(UserWarning):
    """Input that can be used, but with a result that needs a second look."""


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the name of the file before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
