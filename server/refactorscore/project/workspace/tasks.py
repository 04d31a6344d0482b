"""What a worker needs to know about a file. It never reads the disk, so it can run on any machine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from refactorscore.analysis.settings import FileSettings
from refactorscore.project.runner.pool import LocalPool
from refactorscore.project.runner.workers import Failed, InProcess, Workers
from refactorscore.project.workspace.sources import Source
from refactorscore.text.files import UnreadableSourceError

_Shared = TypeVar("_Shared")
_Result = TypeVar("_Result")

Progress = Callable[[str, int, int], None]
"""Called with a step's name, the files done and their total. It stops the run by raising."""

_BYTES_WORTH_A_PROCESS = 150_000


def no_progress(step: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Task:
    number: int
    name: str
    suffix: str
    content: bytes
    settings: FileSettings


def run_tasks(
    workers: Workers,
    function: Callable[[_Shared, Task], _Result | Failed],
    shared: _Shared,
    sizes: dict[Source, int],
) -> Iterator[tuple[Source, bytes, _Result | Failed]]:
    """Yields each source with the content that was really used, which a save may just have changed."""
    # The largest go first, so that none is left to run alone at the end.
    sources = sorted(sizes, key=lambda source: -sizes[source])
    if not sources:
        return
    if isinstance(workers, LocalPool) and sum(sizes.values()) - sizes[sources[0]] < _BYTES_WORTH_A_PROCESS:
        workers = InProcess()
    unreadable: list[tuple[Source, bytes, Failed]] = []
    for task, outcome in workers.map(function, shared, _tasks(sources, unreadable.append)):
        yield sources[task.number], task.content, outcome
    yield from unreadable


def _tasks(
    sources: Sequence[Source], report: Callable[[tuple[Source, bytes, Failed]], None]
) -> Iterable[Task]:
    for number, source in enumerate(sources):
        try:
            yield Task(number, source.name, source.path.suffix, source.read(), source.settings)
        except UnreadableSourceError as error:
            report((source, b"", Failed(str(error))))
