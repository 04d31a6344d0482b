"""Lays out a new function as the one that it comes from is laid out."""

from __future__ import annotations

from collections.abc import Sequence

from refactorscore.refactor.extract_function.free_lambdas import declaration_around
from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.placement import (
    declaration_start,
    ends_line,
    with_leading_comments,
    with_trailing_comments,
)
from refactorscore.refactor.layout.style import file_style, indent_at, starts_line
from refactorscore.semantic.conditionals import directive_for
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.text.snapshot import Edit

_WIDTH = {Language.C: 80, Language.CPP: 80, Language.JAVA: 100}
_ALIGNS_ARGUMENTS = (Language.C, Language.CPP)
_WIDEST = 120


class FunctionLayout:
    def __init__(self, body: AnalysedBody) -> None:
        self._body = body
        parsed, function, style = body.parsed, body.function, file_style(body.parsed)
        self.newline = style.newline
        self.indent = indent_at(parsed, function.span.start)
        """The indentation of the function's head."""
        statements = function.body.named_children
        inner = indent_at(parsed, statements[0].start_byte) if statements else ""
        self.step = inner.removeprefix(self.indent) if inner.startswith(self.indent) else ""
        self.step = self.step or style.indent
        declaration = declaration_around(parsed, function)
        self._start = declaration.start_byte if declaration else function.span.start
        self._is_in_lambda = declaration is not None
        self.indent = indent_at(parsed, self._start)
        self.inner = self.indent + self.step
        name_end = function.name_span.end
        self._gap = " " if parsed.code.startswith(b" (", name_end) and "operator" not in function.name else ""
        longest = max(map(len, parsed.snapshot.data[slice(*function.span)].splitlines()))
        self._width = max(_WIDTH[parsed.language], min(longest, _WIDEST))

    def declare(self, type: Type, name: str) -> str:
        return type.declare(name, file_style(self._body.parsed).pointer_binds_to_type)

    def declare_variable(self, variable: Variable, type: Type) -> str:
        return ("final " if "final" in variable.specifiers else "") + self.declare(type, variable.name)

    def declare_out(self, type: Type, name: str) -> str:
        return self.declare(
            type.reference() if self._body.language.traits.has_references else type.pointer(), name
        )

    def fits(self, text: str, indent: str) -> bool:
        return "\n" not in text and len((indent + text).expandtabs(4)) <= self._width

    def _lists_downwards(self) -> bool:
        """Whether the old function has each parameter on a line of its own, though two would fit on one."""
        parameters, snapshot = self._body.function.parameters, self._body.parsed.snapshot
        lines = [snapshot.line_of(each.span.start) for each in parameters]
        if len(set(lines)) < max(len(lines), 3):
            return False
        return any(
            other.span.end - other.span.start + len(snapshot.text(snapshot.line_span(line)))
            < _WIDTH[Language.C] - 3
            for line, other in zip(lines, parameters[1:], strict=False)
        )

    def listed(self, start: str, items: Sequence[str], end: str, indent: str, is_head: bool = False) -> str:
        """`start(a, b)end` on a line with this indentation, wrapped if it is too long."""
        column = len(indent.expandtabs(4)) + len(start) + 1
        is_aligned = "\t" not in indent and column + max(map(len, items), default=0) + 3 < self._width
        if is_aligned and self._body.language in _ALIGNS_ARGUMENTS:
            continuation = " " * column
        else:
            continuation = indent + self.step * 2
        text = start + "("
        width = 0 if is_head and self._lists_downwards() else self._width
        for position, item in enumerate(items):
            piece = item + ("," if position + 1 < len(items) else "")
            if position and column + len(piece) + 1 + (len(end) + 3) * (piece == item) > width:
                text += self.newline + continuation
                column = len(continuation.expandtabs(4))
            elif position:
                piece = " " + piece
            text += piece
            column += len(piece)
        return f"{text}){end}"

    def head(
        self, prefix: str, result: Type, name: str, parameters: Sequence[str], end: str, indent: str
    ) -> str:
        """`prefix` holds specifiers, each with a space behind it."""
        if not parameters and self._body.language is Language.C:
            parameters = ["void"]
        start, _, rest = (prefix + self.declare(result, name + "()")).partition(name + "()")
        name_start = self._body.function.name_span.start
        if starts_line(self._body.parsed, name_start) and not (
            self._body.function.owner or self._is_in_lambda
        ):
            listed = self.listed(name + self._gap, parameters, rest + end, indent, is_head=True)
            return start.rstrip() + self.newline + indent + listed
        return self.listed(start + name + self._gap, parameters, rest + end, indent, is_head=True)

    def definition(self, head: str, lines: str) -> str:
        """Starts at the head, without its indentation. `lines` ends with a line end."""
        body = self._body.function.body
        is_one_line = b"\n" not in self._body.parsed.code[body.start_byte : body.end_byte]
        own_line = starts_line(self._body.parsed, body.start_byte)
        if is_one_line or self._is_in_lambda:
            own_line = file_style(self._body.parsed).function_brace_on_own_line
        return (
            head
            + (self.newline + self.indent if own_line else " ")
            + "{"
            + self.newline
            + lines
            + self.indent
            + "}"
        )

    def block(self, head: str, statements: Sequence[str], indent: str) -> str:
        own_line = file_style(self._body.parsed).block_brace_on_own_line
        opening = (self.newline + indent if own_line else " ") if head else ""
        inside = "".join(self.newline + (indent + self.step + each if each else "") for each in statements)
        return head + opening + "{" + inside + self.newline + indent + "}"

    def before_function(self, text: str) -> Edit:
        start = with_leading_comments(self._body.parsed, self._start)
        return insertion(start, self.guarded(text, start) + self._separator() + self.indent)

    def after_function(self, text: str) -> Edit:
        end = end_with_comment(self._body.parsed, self._body.function.span.end)
        closing = (
            self.newline if self._body.hazards.compiled and not ends_line(self._body.parsed, end) else ""
        )
        return insertion(end, self._separator() + self.guarded(self.indent + text) + closing)

    def guarded(self, text: str, offset: int | None = None) -> str:
        """Repeats the `#if` around the moved code. The text will stand at `offset`, or start a line."""
        if not self._body.hazards.compiled:
            return text
        lines = [directive_for(self._body.hazards.compiled), text, "#endif"]
        if offset is not None:
            lines[1] = self.indent + text
            lines[:0] = [] if starts_line(self._body.parsed, offset) else [""]
        return self.newline.join(lines)

    def _separator(self) -> str:
        parsed = self._body.parsed
        start = with_leading_comments(parsed, self._start)
        before = parsed.lexed.source[max(start - 200, 0) : start]
        line_ends = before[len(before.rstrip()) :].count(b"\n")
        return self.newline * (3 if line_ends == 3 else 2)


def start_with_comments(parsed: ParsedFile, statement: int) -> int:
    """Where the comments directly above a statement start. A macro before it is never included."""
    return (
        with_leading_comments(parsed, statement)
        if declaration_start(parsed, statement) == statement
        else statement
    )


def end_with_comment(parsed: ParsedFile, offset: int) -> int:
    """The offset after a spare semicolon and any comments, if they end the line."""
    end = with_trailing_comments(parsed, offset + parsed.code.startswith(b";", offset))
    return end if ends_line(parsed, end) else offset
