"""A place in a file as people and programs write it: `40`, `40:9`, `40-52` or `40:9-40:31`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from refactorscore.errors import UsageError
from refactorscore.text.snapshot import Snapshot, Span

_NUMBER = "[1-9][0-9]{0,8}"
PLACE = rf"{_NUMBER}(?:-{_NUMBER}|:{_NUMBER}-{_NUMBER}:{_NUMBER}|:[0-9]{{1,9}})?"
FORMS = "LINE, FIRST-LAST or LINE:COLUMN-LINE:COLUMN"


@dataclass(frozen=True)
class Place:
    """Lines and columns count from 1, columns count characters, and the end column is exclusive."""

    line: int
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None

    @classmethod
    def parse(cls, text: str) -> Place:
        if not re.fullmatch(PLACE, text):
            raise UsageError(f"{text!r} is not {FORMS}, counted from 1")
        start, _, end = text.partition("-")
        line, _, column = start.partition(":")
        end_line, _, end_column = end.partition(":")
        place = cls(int(line), *(int(each or 0) or None for each in (column, end_line, end_column)))
        if place.end_line and (place.end_line, place.end_column or 0) < (place.line, place.column or 0):
            raise UsageError(f"the range {text} ends before it starts")
        return place

    @classmethod
    def of(cls, snapshot: Snapshot, span: Span) -> Place:
        """As whole lines if they hold nothing else."""
        lines = cls(snapshot.line_of(span.start) + 1, None, snapshot.last_line_of(span) + 1)
        if lines.span_in(snapshot).trimmed(snapshot.data) == span.trimmed(snapshot.data):
            return lines
        return cls(*(each + 1 for offset in span for each in snapshot.position(offset)))

    @property
    def is_range(self) -> bool:
        return self.end_line is not None

    def span_in(self, snapshot: Snapshot) -> Span:
        """A place that is no range gives its whole line."""
        last = self.end_line or self.line
        # An editor's selection of the last line ends at the start of the line after it.
        if not 1 <= max(self.line, last - (self.end_column == 1)) <= snapshot.line_count:
            raise UsageError(f"has no line {last}: it ends at line {snapshot.line_count}")
        if self.column and self.end_column:
            start = snapshot.offset(self.line - 1, self.column - 1)
            return Span(start, snapshot.offset(last - 1, self.end_column - 1))
        return Span(snapshot.line_span(self.line - 1).start, snapshot.line_span(last - 1).end)

    def __str__(self) -> str:
        ends = ((self.line, self.column), (self.end_line, self.end_column))
        return "-".join(f"{line}:{column}" if column else str(line) for line, column in ends if line)
