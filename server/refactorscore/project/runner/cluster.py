"""Workers on a Dask cluster."""

from __future__ import annotations

import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from refactorscore.errors import UsageError
from refactorscore.project.runner.workers import DIED, Failed, attempt, settled
from refactorscore.release import code_digest

try:
    import distributed
except ImportError as error:
    raise UsageError("--scheduler needs Dask: install refactorscore[cluster]") from error

_Shared = TypeVar("_Shared")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_TASKS_PER_THREAD = 4
_SECONDS_WITHOUT_WORKERS = 60
_SAME_RELEASE = "install the same release of refactorscore[cluster] on every worker"


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    if not address.strip():
        raise UsageError("--scheduler needs an address, such as tcp://HOST:8786")
    # Dask logs tracebacks for what we report in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise UsageError(f"cannot reach the Dask scheduler at {address}: {error}") from error
    with client:
        try:
            yield Cluster(client)
        except (
            CancelledError,
            distributed.comm.CommClosedError,
            distributed.client.ClosedClientError,
        ) as error:
            raise UsageError(f"the connection to the Dask scheduler at {address} was lost") from error


class Cluster:
    def __init__(self, client: distributed.Client) -> None:
        self._client = client

    def map(
        self, function: Callable[[_Shared, _Item], _Result], shared: _Shared, items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result | Failed]]:
        # Unlike scattered data, the result of a task can be made again when its worker dies.
        job = self._submit(_Job, pickle.dumps((function, shared)), code_digest())
        waiting = iter(items)
        running: dict[distributed.Future, _Item] = {}
        finished: SimpleQueue[distributed.Future] = SimpleQueue()
        while True:
            for item in islice(waiting, max(0, _TASKS_PER_THREAD * max(1, self._threads()) - len(running))):
                future = self._submit(_run, job, pickle.dumps(item))
                running[future] = item
                future.add_done_callback(finished.put)
            if not running:
                return
            future = self._await(finished.get)
            yield running.pop(future), settled(self._outcome(future))

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _await(self, get: Callable[..., Any]) -> Any:
        """A cluster may start its workers on demand, but one that stays empty must not hang the run."""
        while True:
            try:
                return get(timeout=_SECONDS_WITHOUT_WORKERS)
            except (Empty, TimeoutError):
                if not self._threads():
                    raise UsageError("the Dask cluster has no workers") from None

    def _outcome(self, future: distributed.Future) -> Any:
        try:
            return pickle.loads(self._await(future.result))
        except distributed.KilledWorker:
            return DIED
        except ImportError as error:
            raise UsageError(f"a worker failed ({error}): {_SAME_RELEASE}") from error

    def _submit(self, function: Callable[..., Any], *arguments: object) -> distributed.Future:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, key=f"refactorscore-{uuid.uuid4().hex}")


class _Job:
    """Everything travels as bytes, because Dask looks inside, and rebuilds, the containers that it knows."""

    def __init__(self, packed: bytes, release: str) -> None:
        self._packed = packed
        self._release = release
        self._unpacked: tuple[Callable[[Any, Any], Any], Any] | None = None

    def __reduce__(self) -> tuple[type[_Job], tuple[bytes, str]]:
        return _Job, (self._packed, self._release)

    def run(self, item: bytes) -> object:
        if self._release != code_digest():
            return UsageError(f"a worker runs other code than this machine: {_SAME_RELEASE}")
        self._unpacked = self._unpacked or pickle.loads(self._packed)
        function, shared = self._unpacked
        return attempt(function, shared, pickle.loads(item))


def _run(job: _Job, item: bytes) -> bytes:
    return pickle.dumps(job.run(item))
