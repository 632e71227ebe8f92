"""Peak memory, as Linux reports it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024e-6


@contextmanager
def extra_megabytes() -> Iterator[Callable[[], float]]:
    """Yields what gives, after the block, its peak over the memory in use before it."""
    Path("/proc/self/clear_refs").write_text("5")  # forgets the earlier peak
    before = megabytes("VmRSS")
    yield lambda: peak - before
    peak = megabytes("VmHWM")
