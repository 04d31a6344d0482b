"""The settings that apply to one file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from refactorscore.smells.rule import Options


class Severity(StrEnum):
    """There is no error level: a finding never means that the code is wrong."""

    HINT = "hint"
    INFORMATION = "information"
    WARNING = "warning"


class Sensitivity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class GradeKind(StrEnum):
    STANDARD = "standard"
    PAPER = "paper"
    """The RefactorScore paper's density of flagged subtokens."""


@dataclass(frozen=True)
class ReviewLimits:
    """What fails `refactorscore review`. docs/review.md explains each."""

    enabled: bool = True
    tests: bool = False
    bad_grade: str = "D"
    max_complexity: int = 30
    max_nesting: int = 4
    max_growth: int = 40
    max_new_levels: int = 2


@dataclass(frozen=True)
class FileSettings:
    rules: Mapping[str, Options]
    """The enabled rules, with every option filled in."""
    severities: Mapping[str, Severity]
    """Only those that the project set."""
    sensitivity: Sensitivity
    excluded: bool
    vendored: bool
    generated: bool | None
    """None leaves it to the notice at the top of the file."""
    test: bool
    weight: float
    """How much this path matters in the list of hotspots."""
    grade: GradeKind = GradeKind.STANDARD
    encoding: str | None = None
    """None has it detected."""
    review: ReviewLimits = field(default_factory=ReviewLimits)

    def severity(
        self, rule: str, default: Severity = Severity.INFORMATION, *, is_minor: bool = False
    ) -> Severity:
        return self.severities.get(rule, Severity.HINT if is_minor else default)
