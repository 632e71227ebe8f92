"""Drawing figures in a second process, while this one goes on to the next analysis."""

import os
from concurrent.futures import Future
from typing import Self

from joblib import effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor

from rocpanel.analysis import Analysis
from rocpanel.common.processes import follow_parent
from rocpanel.report.figures import Figures, draw_run

# Past this, an analysis is slow to send, and its figures take little of the time.
_MOST_CELLS = 2**22


class BackgroundFigures:
    """Nothing ever waits for the other process: what it has not finished is drawn here."""

    def __init__(self, n_jobs: int | None) -> None:
        self._may_start = n_jobs != 0 and effective_n_jobs(n_jobs) > 1
        self._pool: ProcessPoolExecutor | None = None
        self._started: list[tuple[Analysis, Future[Figures]]] = []

    def start(self, analysis: Analysis) -> None:
        future = Future[Figures]()
        if self._may_start and analysis.study.X.size <= _MOST_CELLS:
            self._pool = self._pool or ProcessPoolExecutor(
                1, initializer=follow_parent, initargs=(os.getpid(),)
            )
            future = self._pool.submit(draw_run, analysis)
        self._started.append((analysis, future))

    def finish(self) -> list[Figures]:
        """Each analysis's figures. This process starts from the last."""
        return [
            future.result() if future.done() else draw_run(analysis)
            for analysis, future in reversed(self._started)
        ][::-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
