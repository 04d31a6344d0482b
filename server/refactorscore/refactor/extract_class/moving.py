"""Cuts members out of a class and lays them out in a new one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.placement import ends_line, with_leading_comments, with_trailing_comments
from refactorscore.refactor.layout.style import file_style, indent_at, line_start, reindent_text, starts_line
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, Routine
from refactorscore.text.snapshot import Edit, Span


def with_comments(parsed: ParsedFile, span: Span) -> Span:
    return Span(with_leading_comments(parsed, span.start), with_trailing_comments(parsed, span.end))


def removals(parsed: ParsedFile, spans: Iterable[Span]) -> list[Edit]:
    """Whole lines where a member has them to itself, leaving no doubled blank line."""
    data, snapshot = parsed.snapshot.data, parsed.snapshot
    merged: list[Span] = []
    for start, end in sorted(spans):
        if starts_line(parsed, start) and ends_line(parsed, end):
            start, end = line_start(parsed, start), snapshot.line_starts[snapshot.line_of(end) + 1]
        if merged and not data[merged[-1].end : start].strip():
            start = merged.pop().start
        merged.append(Span(start, end))
    return [Edit(_with_blank_line(parsed, span), "") for span in merged]


def _with_blank_line(parsed: ParsedFile, span: Span) -> Span:
    snapshot, (start, end) = parsed.snapshot, span
    if line_start(parsed, start) != start or line_start(parsed, end) != end:
        return span
    above, below = snapshot.line_of(start) - 1, snapshot.line_of(end)
    before, after = (snapshot.text(snapshot.line_span(line)).strip() for line in (above, below))
    if not after and (not before or before.endswith(("{", ":"))):
        return Span(start, snapshot.line_starts[below + 1])
    return Span(snapshot.line_starts[above], end) if not before and after.startswith("}") else span


class MemberLayout:
    """Lays out new members as the class lays out its own."""

    def __init__(self, parsed: ParsedFile, owner: Class) -> None:
        self._parsed = parsed
        self._style = file_style(parsed)
        self.newline = self._style.newline
        first = min(each.span.start for each in owner.members)
        self.indent = indent_at(parsed, first)
        self._step = self.indent.removeprefix(indent_at(parsed, owner.span.start)) or self._style.indent
        self._brace_on_own_line = starts_line(parsed, owner.body.start_byte)

    def put_before(self, member: Span, text: str, cut: list[Span], is_spaced: bool = False) -> Edit:
        """If the member is to be cut, `text` takes its place, and it is dropped from `cut`."""
        span = with_comments(self._parsed, member)
        if span in cut:
            cut.remove(span)
            return Edit(span, text)
        gap = self.newline * (1 + is_spaced) + self.indent if starts_line(self._parsed, span.start) else " "
        return insertion(span.start, text + gap)

    def nested_class(self, head: str, members: Sequence[tuple[str, bool]]) -> str:
        """Each member is its text, and whether it is a field. Single lines of one sort stay together."""
        inner, newline = self.indent + self._step, self.newline
        text = head + (newline + self.indent if self._brace_on_own_line else " ") + "{"
        for position, (member, is_field) in enumerate(members):
            previous, follows_field = members[position - 1]
            blank = newline * (position > 0 and (newline in member + previous or is_field != follows_field))
            text += blank + newline + inner + reindent_text(member, self._parsed.language, self.indent, inner)
        return text + newline + self.indent + "}"


def delegation(parsed: ParsedFile, method: Routine, body: Span, start: int, target: str) -> str:
    """A body that passes the call on, for the definition that begins at `start`."""
    style, indent = file_style(parsed), indent_at(parsed, start)
    arguments = ", ".join(each.name for each in method.parameters)
    call = f"{'' if method.return_type == 'void' else 'return '}{target}{method.name}({arguments});"
    if "\n" not in parsed.text(body) and "\r" not in parsed.text(body):
        return f"{{ {call} }}"
    return f"{{{style.newline}{indent}{style.indent}{call}{style.newline}{indent}}}"
