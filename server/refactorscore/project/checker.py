"""Checks many files, with the cache and the workers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from refactorscore.analysis.settings import ReviewLimits
from refactorscore.model.bundle import Bundle
from refactorscore.project.checking import Checked, Job, index_and_check, run_check
from refactorscore.project.duplicates import with_duplicates
from refactorscore.project.results import Detail, FileResult, ProjectResult
from refactorscore.project.runner.cache import Cache, content_key
from refactorscore.project.runner.workers import Failed, InProcess, Workers
from refactorscore.project.workspace.indexing import (
    cached_symbols,
    collect_symbols,
    index_of,
    indexed_sources,
    symbols_key,
)
from refactorscore.project.workspace.lazy_index import LazyIndex
from refactorscore.project.workspace.lookups import Recorder
from refactorscore.project.workspace.roots import Root
from refactorscore.project.workspace.sources import Skipped, Source
from refactorscore.project.workspace.tasks import Progress, no_progress, run_tasks
from refactorscore.smells.shared_runs import FileWindows
from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.index import TypeIndex
from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.languages import Language, is_header
from refactorscore.text.files import UnreadableSourceError, decode_source

Context = Callable[[Root], Sequence[Source] | None]
"""The files whose declarations a project's rules can see. With None, each file is judged alone."""

_FEW_FILES = 20


@dataclass(frozen=True)
class Checker:
    bundle: Bundle | None
    cache: Cache = field(default_factory=Cache)
    workers: Workers = field(default_factory=InProcess)
    detail: Detail = Detail.GRADES
    progress: Progress = no_progress

    def check(
        self, sources: Iterable[Source], skipped: Iterable[Skipped] = (), context: Context = indexed_sources
    ) -> ProjectResult:
        by_root: dict[Path, list[Source]] = defaultdict(list)
        for source in sources:
            by_root[source.root.folder].append(source)
        run = _Run(self, sum(map(len, by_root.values())), list(skipped))
        for group in by_root.values():
            run.check_project(group, context)
        run.check_independent_files()
        return ProjectResult(
            sorted(run.with_duplicates(context), key=lambda file: file.source.name), sorted(run.skipped)
        )

    def key(self, source: Source, content: bytes) -> str:
        settings = replace(source.settings, severities={}, weight=1, review=ReviewLimits())
        return content_key(self._options, source.path.suffix, repr(settings), content)

    @property
    def model_digest(self) -> str | None:
        return self.bundle.digest if self.bundle else None

    @cached_property
    def _options(self) -> str:
        return f"check {self.model_digest} {self.detail}"


