"""Where a declaration really starts and ends, with the macros and comments that belong to it."""

from __future__ import annotations

from bisect import bisect_left

from refactorscore.refactor.layout.style import starts_line
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.text.snapshot import Span

_LOOK_BACK = 400


def _is_adjacent(parsed: ParsedFile, end: int, start: int) -> bool:
    gap = parsed.lexed.source[end:start]
    return not gap.strip() and gap.count(b"\n") <= 1


def declaration_start(parsed: ParsedFile, offset: int) -> int:
    """Where a declaration starts, counting the export and attribute macros that the tree leaves out."""
    for repair in reversed(parsed.repairs_in(Span(max(0, offset - _LOOK_BACK), offset))):
        if repair.kind is not RepairKind.MACRO or not _is_adjacent(parsed, repair.span.end, offset):
            break
        offset = min(offset, repair.span.start)
    return offset


def with_leading_comments(parsed: ParsedFile, offset: int) -> int:
    """Where a declaration starts, counting its macros and the comments directly above it."""
    offset = declaration_start(parsed, offset)
    comments = parsed.lexed.comments
    for position in range(bisect_left(comments, (offset,)) - 1, -1, -1):
        start, end = comments[position]
        if not _is_adjacent(parsed, end, offset) or not starts_line(parsed, start):
            break
        offset = start
    return offset


def with_trailing_comments(parsed: ParsedFile, offset: int) -> int:
    """The offset after the comments that follow on the same line."""
    comments = parsed.lexed.comments
    for position in range(bisect_left(comments, (offset,)), len(comments)):
        start, end = comments[position]
        if parsed.lexed.source[offset:start].strip(b" \t"):
            break
        offset = end - parsed.lexed.source.endswith(b"\r", start, end)
    return offset


def ends_line(parsed: ParsedFile, offset: int) -> bool:
    snapshot = parsed.snapshot
    return not snapshot.data[offset : snapshot.line_span(snapshot.line_of(offset)).end].strip()
