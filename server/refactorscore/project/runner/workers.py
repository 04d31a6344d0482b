"""Maps a function over items: in this process, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import argparse
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, Protocol, TypeVar

from refactorscore.collector import collect_less_often
from refactorscore.errors import UsageError

_Shared = TypeVar("_Shared")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_ATTEMPTS = 2
_SECONDS_TO_STOP = 1


@dataclass(frozen=True)
class Failed:
    """Stands for the result of an item that raised, or that killed its worker."""

    reason: str


DIED = Failed("its worker process died, perhaps out of memory")


class Workers(Protocol):
    def map(
        self, function: Callable[[_Shared, _Item], _Result], shared: _Shared, items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result | Failed]]:
        """Yields in any order, and takes items only as workers come free.

        `shared` travels to each worker once. A UsageError ends the run; any other error loses one item.
        """


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=positive, metavar="N", help="processes to use (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of 1 or more, not {text!r}")
    return int(text)


@contextmanager
def open_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """Local processes start only when there is work for them, and none outlives the block."""
    if scheduler is not None:
        from refactorscore.cluster import connect

        with connect(scheduler) as cluster:
            yield cluster
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if (jobs or cores) == 1:
        yield InProcess()
        return
    pool = LocalPool(jobs or cores)
    try:
        yield pool
    finally:
        pool.close()


def attempt(
    function: Callable[[_Shared, _Item], _Result], shared: _Shared, item: _Item
) -> _Result | Failed | UsageError:
    """What a worker runs. Errors come back as values, since not every exception survives pickling."""
    try:
        return function(shared, item)
    except UsageError as error:
        return UsageError(str(error))
    except Exception as error:
        return Failed(f"internal error: {type(error).__name__}: {error}")


def settled(outcome: _Result | Failed | UsageError) -> _Result | Failed:
    if isinstance(outcome, UsageError):
        raise outcome
    return outcome


class InProcess:
    def map(
        self, function: Callable[[_Shared, _Item], _Result], shared: _Shared, items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result | Failed]]:
        return ((item, settled(attempt(function, shared, item))) for item in items)


class LocalPool:
    """The standard pools hang or fail as a whole when a process dies. Here its item is tried once more."""

    def __init__(self, size: int) -> None:
        self._size = size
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
        context = multiprocessing.get_context("spawn")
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


@contextmanager
def _child_environment() -> Iterator[None]:
    # Children start as `python -c`, which would import a `pickle.py` from the repository being checked.
    os.environ["PYTHONSAFEPATH"] = "1"
    if sys.platform == "win32":
        yield
        return
    # They inherit the mask, so Ctrl-C reaches the parent alone. The tracker's own start would lift it.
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
