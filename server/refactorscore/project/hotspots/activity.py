"""Finds the recent commits that changed each of today's functions.

A change is recognised by the text of the lines that it added, or else of the lines around it. That needs no
line numbers, so it holds across branches, renamed files, moved code and edits that are not yet committed.
"""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from refactorscore.git.commits import Commit, list_commits, list_edits
from refactorscore.git.diffs import read_diffs
from refactorscore.git.objects import list_files
from refactorscore.project.hotspots.lines import line_owners
from refactorscore.project.paths import shown_path
from refactorscore.project.results import FileResult
from refactorscore.project.runner.cache import Cache, content_key
from refactorscore.project.workspace.tasks import Progress
from refactorscore.text.files import UnreadableSourceError

DAY = 24 * 3600
WINDOW_DAYS = 730
MOST_COMMITS = 5000
# Larger commits reformat, import or move code, which says little about any one function.
MOST_FILES = 50

_CONTEXT = 4
_LINES_OF_A_FUNCTION = 4
_COMMITS_PER_STEP = 100
_SHORTEST_TELLING_LINE = 8
_WHITESPACE = b" \t\f\v\r"

_Place = tuple[str, int | None]
"""A path, and the position of a function in that file's list; None outside every function."""


@dataclass(frozen=True)
class FileActivity:
    commits: Sequence[Commit]
    by_function: Mapping[int, Sequence[Commit]]
    """By position in the file's functions. All lists are newest first."""


@dataclass(frozen=True)
class Activity:
    head: Commit
    """Ages count from it, so that the same checkout always gives the same list."""
    files: Mapping[str, FileActivity]
    """By the name that results show."""


@dataclass(frozen=True, slots=True)
class _Trace:
    """A hunk as hashes of its lines. The lines around it are listed nearest first."""

    path: str
    added: tuple[int, ...]
    before: tuple[int, ...]
    after: tuple[int, ...]
    size: int


def read_activity(
    repository: Path, head: str, files: Sequence[FileResult], cache: Cache, progress: Progress
) -> Activity:
    """`head` is a commit id, and nothing after it is read. `files` lie in `repository`."""
    (newest,) = list_commits(repository, "-1", head)
    since = f"--max-age={max(newest.time - WINDOW_DAYS * DAY, 0)}"
    commits = list_edits(repository, since, f"--max-count={MOST_COMMITS}", head)
    traces = _read_traces(repository, commits, cache, progress)
    by_path = {shown_path(file.source.path.relative_to(repository)): file for file in files}
    locator = _Locator(by_path, chain.from_iterable(traces.values()), _renamed(repository, head, traces))
    in_file: dict[str, list[Commit]] = {path: [] for path in by_path}
    in_function: dict[str, dict[int, list[Commit]]] = {path: {} for path in by_path}
    for commit in sorted(commits, key=lambda commit: -commit.time):
        places = {place for trace in traces[commit.id] for place in locator.places_of(trace)}
        for path in {path for path, _ in places}:
            in_file[path].append(commit)
        for path, function in places:
            if function is not None:
                in_function[path].setdefault(function, []).append(commit)
    return Activity(
        newest,
        {file.source.name: FileActivity(in_file[path], in_function[path]) for path, file in by_path.items()},
    )


def _read_traces(
    repository: Path, commits: Sequence[Commit], cache: Cache, progress: Progress
) -> dict[str, list[_Trace]]:
    stored = {commit.id: cache.get(content_key("traces", commit.id), list[_Trace]) for commit in commits}
    traces = {commit: found or [] for commit, found in stored.items()}
    missing = [commit for commit in commits if stored[commit.id] is None]
    for done in range(0, len(missing), _COMMITS_PER_STEP):
        progress("Reading commits", done, len(missing))
        step = missing[done : done + _COMMITS_PER_STEP]
        for diff in read_diffs(repository, step, MOST_FILES, _CONTEXT, new_files=True):
            path = shown_path(diff.path)
            traces[diff.commit.id] += (
                _Trace(
                    path,
                    _hashes(hunk.added),
                    _hashes(reversed(hunk.before)),
                    _hashes(hunk.after),
                    max(len(hunk.added), len(hunk.deleted)),
                )
                for hunk in diff.hunks()
            )
        for commit in step:
            cache.put(content_key("traces", commit.id), traces[commit.id])
    return traces


def _renamed(repository: Path, head: str, traces: Mapping[str, Sequence[_Trace]]) -> set[str]:
    """The paths that were changed and no longer exist."""
    present = set(map(shown_path, list_files(repository, head)))
    return {trace.path for each in traces.values() for trace in each} - present


def _hashes(lines: Iterable[bytes]) -> tuple[int, ...]:
    squeezed = (line.translate(None, _WHITESPACE) for line in lines)
    return tuple(zlib.crc32(line) for line in squeezed if len(line) >= _SHORTEST_TELLING_LINE)


class _Locator:
    """Knows where the lines of past changes stand today."""

    def __init__(self, files: Mapping[str, FileResult], traces: Iterable[_Trace], renamed: set[str]) -> None:
        wanted = {line for trace in traces for line in (*trace.added, *trace.before, *trace.after)}
        self._files, self._renamed = files, renamed
        self._lines: dict[int, dict[str, set[int | None]]] = {}
        for path, file in files.items():
            for line, function in _hashed_lines(file):
                if line in wanted:
                    self._lines.setdefault(line, {}).setdefault(path, set()).add(function)

    def places_of(self, trace: _Trace) -> set[_Place]:
        if trace.path not in self._files and trace.path not in self._renamed:
            return set()
        added, before, after = (
            self._locate(trace.path, part) for part in (trace.added, trace.before, trace.after)
        )
        if trace.path in self._renamed and 2 * len(added) < len(trace.added):
            # Its file was deleted rather than renamed, and these few lines match by chance.
            added = []
        if added:
            # One line among many may be a chance match, or a line that was copied since.
            found = {place for place, count in Counter(added).items() if count > 1} or {*added}
        else:
            around = {*before[:1], *after[:1]}
            # What stood between two functions, or a whole function beside one, changed neither.
            inside = len(around) == 1 and (bool(before and after) or trace.size < _LINES_OF_A_FUNCTION)
            found = around if inside else {(path, None) for path, _ in around}
        return found | {(trace.path, None)} if trace.path in self._files else found

    def _locate(self, path: str, lines: Iterable[int]) -> list[_Place]:
        """Only lines that stand in one place: in their file or, if that is gone, in the whole project."""
        places = []
        for line in lines:
            holders = self._lines.get(line, {})
            holder = next(iter(holders)) if path in self._renamed and len(holders) == 1 else path
            if len(functions := holders.get(holder, ())) == 1:
                places.append((holder, next(iter(functions))))
        return places


def _hashed_lines(file: FileResult) -> Iterator[tuple[int, int | None]]:
    try:
        lines = file.source.snapshot().data.splitlines()
    except UnreadableSourceError:
        return
    for line, owner in zip(lines, line_owners(file.analysis), strict=False):
        for hashed in _hashes([line]):
            yield hashed, owner
