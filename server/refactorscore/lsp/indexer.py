"""Keeps one project's index in step with its open buffers and, in the background, with the disk."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress

from refactorscore.lsp.client import Client, ReportProgress
from refactorscore.lsp.workers import Worker
from refactorscore.project.runner.cache import Cache, open_cache
from refactorscore.project.workspace.indexing import indexed_sources
from refactorscore.project.workspace.roots import Root
from refactorscore.project.workspace.sources import Source
from refactorscore.project.workspace.windows import symbols_and_windows
from refactorscore.smells.file import SharedRun
from refactorscore.smells.shared_runs import FileWindows, WindowIndex
from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.index import WorkspaceIndex

_FILES_PER_STEP = 20
_SECONDS_TO_GATHER_CHANGES = 0.2
_SECONDS_BEFORE_REANALYSIS = 1

_Stamp = tuple[int, int]


class Indexer:
    def __init__(self, client: Client, worker: Worker, on_change: Callable[[], None]) -> None:
        self.index = WorkspaceIndex()
        self._windows = WindowIndex()
        self._window_paths: dict[str, str] = {}
        """The path from the root for each key of `index` that has windows."""
        self._copies_changed = False
        self._client = client
        self._worker = worker
        self._on_change = on_change
        self._buffers: set[str] = set()
        self._stamps: dict[str, _Stamp] = {}
        self._wanted: Root | None = None
        self._synced_root: Root | None = None
        self._syncing: asyncio.Task[None] | None = None
        self._reanalysis: asyncio.TimerHandle | None = None

    @property
    def has_started(self) -> bool:
        return self._syncing is not None

    @property
    def whole_index(self) -> WorkspaceIndex | None:
        """For the smell rules: a half-built index would make their findings come and go."""
        return self.index if self.index.complete else None

    def update_buffer(self, key: str, symbols: FileSymbols) -> None:
        before = self.index.revision
        self._buffers.add(key)
        self.index.update(key, symbols)
        if self.index.revision != before:
            self._reanalyse_later()

    def shared_runs(self, key: str, path: str, windows: FileWindows) -> tuple[SharedRun, ...]:
        """Notes an open buffer's windows, and says what it shares with the other files once all are read."""
        if self._set_windows(key, path, windows):
            self._reanalyse_later()
        return self._windows.runs(path, windows) if self.index.complete else ()

    def _set_windows(self, key: str, path: str, windows: FileWindows) -> bool:
        self._window_paths[key] = path
        return self._windows.update(path, windows)

    def _remove(self, key: str) -> None:
        self.index.remove(key)
        if key in self._window_paths:
            self._copies_changed |= self._windows.update(self._window_paths.pop(key), ())

    def _reanalyse_later(self) -> None:
        if self.index.complete and len(self._buffers) > 1:
            # Typing a declaration changes the index at every key, so the other documents wait for a pause.
            if self._reanalysis:
                self._reanalysis.cancel()
            self._reanalysis = asyncio.get_running_loop().call_later(
                _SECONDS_BEFORE_REANALYSIS, self._on_change
            )

    def forget_buffer(self, key: str) -> None:
        """The next `sync` reads the file from disk, or drops it."""
        self._buffers.discard(key)
        self._stamps.pop(key, None)

    def sync(self, root: Root) -> asyncio.Future[None]:
        self._wanted = root
        if self._syncing is None or self._syncing.done():
            self._syncing = self._client.spawn(self._sync_while_wanted())
        return asyncio.shield(self._syncing)

    async def _sync_while_wanted(self) -> None:
        while self._wanted:
            await asyncio.sleep(_SECONDS_TO_GATHER_CHANGES)
            root, self._wanted = self._wanted, None
            before = self.index.revision, self.index.complete
            await self._sync(root)
            if (self.index.revision, self.index.complete) != before or self._copies_changed:
                self._copies_changed = False
                self._on_change()

    async def _sync(self, root: Root) -> None:
        on_disk = await self._worker.run(_stamped_sources, root)
        stamps = {str(source.path): stamp for source, stamp in (on_disk or {}).items()}
        changed = [
            source for source, stamp in (on_disk or {}).items() if self._stamps.get(str(source.path)) != stamp
        ]
        if root != self._synced_root:
            # The settings decide which files take part in the search for duplicates.
            changed, self._synced_root = list(on_disk or ()), root
        self._stamps = stamps
        for key, _ in self.index.files():
            if key not in stamps and key not in self._buffers:
                self._remove(key)
        cache = await self._worker.run(open_cache)
        async with AsyncExitStack() as stack:
            report: ReportProgress | None = None
            if changed and (len(changed) > _FILES_PER_STEP or not self.index.complete):
                report = await stack.enter_async_context(
                    self._client.progress(f"Indexing {root.folder.name}")
                )
            for done in range(0, len(changed), _FILES_PER_STEP):
                await self._read(changed[done : done + _FILES_PER_STEP], cache)
                if report:
                    report(done, len(changed))
        self.index.complete = on_disk is not None

    async def _read(self, sources: Sequence[Source], cache: Cache) -> None:
        found = await self._worker.run(lambda: [symbols_and_windows(each, cache) for each in sources])
        for source, read in zip(sources, found, strict=True):
            if (key := str(source.path)) in self._buffers:
                continue
            if read:
                self.index.update(key, read[0])
                self._copies_changed |= self._set_windows(key, source.project_path, read[1])
            else:
                self._remove(key)


def _stamped_sources(root: Root) -> dict[Source, _Stamp] | None:
    sources = indexed_sources(root)
    if sources is None:
        return None
    stamps = {}
    for source in sources:
        with suppress(OSError):
            status = source.path.stat()
            stamps[source] = status.st_mtime_ns, status.st_size
    return stamps
