"""Checks a project and ranks its functions, with whatever history there is."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from refactorscore.git.commits import Commit, is_shallow, resolve
from refactorscore.git.process import GitError, work_tree
from refactorscore.project.checker import Checker
from refactorscore.project.history.points import SHALLOW
from refactorscore.project.hotspots.activity import Activity, read_activity
from refactorscore.project.hotspots.ranking import Hotspot, rank
from refactorscore.project.paths import absolute
from refactorscore.project.results import FileResult, ProjectResult
from refactorscore.project.workspace.discovery import discover


@dataclass(frozen=True)
class Survey:
    path: Path
    """Absolute."""
    result: ProjectResult
    hotspots: list[Hotspot]
    """Every graded function."""
    listed: list[Hotspot]
    """Those that people are shown."""
    head: Commit | None
    """None if history had no part in the ranking."""
    history_note: str | None
    """Why history is missing or incomplete."""


def survey(path: Path, checker: Checker, lists_all: bool = False) -> Survey:
    """The checker must keep line scores. Tests and functions graded A are listed only with `lists_all`."""
    return survey_of(path, checker.check(*discover([path])), checker, lists_all)


def survey_of(path: Path, result: ProjectResult, checker: Checker, lists_all: bool = False) -> Survey:
    """For files under `path` that are checked already."""
    own = result.of_origin("own")
    try:
        activity, note = _activity(absolute(path), own, checker)
    except GitError as error:
        activity, note = None, str(error)
    hotspots, sources = rank(own, activity), {file.source for file in result.listed_as_worst(lists_all)}
    listed = [
        each
        for each in hotspots
        if each.file.source in sources and (lists_all or (each.function.grade and each.function.grade.rank))
    ]
    return Survey(absolute(path), result, hotspots, listed, activity.head if activity else None, note)


def _activity(path: Path, files: list[FileResult], checker: Checker) -> tuple[Activity | None, str | None]:
    repository = work_tree(path)
    if repository is None:
        return None, "this is not a git repository"
    head = resolve(repository, "HEAD")
    if head is None:
        return None, "the repository has no commit yet"
    activity = read_activity(repository, head, files, checker.cache, checker.progress)
    return activity, SHALLOW if is_shallow(repository) else None