@dataclass
class _Run:
    checker: Checker
    total: int
    skipped: list[Skipped]
    files: list[FileResult] = field(default_factory=list)
    independent: dict[Source, int] = field(default_factory=dict)
    """The sizes of files that need no index. Those of all projects go to the workers together."""
    done: set[Source] = field(default_factory=set)
    windows: dict[Source, FileWindows] = field(default_factory=dict)

    def check_project(self, sources: Sequence[Source], context: Context) -> None:
        dependent: dict[Source, int] = {}
        unconfirmed: dict[Source, Checked] = {}
        for source in sources:
            try:
                content = source.read()
                cached = self.checker.cache.get(self.checker.key(source, content), Checked)
                if cached is None:
                    (dependent if _uses_index(source, content) else self.independent)[source] = len(content)
                elif cached.lookups.questions:
                    unconfirmed[source], dependent[source] = cached, len(content)
                else:
                    self._finish(source, cached)
            except UnreadableSourceError as error:
                self._finish(source, Failed(str(error)))
        if dependent:
            root = sources[0].root
            self._check_with_index(root, dependent, unconfirmed, context(root))

    def check_independent_files(self) -> None:
        job = Job(self.checker.bundle, self.checker.detail, "", {})
        self._analyse(self.checker.workers, job, self.independent)

    def with_duplicates(self, context: Context) -> Iterator[FileResult]:
        by_root: dict[Path, list[FileResult]] = defaultdict(list)
        for file in self.files:
            by_root[file.source.root.folder].append(file)
        for files in by_root.values():
            everything = partial(context, files[0].source.root)
            yield from with_duplicates(
                files, self.windows, everything, self.checker.cache, self.checker.workers
            )

    def _check_with_index(
        self,
        root: Root,
        sizes: dict[Source, int],
        cached: dict[Source, Checked],
        context: Sequence[Source] | None,
    ) -> None:
        checker, workers = self.checker, self.checker.workers
        job = Job(checker.bundle, checker.detail, str(root.folder), {})
        # As in an editor, a file that git ignores is indexed while it is being looked at.
        seen = [] if context is None else [*{each.path: each for each in (*context, *sizes)}.values()]
        index: TypeIndex
        if len(sizes) <= min(_FEW_FILES, len(seen) // 4):
            index = job.index = LazyIndex(seen, checker.cache)
            workers = InProcess()
        else:
            job.symbols = self._index(job, seen, sizes, cached)
            index = index_of(job.symbols if cached else {})
        recorder = Recorder(index, job.root)
        for source, checked in cached.items():
            if recorder.confirms(checked.lookups):
                del sizes[source]
                self._finish(source, checked)
        self._analyse(workers, job, sizes)

    def _index(
        self, job: Job, seen: Sequence[Source], sizes: dict[Source, int], cached: dict[Source, Checked]
    ) -> dict[str, FileSymbols]:
        """A file in `sizes` is checked while it is parsed for the index, against what is known by then.

        Like a cached result, that one stands if it asked nothing, or if the whole index confirms the answers.
        """
        checker, cache = self.checker, self.checker.cache
        symbols, missing = cached_symbols(seen, cache)
        both = [each for each in missing if each in sizes and each not in cached]
        others = [each for each in missing if each not in sizes or each in cached]
        symbols |= collect_symbols(others, cache, checker.workers, checker.progress)
        failed = []
        # Headers first: they declare the classes that the others ask about.
        for headers in (True, False):
            group = {each: sizes[each] for each in both if is_header(each.name) == headers}
            so_far = replace(job, symbols=dict(symbols))
            for source, content, outcome in run_tasks(checker.workers, index_and_check, so_far, group):
                if isinstance(outcome, Failed):
                    failed.append(source)
                    continue
                symbols[str(source.path)], checked = outcome
                cache.put(symbols_key(source, content), outcome[0])
                if checked:
                    cache.put(checker.key(source, content), checked)
                    if checked.lookups.questions:
                        cached[source] = checked
                        self._count(source)
                    else:
                        del sizes[source]
                        self._finish(source, checked)
        return symbols | collect_symbols(failed, cache, checker.workers)

    def _analyse(self, workers: Workers, job: Job, sizes: dict[Source, int]) -> None:
        for source, content, outcome in run_tasks(workers, run_check, job, sizes):
            if isinstance(outcome, Checked):
                self.checker.cache.put(self.checker.key(source, content), outcome)
            self._finish(source, outcome)

    def _finish(self, source: Source, outcome: Checked | Failed) -> None:
        if isinstance(outcome, Checked):
            self.files.append(FileResult(source, outcome.analysis))
            self.windows[source] = outcome.windows
        else:
            self.skipped.append(Skipped(source.name, outcome.reason))
        self._count(source)

    def _count(self, source: Source) -> None:
        self.done.add(source)
        self.checker.progress("Checking", len(self.done), self.total)


def _uses_index(source: Source, content: bytes) -> bool:
    """Only rules about classes look at other files, so a C project is never indexed."""
    if source.settings.vendored or source.settings.generated or source.path.suffix == ".c":
        return False
    return (
        detect_language(source.path.name, decode_source(content, source.settings.encoding).snapshot.data)
        is not Language.C
    )
