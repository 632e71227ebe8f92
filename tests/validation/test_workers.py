import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import numpy as np
import psutil
import pytest
from joblib.externals.loky import get_reusable_executor

from rocpanel.validation.execution import workers
from rocpanel.validation.trials.job import Job
from tests.validation.studies import assert_identical, record_fits, run, study

ENDLESS_RUN = """
import sys
from tests.validation.studies import run, study
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
run(*study(), n_permutations=50_000, refit_shuffles=True, n_jobs=2, checkpoint=sys.argv[1])
"""
DESIGN = {"groups": np.arange(40) // 2, "batches": np.arange(40) // 2 % 2, "baselines": True}


@pytest.fixture
def always_parallel(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_TO_START", 0)


def test_worker_processes_give_the_same_result(monkeypatch, always_parallel):
    alone = run(*study(shift=1), n_permutations=10, **DESIGN)
    here, run_trial = [], Job._test
    monkeypatch.setattr(Job, "_test", lambda *args: here.append(1) or run_trial(*args))
    shared = run(*study(shift=1), n_permutations=10, n_jobs=2, **DESIGN)
    get_reusable_executor(reuse=True).shutdown()
    assert len(here) == 2  # a split, and a batch that is left out
    assert_identical(shared, alone)


def test_threads_share_a_large_matrix_and_give_the_same_result(monkeypatch, always_parallel):
    alone = run(*study(shift=1), n_permutations=10, **DESIGN)
    monkeypatch.setattr(workers, "_FEWEST_CELLS_FOR_THREADS", 1)
    threads, run_trial = set(), Job._test
    monkeypatch.setattr(
        Job, "_test", lambda *a: threads.add(threading.get_ident()) or run_trial(*a)
    )
    assert_identical(run(*study(shift=1), n_permutations=10, n_jobs=3, **DESIGN), alone)
    assert len(threads) > 1


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def chunks_kept(checkpoint):
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(checkpoint)) as database:
        return database.execute("SELECT count(*) FROM finished").fetchone()[0]
    return 0


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_no_workers_and_resumes(tmp_path, monkeypatch, pytestconfig, name):
    checkpoint, stop = tmp_path / "work", getattr(signal, name)
    command = [sys.executable, "-c", ENDLESS_RUN, checkpoint]
    children = []
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stderr=subprocess.DEVNULL) as parent:
        try:
            # The first chunk of each kind is the parent's own.
            wait_until(lambda: chunks_kept(checkpoint) > 2 or parent.poll() is not None)
            children = psutil.Process(parent.pid).children(recursive=True)
            assert len(children) >= 2
            parent.send_signal(stop)
            assert parent.wait(60) == -stop
            wait_until(lambda: not any(map(is_alive, children)))
        finally:
            for process in (parent, *filter(is_alive, children)):
                process.kill()

    options = {"n_permutations": 20}
    done, run_trial = [], Job._test
    monkeypatch.setattr(Job, "_test", lambda *args: done.append(1) or run_trial(*args))
    resumed = run(*study(), checkpoint=checkpoint, **options)
    assert len(done) < 60
    assert_identical(resumed, run(*study(), **options))


def test_a_short_run_starts_no_workers(monkeypatch):
    fits = record_fits(monkeypatch)
    run(*study(), n_jobs=2)
    assert len(fits) == 20
