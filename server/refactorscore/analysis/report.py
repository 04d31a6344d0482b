"""The result of analysing one version of one file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from refactorscore.analysis.settings import FileSettings
from refactorscore.model.grades import Grade
from refactorscore.smells.finding import Finding, Related
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.repairs import overlapping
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
    scores: FileScores | None
    """None without a model; then nothing has a grade."""
    findings: tuple[Finding, ...]
    """In source order, without the suppressed ones."""
    mistakes: tuple[Related, ...]
    """Suppression comments that cannot work as written."""

    @property
    def is_partial(self) -> bool:
        return self.scores is not None and not self.scores.is_complete

    @property
    def grade(self) -> Grade | None:
        whole = Span(0, len(self.parsed.code))
        return self.scores.grade() if self.scores and not self.is_partial and self._parses(whole) else None

    def grade_of(self, unit: Function | Class) -> Grade | None:
        first, last = self.lines_of(unit.span)
        if not self.scores or (self.is_partial and self.scores.pending[first : last + 1].any()):
            return None
        return self.scores.grade(first, last) if self._parses(unit.span) else None

    @property
    def why_not_graded(self) -> str:
        """For a file or unit that has no grade."""
        if self.is_partial:
            return "the model is still reading the file"
        return "most of it does not parse" if self.scores else "no model is loaded"

    def _parses(self, span: Span) -> bool:
        """The model scores any text, but text that is mostly not code must not pass for an A."""
        inside = overlapping(self.parsed.unparsed, span)
        unparsed = [Span(max(each.start, span.start), min(each.end, span.end)) for each in inside]
        needed = 2 * sum(map(self._code_size, unparsed))
        # Nearly always, the span's start has enough.
        start = Span(span.start, min(span.start + 16 * needed + 4096, span.end))
        return not needed or needed <= self._code_size(start) or needed <= self._code_size(span)

    def _code_size(self, span: Span) -> int:
        return len(self.parsed.lexed.uncommented[span.start : span.end].translate(None, b" \t\r\n"))

    def lines_of(self, span: Span) -> tuple[int, int]:
        """The first and the last."""
        return self.parsed.snapshot.line_of(span.start), self.parsed.snapshot.last_line_of(span)
