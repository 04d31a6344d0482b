"""Turns a proposal into plain data: its steps, its diff and what it does to the grades."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path

from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.report import FileReport
from refactorscore.api.files import SavedFile
from refactorscore.api.results import AppliedStep, Change, GradeChange, Rating
from refactorscore.cleanup.result import CleanUp
from refactorscore.fixes import Proposal
from refactorscore.project.paths import relative_path
from refactorscore.project.workspace.disk import unified_diff
from refactorscore.syntax.units import Function


def describe(file: SavedFile, proposal: Proposal, base: Path) -> Change:
    """Call it before the files are written. Paths are relative to `base`."""
    after = file.report_after(proposal)
    whole = GradeChange(None, rating(file.report.grade), rating(after.grade))
    return Change(
        [*map(_applied, proposal.steps or [proposal])],
        [*function_grades(file.report, after), whole],
        [relative_path(Path(each.path), base) for each in proposal.files],
        "".join(unified_diff(each, base) for each in proposal.files),
        proposal.is_verified,
        written=False,
    )


def describe_clean_up(file: SavedFile, clean_up: CleanUp, base: Path) -> Change:
    return replace(
        describe(file, clean_up.proposal, base),
        steps=[AppliedStep(each.kind.id, each.title, each.name or None) for each in clean_up.steps],
        title=clean_up.title,
        obstacles=[*map(str, clean_up.obstacles)],
    )


def _applied(step: Proposal) -> AppliedStep:
    if step.plan is None:
        return AppliedStep(None, step.title, None)
    return AppliedStep(step.plan.kind.id, step.title, step.plan.name or None)


def function_grades(before: FileReport, after: FileReport) -> list[GradeChange]:
    """The functions whose text changed, and then the new ones. A renamed or moved one counts as new."""
    old = _by_identity(before)
    changes = []
    for identity, function in _by_identity(after).items():
        former = old.get(identity)
        if former is None or before.parsed.text(former.span) != after.parsed.text(function.span):
            line = after.parsed.snapshot.line_of(function.name_span.start) + 1
            was = rating(before.grade_of(former)) if former else None
            changes.append(
                GradeChange(function.name, was, rating(after.grade_of(function)), line, not former)
            )
    return sorted(changes, key=lambda each: each.is_new)


def rating(grade: Grade | None) -> Rating | None:
    return Rating(grade.letter, grade.score) if grade else None


def _by_identity(report: FileReport) -> dict[tuple[str, int], Function]:
    """Overloads are told apart by their order."""
    seen: Counter[str] = Counter()
    functions = {}
    for function in report.parsed.functions:
        seen[function.qualified_name] += 1
        functions[function.qualified_name, seen[function.qualified_name]] = function
    return functions
