import json
import os
import signal
import socket
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

from rocpanel import InputError
from rocpanel.validation import execution, repeated
from rocpanel.validation.trials.learners import PanelLearner
from tests.validation.studies import assert_identical, run, study

distributed = pytest.importorskip("distributed")


@dataclass(frozen=True, kw_only=True)
class Tracked(PanelLearner):
    """Notes each process that receives the matrix."""

    log: Path

    def __setstate__(self, state):
        self.__dict__.update(state)
        with self.log.open("a") as log:
            log.write(f"{os.getpid()}\n")


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **local
    ) as started:
        yield started


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_local_result(cluster, tmp_path, monkeypatch, kill):
    options = {"n_permutations": 100, "groups": np.arange(40) // 2, "baselines": True}
    expected = run(*study(shift=1), **options)
    pids = [nanny.pid for nanny in cluster.workers.values()]
    finished = []

    def advance(count):
        finished.append(count)
        if kill and len(finished) == 6:
            psutil.Process(pids[0]).kill()

    monkeypatch.setattr(execution, "progress_display", contextmanager(lambda *_: (yield advance)))
    monkeypatch.setattr(repeated, "PanelLearner", partial(Tracked, log=tmp_path / "arrivals"))
    assert_identical(run(*study(shift=1), cluster=cluster.scheduler_address, **options), expected)
    arrivals = Counter(map(int, (tmp_path / "arrivals").read_text().split()))
    assert len(finished) > 8
    assert set(pids) <= set(arrivals)
    assert set(arrivals.values()) == {1}
    assert not any(name.startswith("rocpanel") for name in cluster.scheduler.worker_plugins)


def test_a_scheduler_is_found_by_its_file(cluster, tmp_path):
    (tmp_path / "dask.json").write_text(json.dumps({"address": cluster.scheduler_address}))
    assert_identical(run(*study(), cluster=str(tmp_path / "dask.json")), run(*study()))


@pytest.mark.skipif(os.name != "posix", reason="runs a shell script")
def test_two_of_the_manuals_jobs_on_one_node_get_a_scheduler_each(tmp_path, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "cluster.md").read_text()
    script = next(block for block in manual.split("```") if "srun" in block).removeprefix("bash")
    # In place of the run, each job prints its scheduler's file, and then waits to be ended.
    stand_ins = """
        hostname() { echo 127.0.0.1; }
        srun() { :; }
        rocpanel() { until [ "$1" = --cluster ]; do shift; done; echo "$2"; read; }
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with ExitStack() as stack:
        jobs = []
        for _ in range(2):
            job = subprocess.Popen(
                ["bash", "-c", stand_ins + script],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                start_new_session=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            jobs.append(stack.enter_context(job))
            stack.callback(os.killpg, job.pid, signal.SIGKILL)
        files = [tmp_path / job.stdout.readline().strip() for job in jobs]
        assert len({json.loads(file.read_text())["address"] for file in files}) == 2


def test_workers_must_have_the_same_version(cluster, monkeypatch):
    monkeypatch.setattr("rocpanel.validation.execution.cluster.__version__", "0.0")
    with pytest.raises(InputError, match="Install the same version"):
        run(*study(), cluster=cluster.scheduler_address)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("rocpanel.validation.execution.cluster._CONNECT_SECONDS", 0.1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            run(*study(), cluster=address)
