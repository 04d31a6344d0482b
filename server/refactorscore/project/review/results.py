"""A review as plain data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.settings import Severity
from refactorscore.project.results import FindingResult, Range

CLEAN = " --clean"
"""How the command that cleans up a whole function ends."""
Verdict = Literal["passed", "failed", "nothing-checked"]
Direction = Literal["better", "worse", "new", "extracted", "removed"]


@dataclass(frozen=True)
class Version:
    """A function or class on one side of the change."""

    name: str
    """With its class and namespace."""
    path: str
    """As results show it: from the current folder, unless the user named an absolute path."""
    file: str
    """The absolute path."""
    range: Range
    """Of its name."""
    grade: Grade


@dataclass(frozen=True)
class UnitChange:
    kind: Literal["function", "class"]
    direction: Direction
    before: Version | None
    """None if it is new. For extracted code, this is the function that it came from."""
    after: Version | None
    """None if it was removed."""
    detail: str = ""
    """What was measured, in plain text."""
    decay: str | None = None
    """Why it fails the review, if it does."""
    fix: str | None = None
    """A shell command."""
    is_test: bool = False

    @property
    def latest(self) -> Version:
        version = self.after or self.before
        assert version is not None
        return version


@dataclass(frozen=True)
class NewFinding:
    path: str
    file: str
    finding: FindingResult
    severity: Severity
    fails: bool
    fix: str


@dataclass(frozen=True)
class FileChange:
    path: str
    before: Grade | None
    after: Grade | None


@dataclass(frozen=True)
class NotAnalysed:
    path: str
    file: str
    reason: str
    range: Range | None = None
    """None for a whole file."""


@dataclass(frozen=True)
class Review:
    ref: str
    verdict: Verdict
    summary: str
    """One sentence that gives the verdict."""
    functions_checked: int
    """How many new or edited functions were graded."""
    files: tuple[FileChange, ...]
    """The changed files of the project's own code."""
    changes: tuple[UnitChange, ...]
    findings: tuple[NewFinding, ...]
    """In both, what fails comes first, and then the rest by importance."""
    not_analysed: tuple[NotAnalysed, ...]

    @property
    def passed(self) -> bool:
        return self.verdict != "failed"
