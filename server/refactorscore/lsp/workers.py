"""The threads that keep slow work off the event loop. Each has one job, so its state needs no lock."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from lsprotocol import types

from refactorscore.errors import UsageError
from refactorscore.lsp.client import Client
from refactorscore.lsp.connection import RequestFailedError
from refactorscore.project.workspace.tasks import Progress

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _StoppedError(Exception):
    pass


class Worker:
    def __init__(self, name: str) -> None:
        self._executor = ThreadPoolExecutor(1, name)

    def run(
        self, work: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> asyncio.Future[_Result]:
        """Work that is cancelled while it waits in line never starts."""
        return asyncio.wrap_future(self._executor.submit(work, *args, **kwargs))

    def wait_for(
        self, work: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        """For another worker that needs this one's state. It blocks, so the event loop must not call it."""
        return self._executor.submit(work, *args, **kwargs).result()

    async def run_with_progress(
        self,
        client: Client,
        title: str,
        token: types.ProgressToken | None,
        work: Callable[[Progress], _Result],
    ) -> _Result:
        """Shows the work's progress in the editor. If the user cancels, it stops at its next report."""
        loop, stopped = asyncio.get_running_loop(), threading.Event()
        async with client.progress(title, token, cancellable=True) as report_progress:

            def tell(done: int, total: int) -> None:
                if not stopped.is_set():
                    report_progress(done, total)

            def progress(step: str, done: int, total: int) -> None:
                if stopped.is_set():
                    raise _StoppedError
                loop.call_soon_threadsafe(tell, done, total)

            try:
                return await self.run(work, progress)
            except UsageError as error:
                raise RequestFailedError(f"{str(error).removesuffix('.')}.") from error
            finally:
                stopped.set()
