"""Builds the index of a project's declarations. Its keys are `str(path)` of absolute paths."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from refactorscore.project.runner.cache import Cache, content_key
from refactorscore.project.runner.workers import Failed, InProcess, Workers
from refactorscore.project.workspace.discovery import TooManyEntriesError, walk
from refactorscore.project.workspace.roots import Root
from refactorscore.project.workspace.sources import Source, parse_content
from refactorscore.project.workspace.tasks import Progress, Task, no_progress, run_tasks
from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.extract import file_symbols
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.text.files import UnreadableSourceError

MOST_FILES = 20_000
MOST_BYTES = 256 * 2**20
_MOST_ENTRIES = 200_000


def indexed_sources(root: Root) -> list[Source] | None:
    """None for a project past the limits. Each of its files is then judged alone, in the editor and in CI."""
    sources: list[Source] = []
    size = 0
    try:
        for found in walk(root.folder, root, Path(), _MOST_ENTRIES):
            if isinstance(found, Source):
                sources.append(found)
                with suppress(OSError):
                    size += found.path.stat().st_size
                if len(sources) > MOST_FILES or size > MOST_BYTES:
                    return None
    except TooManyEntriesError:
        return None
    return sources


def symbols_of(source: Source, cache: Cache) -> FileSymbols | None:
    """None if the file cannot be read or parsed."""
    return collect_symbols([source], cache).get(str(source.path))


def project_index(root: Root, cache: Cache, workers: Workers | None = None) -> WorkspaceIndex:
    """Past the limits it is empty, and not `complete`."""
    sources = indexed_sources(root)
    return WorkspaceIndex() if sources is None else index_of(collect_symbols(sources, cache, workers))


def index_of(symbols: Mapping[str, FileSymbols]) -> WorkspaceIndex:
    index = WorkspaceIndex()
    for path, declared in symbols.items():
        index.update(path, declared)
    index.complete = True
    return index


def collect_symbols(
    sources: Iterable[Source], cache: Cache, workers: Workers | None = None, progress: Progress = no_progress
) -> dict[str, FileSymbols]:
    symbols, missing = cached_symbols(sources, cache)
    outcomes = run_tasks(workers or InProcess(), _extract, None, missing)
    for done, (source, content, outcome) in enumerate(outcomes, 1):
        if not isinstance(outcome, Failed):
            symbols[str(source.path)] = outcome
            cache.put(symbols_key(source, content), outcome)
        progress("Indexing", done, len(missing))
    return symbols


def cached_symbols(
    sources: Iterable[Source], cache: Cache
) -> tuple[dict[str, FileSymbols], dict[Source, int]]:
    """The symbols that the cache has, and the size of each readable file that it lacks."""
    symbols = {}
    missing = {}
    for source in sources:
        with suppress(UnreadableSourceError):
            content = source.read()
            if cached := cache.get(symbols_key(source, content), FileSymbols):
                symbols[str(source.path)] = cached
            else:
                missing[source] = len(content)
    return symbols, missing


def symbols_key(source: Source, content: bytes) -> str:
    return content_key("symbols", source.path.suffix, source.settings.encoding or "", content)


def _extract(_: None, task: Task) -> FileSymbols | Failed:
    try:
        return file_symbols(parse_content(task.suffix, task.content, task.settings.encoding))
    except UnreadableSourceError as error:
        return Failed(str(error))
