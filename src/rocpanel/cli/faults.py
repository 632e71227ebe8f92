"""Errors that come from the machine, and not from the input or from a bug."""

import sys

# Less than a fit's libraries take just to load. Short of space, OpenBLAS may retry for ever.
_FEWEST_BYTES_FOR_A_FIT = 700 * 2**20
_MEMORY = (
    "There is not enough memory. Raise any limit on it (`ulimit -v`, or the job's), or lower "
    "--jobs."
)
_DISK = "A disk is full, or over its quota. Free some space."
# By words in the error, since libraries and workers pass on the text of one and not its type.
_CAUSES = {
    "MemoryError": _MEMORY,
    "Cannot allocate memory": _MEMORY,
    "failed to map segment": _MEMORY,
    "cannot map zero-fill pages": _MEMORY,
    "can't start new thread": _MEMORY,
    "No space left on device": _DISK,
    "Disk quota exceeded": _DISK,
    "TerminatedWorkerError": (
        "A worker process was killed, most often by the system for want of memory. Lower --jobs, "
        "or give the job more memory."
    ),
}


def require_room_for_a_fit() -> None:
    if sys.platform == "linux":  # where `ulimit -v` is enforced
        import resource

        if 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _FEWEST_BYTES_FOR_A_FIT:
            raise MemoryError


def machine_fault(error: BaseException | None) -> str | None:
    """The cause and the remedy, if this error or one that led to it is the machine's."""
    while error is not None:
        text = f"{type(error).__name__}: {error}"
        if found := [cause for words, cause in _CAUSES.items() if words in text]:
            return found[0]
        error = error.__cause__ or error.__context__
    return None
