"""Reads the windows by which Duplicated Across Files compares a file that is not itself being checked."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache as remembered
from functools import partial

from refactorscore.analysis.duplicates import may_take_part, windows_to_compare
from refactorscore.project.runner.cache import Cache, content_key
from refactorscore.project.runner.workers import Failed, Workers
from refactorscore.project.workspace.indexing import symbols_key
from refactorscore.project.workspace.sources import Source, parse_content
from refactorscore.project.workspace.tasks import Task, run_tasks
from refactorscore.smells.shared_runs import FileWindows
from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.extract import file_symbols
from refactorscore.syntax.tokens import distinct_words
from refactorscore.text.files import UnreadableSourceError, decode_source


def windows_key(source: Source, content: bytes) -> str:
    settings = source.settings
    return content_key("windows", source.path.suffix, repr((settings.generated, settings.encoding)), content)


def collect_windows(
    sources: Iterable[Source], words: Collection[bytes], cache: Cache, workers: Workers
) -> Iterator[tuple[Source, FileWindows]]:
    """Only a file that spells one of `words` is parsed, since no other can hold a window that has one."""
    missing = {}
    for source in sources:
        with suppress(UnreadableSourceError):
            content = source.read()
            cached = cache.get(windows_key(source, content), FileWindows)
            if cached is not None:
                yield source, cached
            elif not distinct_words(
                decode_source(content, source.settings.encoding).snapshot.data
            ).isdisjoint(words):
                missing[source] = len(content)
    for source, content, outcome in run_tasks(workers, _extract, None, missing):
        if not isinstance(outcome, Failed):
            cache.put(windows_key(source, content), outcome)
            yield source, outcome


def symbols_and_windows(source: Source, cache: Cache) -> tuple[FileSymbols, FileWindows] | None:
    """From at most one parse. None if the file cannot be read or parsed."""
    try:
        content = source.read()
        parsed = remembered(partial(parse_content, source.path.suffix, content, source.settings.encoding))
        symbols = cache.get(symbols_key(source, content), FileSymbols)
        if symbols is None:
            cache.put(symbols_key(source, content), symbols := file_symbols(parsed()))
        windows = (
            cache.get(windows_key(source, content), FileWindows) if may_take_part(source.settings) else ()
        )
        if windows is None:
            cache.put(windows_key(source, content), windows := windows_to_compare(parsed(), source.settings))
    except UnreadableSourceError:
        return None
    return symbols, windows


def _extract(_: None, task: Task) -> FileWindows | Failed:
    try:
        return windows_to_compare(
            parse_content(task.suffix, task.content, task.settings.encoding), task.settings
        )
    except UnreadableSourceError as error:
        return Failed(str(error))
