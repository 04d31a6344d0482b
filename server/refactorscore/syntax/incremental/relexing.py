"""Lexes only the lines around an edit."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right

from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import Lexed, lex
from refactorscore.syntax.trees import changed_span

_SAFE_CUT = re.compile(rb";\r?\n")
"""In a skeleton. No comment holds it, and no literal is pending behind it unless it may span lines."""
_TEXT_BLOCK = b'"""'
_RAW_STRING = re.compile(rb'R"([^\s()\\"]{0,16}+)\(')


def relex(previous: Lexed, data: bytes, language: Language) -> Lexed:
    """Equal to `lex(data, language)`."""
    old = previous.source
    changed = changed_span(old, data)
    growth = len(data) - len(old)
    start = previous.skeleton.rfind(b";\n", 0, changed.start) + 1
    start = max(start, previous.skeleton.rfind(b";\r\n", start, changed.start) + 1)
    after = _SAFE_CUT.search(previous.skeleton, changed.end - growth)
    old_end = after.start() + 1 if after else len(old)
    middle = lex(data[start : old_end + growth], language)
    if (
        (after and not middle.skeleton.endswith(b";"))
        or _HAS_OPEN_LITERAL[language](previous, start)
        or _HAS_OPEN_LITERAL[language](middle, len(middle.source))
    ):
        return lex(data, language)
    edges = previous.comment_edges
    first, last = bisect_right(edges, start), bisect_right(edges, old_end)
    # A comment may start right at a cut, and none ends there.
    first, last = first - first % 2, last - last % 2
    return Lexed(
        spliced(old, start, old_end, middle.source),
        spliced(previous.uncommented, start, old_end, middle.uncommented),
        spliced(previous.skeleton, start, old_end, middle.skeleton),
        edges[:first]
        + array("I", [each + start for each in middle.comment_edges])
        + array("I", [each + growth for each in edges[last:]]),
    )


def spliced(text: bytes, start: int, end: int, middle: bytes) -> bytes:
    view = memoryview(text)
    return b"".join((view[:start], middle, view[end:]))


def _has_open_text_block(lexed: Lexed, end: int) -> bool:
    return lexed.skeleton.find(_TEXT_BLOCK, 0, end) >= 0


def _has_open_raw_string(lexed: Lexed, end: int) -> bool:
    first = lexed.source.find(b'R"', 0, end)
    openings = _RAW_STRING.finditer(lexed.source, first, end) if first >= 0 else ()
    return any(lexed.source.find(b')%s"' % each[1], each.end(), end) < 0 for each in openings)


_HAS_OPEN_LITERAL = {
    Language.C: _has_open_raw_string,
    Language.CPP: _has_open_raw_string,
    Language.JAVA: _has_open_text_block,
}
"""Whether a literal that may span lines is still open at an offset. It could close anywhere."""
