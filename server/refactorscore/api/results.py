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

    def __str__(self) -> str:
        return f"{self.reason}." + (
            f" The nearest range that works is {self.nearest}." if self.nearest else ""
        )


@dataclass(frozen=True)
class Listing:
    refactorings: list[Choice]
    """Best first."""
    refusals: list[Refused]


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
