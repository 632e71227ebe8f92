"""Running the trials here, on this machine's cores, or on a cluster. The results are the same."""

from collections.abc import Generator
from contextlib import ExitStack, closing

from joblib import effective_n_jobs

from rocpanel.common.arguments import whole_number
from rocpanel.common.errors import InputError
from rocpanel.options.validation import ComputingOptions
from rocpanel.validation.execution.journal import Journal
from rocpanel.validation.execution.progress import progress_display
from rocpanel.validation.execution.workers import run_on_workers, seconds_per_fit
from rocpanel.validation.trials.job import Finished, Job, Results, Trial, TrialKind

# A chunk is long beside the cost of sending it, and short enough to lose at a stop.
_CHUNK_SECONDS = 0.05
_FEWEST_CHUNKS_PER_WORKER = 8  # so that the workers finish together
_MOST_JOBS = 1024


def run_trials(job: Job, trials: list[Trial], options: ComputingOptions) -> Results:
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
    n_workers = effective_n_jobs(options.n_jobs)
    fits = [trial for trial in pending if trial.kind != TrialKind.BLOCK]
    even_share = len(fits) // (_FEWEST_CHUNKS_PER_WORKER * n_workers)
    size = max(1, min(int(_CHUNK_SECONDS / seconds_per_fit(job)), even_share))
    chunks = [[trial] for trial in pending if trial.kind == TrialKind.BLOCK]
    chunks += [fits[start : start + size] for start in range(0, len(fits), size)]
    if not chunks:
        return
    if options.cluster is None:
        yield from run_on_workers(job, chunks, n_workers)
    else:
        from rocpanel.validation.execution.cluster import run_on_cluster

        yield from run_on_cluster(job, chunks, options.cluster)
