"""What the refactoring commands, the Python API and the MCP tools answer with.

These are plain data, and their field names are the JSON keys. Add fields, but never rename or remove one.
"""

from __future__ import annotations

from dataclasses import dataclass, field

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Rating:
    grade: str
    """A, B, C, D or F."""
    score: float
    """From 0 to 512. Lower is better."""

    def __str__(self) -> str:
        return f"{self.grade} ({int(self.score)})"


@dataclass(frozen=True)
class GradeChange:
    function: str | None
    """None for the whole file."""
    before: Rating | None
    """None for a new function, and for code that has no grade."""
    after: Rating | None
    line: int | None = None
    """Where the function's name stands afterwards."""
    is_new: bool = False


@dataclass(frozen=True)
class Choice:
    """A refactoring that is safe. Its kind and range ask for it again."""

    kind: str
    range: str
    title: str
    name: str | None
    """The default name. None if the kind takes none."""
    fixes: list[str] = field(default_factory=list)
    """The rules whose findings it works on."""
    note: str | None = None
    """What the user should know before applying it."""
    grades: list[GradeChange] = field(default_factory=list)


@dataclass(frozen=True)
class Refused:
    kind: str | None
    reason: str
    nearest: str | None = None
    """The nearest range where this kind works."""
    step: int | None = None
    """Its place in a batch, from 1."""

    def __str__(self) -> str:
        return f"{self.reason}." + (
            f" The nearest range that works is {self.nearest}." if self.nearest else ""
        )


@dataclass(frozen=True)
class Listing:
    refactorings: list[Choice]
    """Best first."""
    refusals: list[Refused]
    digest: str | None = None
    """Names this version of the file."""


@dataclass(frozen=True)
class AppliedStep:
    kind: str | None
    """None for code that an LLM wrote."""
    title: str
    name: str | None
    note: str | None = None


@dataclass(frozen=True)
class Change:
    """Edits that belong together."""

    steps: list[AppliedStep]
    grades: list[GradeChange]
    """Of the changed and the new functions in the file asked about, and then of that file."""
    files: list[str]
    diff: str
    """For `git apply` and `patch -p1`."""
    verified: bool
    """False for code that an LLM wrote, which may behave differently."""
    written: bool
    obstacles: list[str] = field(default_factory=list)
    """Why a clean-up stopped short."""
    title: str | None = None
    """Of a clean-up as a whole."""
    digest: str | None = None
    """Of the file as it is on disk now."""


@dataclass(frozen=True)
class Finding:
    path: str
    line: int
    rule: str
    message: str


@dataclass(frozen=True)
class GradedFunction:
    path: str
    name: str
    """With its class and namespace."""
    range: str
    rating: Rating | None
    findings: list[Finding]


@dataclass(frozen=True)
class Overview:
    rating: Rating | None
    functions: list[GradedFunction]
    """Worst first. Tests are left out, unless there is nothing else."""
    other_findings: list[Finding]
    """Those outside any function."""
    not_analysed: list[str]
    digest: str | None
    """None for a folder."""


@dataclass(frozen=True)
class Hotspot:
    path: str
    name: str
    range: str
    rating: Rating | None
    priority: int
    """Up to 100."""
    smells: list[str]
    commits: int
    """How many changed it."""


@dataclass(frozen=True)
class ChangedUnit:
    """A function or class that a change made better or worse, added or removed."""

    path: str
    line: int
    name: str
    direction: str
    """One of better, worse, new, extracted and removed."""
    before: Rating | None
    after: Rating | None
    detail: str
    """What was measured."""
    failure: str | None
    """Why it fails the review, if it does."""


@dataclass(frozen=True)
class NewFinding(Finding):
    fails: bool


@dataclass(frozen=True)
class ChangeReview:
    passed: bool
    summary: str
    changes: list[ChangedUnit]
    findings: list[NewFinding]
    """In both, what fails comes first."""
    not_analysed: list[str]
