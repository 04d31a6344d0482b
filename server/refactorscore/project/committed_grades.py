"""The grades that a file's functions have at HEAD, to show how an edit has moved them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.report import FileReport
from refactorscore.git.process import GitError, git, work_tree
from refactorscore.project.workspace.sources import parse_content
from refactorscore.syntax.units import Function
from refactorscore.text.files import UnreadableSourceError

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer

_Name = tuple[str, int]
"""A qualified name, and how many functions of that name stand before it in the file."""


def grades_at_head(report: FileReport, path: Path, scorer: Scorer) -> dict[Function, Grade]:
    """For those of the report's functions that HEAD has too. Without git or a commit there are none."""
    top = work_tree(path.parent)
    if top is None:
        return {}
    try:
        content = git(top, "cat-file", "blob", f"HEAD:{path.relative_to(top).as_posix()}")
    except GitError:
        return {}
    if content == report.parsed.snapshot.data:
        return {}
    known = _known_grades(content, path.suffix, scorer.bundle.digest, report.settings.grade)
    if not known:
        try:
            parsed = parse_content(path.suffix, content, report.settings.encoding)
            old = analyse(parsed, replace(report.settings, rules={}), scorer)
        except UnreadableSourceError:
            return {}
        known.update((name, grade) for name, each in _named(old) if (grade := old.grade_of(each)))
    # With an overload more or fewer, the order no longer says which is which.
    counts = Counter(name for name, _ in known)
    counts.subtract(each.qualified_name for each in report.parsed.functions)
    return {each: known[name] for name, each in _named(report) if name in known and not counts[name[0]]}


@lru_cache(maxsize=16)
def _known_grades(*basis: object) -> dict[_Name, Grade]:
    """A place to keep the grades of one version, which is empty at first."""
    return {}


def _named(report: FileReport) -> Iterator[tuple[_Name, Function]]:
    seen: Counter[str] = Counter()
    for function in report.parsed.functions:
        yield (function.qualified_name, seen[function.qualified_name]), function
        seen[function.qualified_name] += 1
