"""What only a real process shows: which modules load, signals, and resuming."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from rocpanel import PanelClassifier

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
PATIENCE = 120  # seconds; only so that a hang ends in a failure
RUN = (
    "run cohort.csv --label label --case case --splits 10 --permutations 150 --refit-shuffles --out"
)
CHECKPOINT = Path("out/.rocpanel/progress.sqlite")
# The command, with workers however short the job is.
WITH_WORKERS = """
from rocpanel.cli import program
from rocpanel.validation.execution import workers
assert workers._SECONDS_TO_START
workers._SECONDS_TO_START = 0
raise SystemExit(program())
"""


def loaded_by(line):
    command = [sys.executable, "-X", "importtime", "-m", "rocpanel", *line.split()]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {row.rpartition("|")[2].strip() for row in trace.splitlines()}


@contextmanager
def started(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition, running=None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        assert running is None or running.poll() is None, running.stderr.read()
        time.sleep(0.01)


def children_once_workers_work(process):
    parent, kept = psutil.Process(process.pid), n_chunks_kept()
    wait_until(lambda: n_chunks_kept() > kept + 2, process)  # the first two are its own
    assert len(parent.children()) >= 2
    return parent.children()


def n_chunks_kept():
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{CHECKPOINT}?mode=ro", uri=True)) as database,
    ):
        return database.execute("SELECT count(*) FROM finished").fetchone()[0]
    return 0


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def wait_until_ended(processes):
    wait_until(lambda: all(map(has_ended, processes)))


def test_help_loads_no_numerical_library():
    loaded = loaded_by("--help")
    assert "cyclopts" in loaded and not loaded & {"numpy", "pandas", "numba", "sklearn"}


def test_score_loads_neither_the_compiler_nor_scikit_learn(cohort):
    PanelClassifier(case="case").fit(cohort.filter(regex=r"m\d"), cohort["label"]).save("m.json")
    loaded = loaded_by("score m.json cohort.csv --out scores.csv")
    assert "pandas" in loaded and not loaded & {"numba", "sklearn", "scipy", "matplotlib"}


def test_a_run_loads_neither_scikit_learn_nor_scipy_stats(cohort):
    loaded = loaded_by("run cohort.csv --label label --case case --splits 3 --out out")
    assert {"numba", "matplotlib"} <= loaded and not loaded & {"sklearn", "scipy.stats"}


@posix_only
def test_a_run_resumes_after_each_way_of_stopping_it(rocpanel):
    assert rocpanel(f"{RUN} whole").status == 0
    arguments = f"{RUN} out --jobs 2".split()

    # A terminal or a scheduler signals the whole group; `kill` signals the command alone.
    for send, number in (
        (os.killpg, signal.SIGINT),
        (os.killpg, signal.SIGTERM),
        (os.kill, signal.SIGTERM),
    ):
        with started(WITH_WORKERS, *arguments) as process:
            children = children_once_workers_work(process)
            send(process.pid, number)
            out, err = process.communicate(timeout=PATIENCE)
            wait_until_ended(children)
        assert (process.returncode, out) == (130, "")
        assert err.endswith("run the same command again to resume.\n") and "Traceback" not in err

    with started(WITH_WORKERS, *arguments) as process:
        children = children_once_workers_work(process)
        process.kill()
        wait_until_ended(children)
    assert not Path("out/summary.json").exists()

    status, _, err = rocpanel(f"{RUN} out")
    assert status == 0 and "Resuming" in err and not CHECKPOINT.exists()
    whole, resumed = (json.loads(Path(out, "summary.json").read_text()) for out in ("whole", "out"))
    assert whole | {"command": None} == resumed | {"command": None}
    for table in Path("whole").rglob("*.csv"):
        assert table.read_bytes() == Path("out", *table.parts[1:]).read_bytes()


@posix_only
def test_a_killed_worker_is_named_and_the_run_resumes(rocpanel, reported):
    with started(WITH_WORKERS, *f"{RUN} out --jobs 2".split()) as process:
        children = children_once_workers_work(process)
        next(child for child in children if "LokyProcess" in " ".join(child.cmdline())).kill()
        _, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 2 and "Traceback" not in err
    assert "A worker process was killed" in err and "same command again to resume" in err
    status, _, err = rocpanel(f"{RUN} out")
    assert status == 0 and "Resuming" in err


@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v is not enforced")
@pytest.mark.parametrize("line", [f"{RUN} out", "inspect cohort.csv"])
def test_a_low_limit_on_memory_is_named(cohort, line):
    limited = f'ulimit -v 60000; exec "$0" -m rocpanel {line}'
    ended = subprocess.run(["sh", "-c", limited, sys.executable], capture_output=True, text=True)
    assert ended.returncode == 2 and ended.stderr.startswith("Error: There is not enough memory")


@posix_only
def test_a_lack_of_memory_in_joblibs_own_thread_ends_the_run(cohort):
    fault = """
from joblib.externals.loky.backend.queues import Queue
def refuse(_):
    raise RuntimeError("can't start new thread")
Queue._start_thread = refuse
"""
    with started(fault + WITH_WORKERS, *f"{RUN} out --jobs 2".split()) as process:
        _, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 2 and "Error: There is not enough memory" in err


@posix_only
def test_the_results_are_written_though_nobody_reads_the_output(cohort):
    program = """
from rocpanel.cli import program
from rocpanel.validation.execution import progress
assert progress._SECONDS_BETWEEN_LINES
progress._SECONDS_BETWEEN_LINES = 0
raise SystemExit(program())
"""
    command = [sys.executable, "-c", program, *f"{RUN} out --jobs 1".split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert any(line.startswith(b"Validating") for line in process.stdout)
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
    assert Path("out/report.html").exists()


def test_the_compilation_is_announced_once(rocpanel, reported, monkeypatch):
    from numba import njit

    from rocpanel.cli.commands import run

    line = "run cohort.csv --label label --case case --out out"
    rocpanel(line)
    assert "Compiling" not in rocpanel(line).err
    analyse = run.analyse

    def compiling(*arguments, **options):
        njit(lambda: 1)(), njit(lambda: 2)()
        return analyse(*arguments, **options)

    monkeypatch.setattr(run, "analyse", compiling)
    assert rocpanel(line).err.count("Compiling") == 1
