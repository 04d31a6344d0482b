"""Analyses the content of one file."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.duplicates import windows_to_compare
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.model.bundle import Bundle
from refactorscore.project.results import Analysis, Detail, summarise
from refactorscore.project.runner.workers import Failed
from refactorscore.project.workspace.indexing import index_of
from refactorscore.project.workspace.lookups import Lookups, Recorder
from refactorscore.project.workspace.sources import parse_content
from refactorscore.project.workspace.tasks import Task
from refactorscore.smells.detect import find_smells
from refactorscore.smells.shared_runs import FileWindows
from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.extract import file_symbols
from refactorscore.symbols.index import TypeIndex, WorkspaceIndex
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.files import UnreadableSourceError

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer

_thread = threading.local()


@dataclass(frozen=True, slots=True)
class Checked:
    """A file's result as the cache holds it, with the index lookups on which it depends."""

    analysis: Analysis
    lookups: Lookups
    windows: FileWindows


@dataclass
class Job:
    """What the files of one project share."""

    bundle: Bundle | None
    detail: Detail
    root: str
    symbols: Mapping[str, FileSymbols]
    index: TypeIndex | None = None
    """Made from `symbols` by the worker, unless the job stays in this process."""


def run_check(job: Job, task: Task) -> Checked | Failed:
    try:
        parsed = parse_content(task.suffix, task.content, task.settings.encoding)
    except UnreadableSourceError as error:
        return Failed(str(error))
    return _checked(job, task, parsed)


def index_and_check(job: Job, task: Task) -> tuple[FileSymbols, Checked | None]:
    """Gets symbols and a result from one parse. The index is not whole, so the lookups need confirming."""
    parsed = parse_content(task.suffix, task.content, task.settings.encoding)
    if not job.symbols:
        # With nothing to look up, a file that asks would only be checked again.
        probe = Recorder(WorkspaceIndex(), job.root)
        rules = {name: each for name, each in task.settings.rules.items() if ALL_RULES[name].check_class}
        find_smells(parsed, rules, index=probe, is_test=task.settings.test)
        if probe.take().questions:
            return file_symbols(parsed), None
    return file_symbols(parsed), _checked(job, task, parsed)


def _checked(job: Job, task: Task, parsed: ParsedFile) -> Checked:
    scorer = scorer_for(job.bundle) if job.bundle else None
    job.index = job.index or index_of(job.symbols)
    recorder = Recorder(job.index, job.root)
    report = analyse(parsed, task.settings, scorer, recorder)
    return Checked(summarise(report, job.detail), recorder.take(), windows_to_compare(parsed, task.settings))


def scorer_for(bundle: Bundle) -> Scorer:
    """This thread's scorer, since a Dask worker has several threads. It is loaded on first use."""
    from refactorscore.model.scorer import Scorer

    scorer: Scorer | None = getattr(_thread, "scorer", None)
    if scorer is None or scorer.bundle != bundle:
        scorer = _thread.scorer = Scorer(bundle)
    return scorer
