"""How an edit that is not yet applied would move a file's grades."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.report import FileReport
from refactorscore.syntax.parse import parse
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Snapshot

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer


class GradeChange(NamedTuple):
    name: str
    before: Grade | None
    """None for a new function."""
    after: Grade

    def __str__(self) -> str:
        if self.before is None:
            return f"new {self.name}: {self.after}"
        if str(self.before) == str(self.after):
            return f"{self.name} stays {self.after}"
        return f"{self.name}: {self.before} → {self.after}"


def grade_changes(before: FileReport, text: Snapshot, scorer: Scorer) -> list[GradeChange]:
    """The functions whose grade moves, the new ones, and last the file."""
    parsed = parse(text, before.parsed.language, before.parsed)
    after = analyse(parsed, replace(before.settings, rules={}), scorer)
    old, new = _not_in(before, after), _not_in(after, before)
    was_renamed = len(old) == len(new)
    changes = []
    for place, function in enumerate(new):
        namesakes = (each for each in old if each.qualified_name == function.qualified_name)
        earlier = old[place] if was_renamed else max(namesakes, key=_length, default=None)
        grade, earlier_grade = after.grade_of(function), before.grade_of(earlier) if earlier else None
        if grade and str(grade) != str(earlier_grade):
            changes.append(GradeChange(function.name, earlier_grade, grade))
    changes.sort(key=lambda each: each.before is None)
    if before.grade and after.grade:
        changes.append(GradeChange("the file", before.grade, after.grade))
    return changes


def _length(function: Function) -> int:
    return function.span.end - function.span.start


def _not_in(report: FileReport, other: FileReport) -> list[Function]:
    texts = {other.parsed.text(each.span) for each in other.parsed.functions}
    return [each for each in report.parsed.functions if report.parsed.text(each.span) not in texts]
