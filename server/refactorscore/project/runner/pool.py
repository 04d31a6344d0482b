"""Workers in processes on this machine."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from refactorscore.collector import collect_less_often
from refactorscore.project.runner.workers import DIED, Failed, attempt, settled

_Shared = TypeVar("_Shared")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_ATTEMPTS = 2
_SECONDS_TO_STOP = 1
_MOST_ON_WINDOWS = 60
"""Windows can wait on no more than 63 handles at once."""


class LocalPool:
    """When a process dies, only its item is tried again; the standard pools hang or fail as a whole.

    loky and Pebble survive that too, but share named semaphores, which a killed run leaks with a warning.
    """

    def __init__(self, size: int) -> None:
        self._size = min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size
        self._processes: list[_Process] = []

    def map(
        self, function: Callable[[_Shared, _Item], _Result], shared: _Shared, items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result | Failed]]:
        job = (function, shared)
        waiting = ((item, 1) for item in items)
        retries: list[tuple[_Item, int]] = []
        busy: dict[Any, tuple[_Process, _Item, int]] = {}
        while True:
            taken = []
            while len(busy) < self._size and (task := retries.pop() if retries else next(waiting, None)):
                process = next((p for p in self._processes if p.pipe not in busy), None) or self._start()
                busy[process.pipe] = (process, *task)
                taken.append(process)
            # A large message blocks until its reader is up, so all processes start before any gets one.
            for process in taken:
                process.send(job, busy[process.pipe][1])
            if not busy:
                return
            for pipe in wait(busy):
                process, item, tries = busy.pop(pipe)
                try:
                    outcome = process.pipe.recv()
                except (EOFError, OSError):
                    self._processes.remove(process)
                    process.reap()
                    if tries < _ATTEMPTS:
                        retries.append((item, tries + 1))
                        continue
                    outcome = DIED
                yield item, settled(outcome)

    def _start(self) -> _Process:
        with _child_environment():
            self._processes.append(_Process())
        return self._processes[-1]

    def close(self) -> None:
        for process in self._processes:
            process.handle.terminate()
        while self._processes:
            self._processes.pop().reap()


class _Process:
    def __init__(self) -> None:
        context = multiprocessing.get_context("fork") if _may_fork() else multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.handle = context.Process(target=_serve, args=(far_end,), daemon=True)
        self.handle.start()
        far_end.close()
        self._job: object = None

    def send(self, job: object, item: object) -> None:
        # A dead process shows when its answer is read.
        with suppress(OSError):
            self.pipe.send((None if job is self._job else job, item))
        self._job = job

    def reap(self) -> None:
        self.handle.join(_SECONDS_TO_STOP)
        self.handle.kill()
        self.handle.join()
        self.pipe.close()


def _may_fork() -> bool:
    """A fork saves importing everything again, but is safe only on Linux, and with no other thread."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


@contextmanager
def _child_environment() -> Iterator[None]:
    # Children start as `python -c`, which would import a `pickle.py` from the repository being checked.
    os.environ["PYTHONSAFEPATH"] = "1"
    if sys.platform == "win32":
        yield
        return
    # Children inherit the blocked signal, so Ctrl-C reaches the parent alone. Starting the resource tracker
    # unblocks it, so that comes first.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Unwinding removes temporary files and ends child processes.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            job, item = pipe.recv()
            if job:
                function, shared = job
                collect_less_often()
            pipe.send(attempt(function, shared, item))


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
