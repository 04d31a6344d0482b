"""Preprocessor lines, and which conditional branches the parser gets to see."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.limits import Budget
from refactorscore.syntax.repairs import Repair, RepairKind, repaired
from refactorscore.syntax.units import shifted
from refactorscore.text.snapshot import Span

_NAME = re.compile(rb"#[ \t]*+(\w*+)[ \t]*+")
_REST_OF_LINE = re.compile(rb"(?>(?:[^\\\n]++|\\[ \t\r]*+\n?)*)")
_NEVER = re.compile(rb"\(?\s*+(?:0|false)\s*+\)?\s*+(?:&&[^|]*+)?")
_CONTINUES_STATEMENT = re.compile(rb"\s*+(?:else\b|catch\b|\{)")
_ENDS_IN_MACRO = re.compile(rb"(?:\A|[;{}\n])\s*+[A-Z_][A-Z0-9_]++(?:\([^;{}]*\))?\Z")
_DEFINITION = re.compile(rb"\)\s*+\{")
_OPENING = frozenset(("if", "ifdef", "ifndef"))
_ALTERNATIVE = frozenset(("elif", "elifdef", "elifndef", "else"))
_CONDITIONALS = _OPENING | _ALTERNATIVE | {"endif"}
_LOOK_BACK = 200


class Directive(NamedTuple):
    name: str
    span: Span
    """With its continuation lines, without a trailing comment."""
    argument: Span

    def shifted(self, distance: int) -> Directive:
        return Directive(self.name, shifted(self.span, distance), shifted(self.argument, distance))


def find_directives(lexed: Lexed, within: Span | None = None) -> tuple[Directive, ...]:
    """`within` must not start inside a directive."""
    text = lexed.skeleton
    directives = []
    done, limit = within or (0, len(text))
    while name := _NAME.search(text, done, limit):
        start = name.start()
        done = _end_of_line(lexed, start)
        if not text[text.rfind(b"\n", 0, start) + 1 : start].strip():
            end = start + len(text[start:done].rstrip())
            directives.append(Directive(name[1].decode(), Span(start, end), Span(min(name.end(), end), end)))
    return tuple(directives)


def _end_of_line(lexed: Lexed, start: int) -> int:
    """A backslash or a block comment carries a directive over a line end."""
    while True:
        rest = _REST_OF_LINE.match(lexed.source, start)
        end = rest.end() if rest else start
        opening = lexed.source.rfind(b"/*", start, end)
        if opening < 0 or lexed.uncommented.startswith(b"/*", opening):
            return end
        closing = lexed.source.find(b"*/", opening + 2)
        if (
            closing < end
            or lexed.uncommented[opening:closing].strip()
            or b"//" in lexed.source[start:opening]
        ):
            return end
        start = closing + 2


def directive_repairs(skeleton: bytes, directives: Sequence[Directive], budget: Budget) -> list[Repair]:
    """Blanks every directive, and each branch that cannot simply follow the one before it."""
    repairs = [
        Repair(each.span, RepairKind.CONDITIONAL if each.name in _CONDITIONALS else RepairKind.DIRECTIVE)
        for each in directives
    ]
    text = bytearray(repaired(skeleton, repairs))
    for lines in _conditionals(directives):
        # Each level of nesting reads its branches once more.
        budget.check()
        for start, end in _inactive_branches(skeleton, text, lines):
            span = Span(start, end).trimmed(text)
            if span.start < span.end:
                repairs.append(Repair(span, RepairKind.INACTIVE))
                text[start:end] = b" " * (end - start)
    return repairs


def has_alternatives(directives: Sequence[Directive], span: Span) -> bool:
    """Whether a conditional with several branches overlaps `span`, whose code then helps to choose one."""
    return any(
        alternatives and Span(first.span.start, last.span.end).overlaps(span)
        for first, *alternatives, last in _conditionals(directives)
    )


def _conditionals(directives: Sequence[Directive]) -> Iterator[list[Directive]]:
    """The lines of each, from `#if` to `#endif`, inner before outer."""
    opened: list[list[Directive]] = []
    for directive in directives:
        if directive.name in _OPENING:
            opened.append([directive])
        elif directive.name in _CONDITIONALS and opened:
            opened[-1].append(directive)
            if directive.name == "endif":
                yield opened.pop()


def _inactive_branches(skeleton: bytes, text: bytearray, lines: Sequence[Directive]) -> list[Span]:
    disabled: list[Span] = []
    enabled: list[Span] = []
    for line, following in pairwise(lines):
        never = line.name in ("if", "elif") and _NEVER.fullmatch(skeleton, *line.argument)
        (disabled if never else enabled).append(Span(line.span.end, following.span.start))
    if len(enabled) > 1 and _splits_a_construct(text, enabled, lines[0].span.start, lines[-1].span.end):
        return disabled + enabled[1:]
    return disabled


def _splits_a_construct(text: bytearray, branches: Sequence[Span], start: int, end: int) -> bool:
    codes = [bytes(text[branch.start : branch.end].strip()) for branch in branches]
    if not all(_is_balanced(code, *pair) for code in codes for pair in (b"{}", b"()")):
        return True
    if any(_DEFINITION.search(code) and _ends_a_construct(code) for code in codes[1:]):
        return False  # Whatever else is odd, whole functions are worth keeping.
    if not all(map(_ends_a_construct, codes)):
        return True
    return not _ends_a_construct(_code_before(text, start)) and not _CONTINUES_STATEMENT.match(text, end)


def _is_balanced(code: bytes, opening: int, closing: int) -> bool:
    return code.count(opening) == code.count(closing) and code.find(opening) <= code.find(closing)


def _code_before(text: bytearray, offset: int) -> bytes:
    while offset and not text[max(0, offset - _LOOK_BACK) : offset].strip():
        offset = max(0, offset - _LOOK_BACK)
    return bytes(text[max(0, offset - 2 * _LOOK_BACK) : offset].rstrip())


def _ends_a_construct(code: bytes) -> bool:
    return not code or code[-1] in b";{}:" or bool(_ENDS_IN_MACRO.search(code[-_LOOK_BACK:]))
