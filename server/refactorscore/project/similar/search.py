"""Answers one question: how has this repository refactored code like this before?"""

from __future__ import annotations

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.errors import UsageError
from refactorscore.git.commits import is_shallow
from refactorscore.git.process import work_tree
from refactorscore.project.runner.cache import open_cache
from refactorscore.project.similar.changes import refactoring_commits
from refactorscore.project.similar.index import VERSION, Index, Match
from refactorscore.project.similar.terms import terms_of
from refactorscore.project.workspace.tasks import Progress
from refactorscore.syntax.statements import statement_at
from refactorscore.text.snapshot import Span

DEFAULT_MATCHES = 3

_FEWEST_LINES = 4
_SECONDS_TO_WAIT_FOR_A_LOCK = 30
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)


@dataclass(frozen=True)
class Answer:
    start_line: int
    end_line: int
    """Of the code that was searched for, from 1."""
    commits: int
    """How many were searched."""
    shallow: bool
    matches: list[Match]


def span_at(report: FileReport, line: int) -> Span | None:
    """The flagged span on a line (from 0); else a longer statement there; else the function."""
    parsed = report.parsed
    start, end = parsed.snapshot.line_span(line)
    for finding in report.findings:
        if finding.rule == REFACTOR_PRONE.id and finding.span.overlaps(Span(start, end + 1)):
            return finding.span
    offset = end - len(parsed.lexed.uncommented[start:end].lstrip())
    statement, function = statement_at(parsed, offset), parsed.function_at(offset)
    if (
        statement
        and parsed.snapshot.last_line_of(statement) - parsed.snapshot.line_of(statement.start) + 1
        >= _FEWEST_LINES
    ):
        return statement
    return function.span if function else statement


def find_similar(path: Path, report: FileReport, line: int, most: int, progress: Progress) -> Answer:
    """`path` is absolute. Brings the index up to date first. Raises UsageError with the reason."""
    repository = work_tree(path.parent)
    if repository is None:
        raise UsageError(
            f"{path.name} is not in a git repository, so there are no past refactorings to search"
        )
    snapshot = report.parsed.snapshot
    span = span_at(report, line) if 0 <= line < snapshot.line_count else None
    if span is None:
        raise UsageError(f"{path.name} has no code at line {line + 1}")
    terms = terms_of(snapshot.data[span.start : span.end].splitlines(), report.parsed.language)
    commits = refactoring_commits(repository)

    def search(location: Path | str) -> list[Match]:
        with closing(sqlite3.connect(location, timeout=_SECONDS_TO_WAIT_FOR_A_LOCK)) as database:
            index = Index(database)
            index.update(repository, commits, progress)
            return index.closest(terms, most)

    matches = _surviving_damage(search, repository)
    first, last = report.lines_of(span)
    return Answer(first + 1, last + 1, len(commits), is_shallow(repository), matches)


def index_folder() -> Path | None:
    """None if the cache cannot be written or trusted."""
    with suppress(OSError):
        if results := open_cache().folder:
            folder = results.with_name(f"similar-v{VERSION}")
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    return None


def _surviving_damage(search: Callable[[Path | str], list[Match]], repository: Path) -> list[Match]:
    """Tries the stored index, then a new one in its place, then one in memory."""
    if folder := index_folder():
        file = folder / f"{hashlib.sha256(os.fsencode(repository.resolve())).hexdigest()[:24]}.sqlite3"
        try:
            return search(file)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) not in _NOT_DAMAGE:
                with suppress(OSError, sqlite3.DatabaseError):
                    file.unlink(missing_ok=True)
                    return search(file)
    try:
        return search(":memory:")
    except sqlite3.OperationalError as error:
        raise UsageError(f"the search needs a Python whose SQLite has FTS5 and JSON ({error})") from error
