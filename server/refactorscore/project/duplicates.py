"""Adds the findings of Duplicated Across Files, once every file's own result is known.

A cached result holds its file's windows and none of these findings, so it never depends on another file.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from typing import NamedTuple

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.duplicates import may_take_part
from refactorscore.analysis.settings import FileSettings
from refactorscore.project.results import FileResult, FindingResult, finding_results
from refactorscore.project.runner.cache import Cache, content_key
from refactorscore.project.runner.workers import Failed, Workers
from refactorscore.project.workspace.sources import Source, parse_content
from refactorscore.project.workspace.tasks import Task, run_tasks
from refactorscore.project.workspace.windows import collect_windows
from refactorscore.smells.file import SharedRun
from refactorscore.smells.rules.duplicated_across_files import RULE
from refactorscore.smells.shared_runs import FileWindows, WindowIndex, file_windows
from refactorscore.text.files import UnreadableSourceError

_Findings = tuple[FindingResult, ...]


class _Shared(NamedTuple):
    windows: FileWindows
    runs: tuple[SharedRun, ...]


def with_duplicates(
    files: Sequence[FileResult],
    windows: Mapping[Source, FileWindows],
    context: Callable[[], Sequence[Source] | None],
    cache: Cache,
    workers: Workers,
) -> Iterator[FileResult]:
    """`files` are of one project, and `context` lists all of that project's files."""
    own = {file.source: found for file in files if (found := windows[file.source])}
    everything = context() if own else None
    if everything is None:
        yield from files
        return
    checked = {file.source.path for file in files}
    others = (each for each in everything if each.path not in checked and may_take_part(each.settings))
    words = {window.word for found in own.values() for each in found for window in each.windows}
    index = WindowIndex()
    for source, found in (*own.items(), *collect_windows(others, words, cache, workers)):
        index.update(source.project_path, found)
    shared = {}
    for source, found in own.items():
        limit = source.settings.rules[RULE.id]["max-tokens"]
        if runs := tuple(run for run in index.runs(source.project_path, found) if run.tokens > limit):
            shared[source] = _Shared(found, runs)
    added = dict(_findings(shared, cache, workers))
    for file in files:
        findings = (*file.analysis.findings, *added.get(file.source, ()))
        if file.source in added:
            ordered = sorted(findings, key=lambda each: (*astuple(each.range), each.rule))
            file = FileResult(file.source, replace(file.analysis, findings=tuple(ordered)))
        yield file


def _findings(
    shared: Mapping[Source, _Shared], cache: Cache, workers: Workers
) -> Iterator[tuple[Source, _Findings]]:
    """They need a parse, for their places and for the comments that suppress them."""

    def key(source: Source, content: bytes) -> str:
        return content_key(
            RULE.id, source.path.suffix, repr((_only_rule(source.settings), shared[source])), content
        )

    missing = {}
    for source in shared:
        with suppress(UnreadableSourceError):
            content = source.read()
            if (cached := cache.get(key(source, content), _Findings)) is None:
                missing[source] = len(content)
            else:
                yield source, cached
    by_name = {source.name: shared[source] for source in missing}
    for source, content, outcome in run_tasks(workers, _place_runs, by_name, missing):
        if not isinstance(outcome, Failed):
            cache.put(key(source, content), outcome)
            yield source, outcome


def _only_rule(settings: FileSettings) -> FileSettings:
    return replace(settings, rules={RULE.id: settings.rules[RULE.id]})


def _place_runs(by_name: Mapping[str, _Shared], task: Task) -> _Findings:
    windows, runs = by_name[task.name]
    parsed = parse_content(task.suffix, task.content, task.settings.encoding)
    # The file may have been saved since it was checked, and the runs then point at nothing.
    if file_windows(parsed) != windows:
        return ()
    return finding_results(parsed, analyse(parsed, _only_rule(task.settings), None, shared=runs).findings)
