"""Adds the findings of Duplicated Across Files, once every file's own result is known.

A cached result holds its file's windows and none of these findings, so it never depends on another file.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.duplicates import may_take_part
from refactorscore.project.results import FileResult, FindingResult, summarise
from refactorscore.project.runner.cache import Cache, content_key
from refactorscore.project.runner.workers import Workers
from refactorscore.project.workspace.sources import Source, parse_content
from refactorscore.project.workspace.windows import collect_windows
from refactorscore.smells.file import SharedRun
from refactorscore.smells.rules.duplicated_across_files import RULE
from refactorscore.smells.shared_runs import FileWindows, WindowIndex, file_windows
from refactorscore.text.files import UnreadableSourceError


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
    for file in files:
        source, findings = file.source, file.analysis.findings
        runs = index.runs(source.project_path, own.get(source, ()))
        if runs := tuple(run for run in runs if run.tokens > source.settings.rules[RULE.id]["max-tokens"]):
            with suppress(UnreadableSourceError):
                findings += _findings(source, own[source], runs, cache)
            findings = tuple(sorted(findings, key=lambda each: (*astuple(each.range), each.rule)))
        yield FileResult(source, replace(file.analysis, findings=findings)) if runs else file


def _findings(
    source: Source, windows: FileWindows, runs: tuple[SharedRun, ...], cache: Cache
) -> tuple[FindingResult, ...]:
    """They need a parse, for their places and for the comments that suppress them."""
    settings = replace(source.settings, rules={RULE.id: source.settings.rules[RULE.id]})
    content = source.read()
    key = content_key(RULE.id, source.path.suffix, repr((settings, runs, windows)), content)
    findings = cache.get(key, tuple[FindingResult, ...])
    if findings is None:
        parsed = parse_content(source.path.suffix, content, settings.encoding)
        # The file may have been saved since it was checked, and the runs then point at nothing.
        if file_windows(parsed) != windows:
            return ()
        findings = summarise(analyse(parsed, settings, None, shared=runs)).findings
        cache.put(key, findings)
    return findings
