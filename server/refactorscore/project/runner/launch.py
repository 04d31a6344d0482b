"""Chooses where work runs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from refactorscore.project.runner.pool import LocalPool
from refactorscore.project.runner.workers import InProcess, Workers


@contextmanager
def open_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """Local processes start only when there is work for them, and none outlives the block."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if scheduler is not None:
        from refactorscore.project.runner.cluster import connect

        with connect(scheduler) as cluster:
            yield cluster
    elif (jobs or cores) == 1:
        yield InProcess()
    else:
        with closing(LocalPool(jobs or cores)) as pool:
            yield pool
