"""Running the trials here, on this machine's cores, or on a cluster. The results are the same."""

from collections.abc import Generator
from contextlib import ExitStack, closing

from joblib import effective_n_jobs

from rocpanel.common.arguments import whole_number
from rocpanel.common.errors import InputError
from rocpanel.options.validation import ComputingOptions
from rocpanel.validation.execution.journal import Finished, Journal
from rocpanel.validation.execution.progress import progress_display
from rocpanel.validation.execution.workers import run_on_workers, seconds_per_fit
from rocpanel.validation.trials.job import Job, Trial, TrialResult

# A chunk is long beside the cost of sending it, and short enough to lose at a stop.
_CHUNK_SECONDS = 0.05
_FEWEST_CHUNKS_PER_WORKER = 8  # so that the workers finish together
_MOST_JOBS = 1024


def run_trials(
    job: Job, trials: list[Trial], options: ComputingOptions
) -> dict[Trial, TrialResult]:
    """Each trial's result: from the checkpoint if it is there, and otherwise worked out."""
    n_jobs = options.n_jobs
    if n_jobs is not None and not whole_number("n_jobs", n_jobs, -_MOST_JOBS, _MOST_JOBS):
        raise InputError("The number of jobs cannot be 0; -1 uses every core.")
    with ExitStack() as stack:
        journal = None
        if options.checkpoint is not None:
            journal = stack.enter_context(closing(Journal(options.checkpoint, job)))
        results = dict(journal.read()) if journal else {}
        pending = [trial for trial in trials if trial not in results]
        advance = stack.enter_context(
            progress_display(len(trials), len(trials) - len(pending), options.progress)
        )
        for finished in stack.enter_context(closing(_schedule(job, pending, options))):
            results.update(finished)
            if journal:
                journal.add(finished)
            advance(len(finished))
    return results


def _schedule(
    job: Job, pending: list[Trial], options: ComputingOptions
) -> Generator[Finished, None, None]:
    """Yield results a chunk at a time, in any order."""
    if not pending:
        return
    first, *rest = pending
    yield job.run([first])  # which compiles what is needed, once, before any worker starts
    n_workers = effective_n_jobs(options.n_jobs)
    even_share = len(rest) // (_FEWEST_CHUNKS_PER_WORKER * n_workers)
    size = max(1, min(int(_CHUNK_SECONDS / seconds_per_fit(job)), even_share))
    chunks = [rest[start : start + size] for start in range(0, len(rest), size)]
    if options.cluster is None:
        yield from run_on_workers(job, chunks, n_workers)
    else:
        from rocpanel.validation.execution.cluster import run_on_cluster

        yield from run_on_cluster(job, chunks, options.cluster)
