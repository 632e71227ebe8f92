"""Running the trials here, on this machine's cores, or on a cluster. The results are the same."""

import time
from collections.abc import Generator
from contextlib import ExitStack, closing

from joblib import effective_n_jobs

from rocpanel.common.arguments import whole_number
from rocpanel.common.errors import InputError
from rocpanel.options.validation import ComputingOptions
from rocpanel.validation.job import Job, Trial, TrialResult
from rocpanel.validation.journal import Finished, Journal
from rocpanel.validation.progress import progress_display
from rocpanel.validation.workers import run_on_workers

_CHUNK_SECONDS = 0.2
_PROBE_SECONDS = 0.5


def run_trials(
    job: Job, trials: list[Trial], options: ComputingOptions
) -> dict[Trial, TrialResult]:
    n_jobs, cluster, checkpoint = options.n_jobs, options.cluster, options.checkpoint
    if n_jobs is not None and not whole_number("The number of jobs", n_jobs, -1024, 1024):
        raise InputError("The number of jobs cannot be 0; -1 uses every core.")
    with ExitStack() as stack:
        journal = (
            None if checkpoint is None else stack.enter_context(closing(Journal(checkpoint, job)))
        )
        outcomes = dict(journal.read()) if journal else {}
        pending = [trial for trial in trials if trial not in outcomes]
        advance = stack.enter_context(
            progress_display(len(trials), len(trials) - len(pending), options.progress)
        )
        for finished in stack.enter_context(closing(_schedule(job, pending, n_jobs, cluster))):
            outcomes.update(finished)
            if journal:
                journal.add(finished)
            advance(len(finished))
    return outcomes


def _schedule(
    job: Job, pending: list[Trial], n_jobs: int | None, cluster: str | None
) -> Generator[Finished, None, None]:
    """Yield outcomes a chunk at a time, in any order."""
    if not pending:
        return
    # The first trial compiles what is needed, once, before any worker starts. The last are the
    # commonest kind, and so are the ones to time.
    yield job.run(pending[:1])
    rest = pending[1:]
    timings: list[float] = []
    while rest and len(timings) < 3 and sum(timings) < _PROBE_SECONDS:
        started = time.perf_counter()
        finished = job.run([rest.pop()])
        timings.append(time.perf_counter() - started)
        yield finished
    if not rest:
        return
    seconds = min(timings)
    n_workers = effective_n_jobs(n_jobs)
    size = max(1, min(int(_CHUNK_SECONDS / seconds), len(rest) // (8 * n_workers)))
    chunks = [rest[start : start + size] for start in range(0, len(rest), size)]
    if cluster is not None:
        from rocpanel.validation.cluster import run_on_cluster

        yield from run_on_cluster(job, chunks, cluster)
    else:
        yield from run_on_workers(job, chunks, n_workers, seconds * len(rest))
