"""Running trials on this machine's cores."""

import os
import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from joblib import Parallel, delayed

from rocpanel.common.compiled import one_thread
from rocpanel.common.processes import follow_parent
from rocpanel.validation.trials.job import Finished, Job, Trial, TrialKind
from rocpanel.validation.trials.learners import PanelLearner

# Typical costs on one core, right to within a few times. They decide only how the work is shared.
_SECONDS_PER_FIT = 2e-3
_SECONDS_PER_CELL = 2e-9
_SECONDS_PER_SHUFFLE = 4e-5
_SECONDS_PER_FOREIGN_FIT = 0.05  # between a linear model and a forest
_SECONDS_TO_START = 1.5
# A fit on this many values is nearly all in kernels, which run outside the interpreter's lock.
# Threads then do as well as processes, and need no copy of the matrix.
_FEWEST_CELLS_FOR_THREADS = 2**23
_SAVED_BY_A_SECOND_THREAD = 0.3  # on a smaller matrix, where a third saves no more


def seconds_per_fit(job: Job) -> float:
    """A guess from the size of the job alone."""
    cells = _n_cells(job)
    return _SECONDS_PER_FIT + cells * _SECONDS_PER_CELL if cells else _SECONDS_PER_FOREIGN_FIT


def run_on_workers(job: Job, chunks: list[list[Trial]], n_workers: int) -> Iterator[Finished]:
    work = sum(_cost(job, trial) for chunk in chunks for trial in chunk)
    n_threads = min(n_workers, 2) if _n_cells(job) else 1  # another estimator may not be safe
    seconds_saved = work * (1 - 1 / n_workers - _SAVED_BY_A_SECOND_THREAD * (n_threads - 1))
    settings: dict[str, Any]
    if _n_cells(job) >= _FEWEST_CELLS_FOR_THREADS:
        settings = {"n_jobs": n_workers, "backend": "threading"}
    elif seconds_saved > _SECONDS_TO_START:
        # One trial of each kind comes first, to compile what it needs once and not in each worker.
        firsts = list({chunk[0].kind: chunk for chunk in chunks}.values())
        yield from map(job.run, firsts)
        chunks = [chunk for chunk in chunks if chunk not in firsts]
        # joblib writes a large array to shared memory once, and every process maps it.
        settings = {"n_jobs": n_workers, "initializer": follow_parent, "initargs": (os.getpid(),)}
    else:
        settings = {"n_jobs": n_threads, "backend": "threading"}
    pool = Parallel(return_as="generator_unordered", batch_size=1, **settings)
    with warnings.catch_warnings(), one_thread():
        # At a stop, the tasks that are left over are no news.
        warnings.filterwarnings("ignore", ".*tasks .*(cancelled|not used)", module="joblib")
        with closing(pool(delayed(job.run)(chunk) for chunk in chunks)) as results:
            yield from results


def _cost(job: Job, trial: Trial) -> float:
    if trial.kind == TrialKind.BLOCK:
        return 2 * seconds_per_fit(job) + _SECONDS_PER_SHUFFLE * min(job.block, trial.permutation)
    return seconds_per_fit(job) * (1 + len(job.baselines) * (trial.kind != TrialKind.PERMUTED))


def _n_cells(job: Job) -> int:
    """The size of the matrix that this package's kernels will read; 0 for any other estimator."""
    return job.learner.matrix.features.size if isinstance(job.learner, PanelLearner) else 0
