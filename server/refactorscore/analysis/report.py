"""The result of analysing one version of one file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from refactorscore.analysis.grading.file_grades import NOTHING_TO_GRADE, FileGrades
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.settings import FileSettings
from refactorscore.model.ranges.ranked import Ranking, rank_without_model
from refactorscore.smells.finding import Finding, Related
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function
from refactorscore.text.snapshot import Span

if TYPE_CHECKING:
    from refactorscore.model.scores import FileScores

Origin = Literal["own", "vendored", "generated"]


@dataclass(frozen=True, eq=False)
class FileReport:
    parsed: ParsedFile
    settings: FileSettings
    origin: Origin
    """Only a project's own code has findings."""
    grades: FileGrades | None
    """None without a model."""
    findings: tuple[Finding, ...]
    """In source order, without the suppressed ones."""
    mistakes: tuple[Related, ...]
    """Suppression comments that cannot work as written."""
    ranking: Ranking = rank_without_model
    """Orders the ranges of a function for its fixes, as it did for its `refactor-prone` finding."""

    @property
    def scores(self) -> FileScores | None:
        """Like the paper's grade, they take a second pass of the model when first asked for."""
        return self.grades.scores if self.grades else None

    @property
    def is_partial(self) -> bool:
        return bool(self.grades and self.grades.pending)

    @property
    def grade(self) -> Grade | None:
        return self.grade_of(None)

    def grade_of(self, unit: Function | Class | None) -> Grade | None:
        return self.grades.of(unit) if self.grades else None

    def paper_grade_of(self, unit: Function | Class | None) -> Grade | None:
        return self.grades.density_of(unit) if self.grades else None

    def why_not_graded(self, unit: Function | Class | None = None) -> str:
        return self.grades.why_not(unit) if self.grades else "no model is loaded"

    def has_nothing_to_grade(self, unit: Function | Class | None = None) -> bool:
        """True of declarations and tables, unlike of code that could not be graded."""
        return not self.grade_of(unit) and self.why_not_graded(unit) == NOTHING_TO_GRADE

    def lines_of(self, span: Span) -> tuple[int, int]:
        """The first and the last."""
        return self.parsed.snapshot.line_of(span.start), self.parsed.snapshot.last_line_of(span)
