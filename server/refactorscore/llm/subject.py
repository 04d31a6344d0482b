"""The function or class that a question is about."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from refactorscore.llm.backend import LlmError
from refactorscore.refactor.layout.style import indent_at, reindent_text
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function
from refactorscore.text.snapshot import Span

LARGEST_SUBJECT = 24_000
"""Bytes: about the 6,000 tokens that the paper's adapters were trained on."""


@dataclass(frozen=True)
class Subject:
    parsed: ParsedFile
    unit: Function | Class

    @property
    def span(self) -> Span:
        return self.unit.span

    @property
    def first_line(self) -> int:
        """From 1."""
        return self.parsed.snapshot.line_of(self.span.start) + 1

    @cached_property
    def code(self) -> str:
        """The same however the file ends its lines."""
        text = self.parsed.lexed.source[self.span.start : self.span.end].decode().replace("\r\n", "\n")
        return reindent_text(text, self.parsed.language, indent_at(self.parsed, self.span.start), "")

    @property
    def units(self) -> list[Function | Class]:
        return [*self.classes, *self.functions]

    @cached_property
    def functions(self) -> list[Function]:
        return [each for each in self.parsed.functions if self.span.contains(each.span)]

    @cached_property
    def classes(self) -> list[Class]:
        return [each for each in self.parsed.classes if self.span.contains(each.span)]


def unit_at(parsed: ParsedFile, offset: int) -> Function | Class | None:
    """The indentation before a declaration counts as part of it."""
    line = parsed.snapshot.line_span(parsed.snapshot.line_of(offset))
    offset = max(offset, line.trimmed(parsed.snapshot.data).start)
    return parsed.outermost_function_at(offset) or parsed.class_at(offset)


def subject_at(parsed: ParsedFile, offset: int, prefer_class: bool = False) -> Subject:
    unit = unit_at(parsed, offset)
    if unit is None:
        raise LlmError("There is no function or class here to ask about.")
    around = parsed.class_at(unit.span.start) if prefer_class and isinstance(unit, Function) else None
    if around and around.span.end - around.span.start <= LARGEST_SUBJECT:
        unit = around
    if (size := unit.span.end - unit.span.start) > LARGEST_SUBJECT:
        raise LlmError(
            f"`{unit.name}` has {size:,} bytes, over the {LARGEST_SUBJECT:,} that an LLM is asked about."
        )
    return Subject(parsed, unit)
