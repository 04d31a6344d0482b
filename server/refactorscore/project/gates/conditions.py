"""The conditions that `check` can be asked to enforce."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from refactorscore.analysis.grading.grade import GRADES
from refactorscore.project.results import ProjectResult
from refactorscore.project.workspace.discovery import EXCLUDED


@dataclass(frozen=True)
class Gate:
    name: str
    passed: bool
    message: str


@dataclass(frozen=True)
class CheckResult:
    """What a check found, and what its gates made of that."""

    result: ProjectResult
    gates: Sequence[Gate] = ()
    has_model: bool = True
    unfiltered: ProjectResult | None = None
    """All findings, where a gate has left those that were there before out of `result`."""
    lists_all: bool = False
    """Whether tests and code graded A may stand in the lists of the worst."""

    @property
    def only_new(self) -> bool:
        return self.unfiltered is not None

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)


def grade_gate(result: ProjectResult, least: str, nothing_changed: bool = False) -> Gate:
    own = result.totals()
    if own.grade:
        passed = own.grade.rank <= GRADES.index(least)
        return Gate("fail-under", passed, f"grade {own.grade} is {'not ' * passed}worse than {least}")
    if own.has_nothing_to_grade and not any(each.reason != EXCLUDED for each in result.skipped):
        return Gate("fail-under", True, "there are no functions to grade")
    # A wrong path or a broken checkout must not pass, but a commit of third-party code alone must.
    lost = own.files or any(each.reason != EXCLUDED for each in result.skipped)
    if lost or not (result.files or result.skipped or nothing_changed):
        return Gate("fail-under", False, "no code could be graded")
    return Gate("fail-under", True, "there is no code of the project's own to grade")


def findings_gate(name: str, result: ProjectResult, compared_with: str) -> Gate:
    """`result` holds only the findings that are new or worse."""
    count = sum(len(file.analysis.findings) for file in result.files)
    findings = f"{count or 'no'} new or worsened finding{'s' * (count != 1)}"
    return Gate(name, count == 0, f"{findings} since {compared_with}")
