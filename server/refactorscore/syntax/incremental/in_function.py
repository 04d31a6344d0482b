"""The short way for the commonest edit: inside one function's braces, and leaving them balanced."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import partial
from operator import attrgetter

from refactorscore.syntax.incremental.stretches import (
    Change,
    Stretch,
    is_cut_cleanly,
    moved_directives,
    open_parentheses,
)
from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.limits import DEEPEST_NESTING
from refactorscore.syntax.outline.finder import Outline, Text, find_outline
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.recovery.braces import pair_braces
from refactorscore.syntax.recovery.mending import mend_piece
from refactorscore.syntax.repairs import repaired
from refactorscore.syntax.trees import BoundedParser, changed_span
from refactorscore.syntax.units import Class, ClassShape, Function, Shape, no_facts, shifted
from refactorscore.text.snapshot import Snapshot, Span

_START = attrgetter("start")


def reparse_function(
    parser: BoundedParser, snapshot: Snapshot, lexed: Lexed, before: ParsedFile
) -> ParsedFile | None:
    start, end = changed_span(before.lexed.source, lexed.source)
    growth, mended = len(lexed.source) - len(before.lexed.source), before.reusable.mended
    change, function = Change(Span(start, end - growth), growth), before.outermost_function_at(start)
    number = bisect_right(mended.pieces.starts, start) - 1
    if function is None or number < 0 or not _is_inside(function.body_span, change, before.lexed, lexed):
        return None
    piece, body = Span(mended.pieces.starts[number], mended.pieces.ends[number]), function.body_span
    if not piece.contains(function.span) or not is_cut_cleanly(before, piece):
        return None
    if (directives := moved_directives(lexed, before, change, body, parser.budget)) is None:
        return None
    stretch, braces = Stretch(before, lexed, change, piece), shifted(body, -piece.start)
    old_body, new_body = stretch.old.part(braces).skeleton, stretch.new.part(change.grown(braces)).skeleton
    if stretch.deepest > DEEPEST_NESTING or not (_is_block(old_body) and _is_block(new_body)):
        return None
    is_broken_further_up = before.unparsed and before.unparsed[0].start < piece.start
    if is_broken_further_up and open_parentheses(old_body) != open_parentheses(new_body):
        return None  # A parenthesis left open there could end in this body.

    mends = mend_piece(parser, stretch.new, mended.pieces.contexts[number], mended.known)
    code = repaired(stretch.new.code, mends)
    head, tail = mended.code[piece.start : body.start + 1], mended.code[body.end - 1 : piece.end]
    if not (code.startswith(head) and code.endswith(tail)):
        return None
    pieces = stretch.pieces(range(number, number + 1), [Span(0, len(code))])
    outline = partial(_outline, before, function, change)
    return stretch.parse(parser, snapshot, directives, mends, pieces, outline)


def _is_inside(body: Span, change: Change, old: Lexed, new: Lexed) -> bool:
    if not (body.start < change.span.start and change.span.end < body.end):
        return False
    # An edit that opens a comment changes the other views far beyond itself.
    views = (memoryview(old.uncommented), new.uncommented), (memoryview(old.skeleton), new.skeleton)
    return all(
        later.startswith(earlier[: body.start + 1]) and later.endswith(earlier[body.end - 1 :])
        for earlier, later in views
    )


def _is_block(skeleton: bytes) -> bool:
    return (pair_braces(skeleton) or {}).get(0) == len(skeleton)


def _outline(before: ParsedFile, function: Function, change: Change, text: Text) -> Outline | None:
    growth = change.growth
    start, end = function.start, function.start + function.shape.node_end
    node = text.code.node_at(start, end + growth - start, function.shape.node_type)
    if node.byte_range != (start, end + growth) or node.type != function.shape.node_type:
        return None
    (first, last), (first_class, last_class) = (
        (bisect_left(units, start, key=_START), bisect_left(units, end, key=_START))
        for units in (before.functions, before.classes)
    )
    known: list[Shape] = [each.shape for each in before.functions[first:last]]
    known += (each.shape for each in before.classes[first_class:last_class])
    found = find_outline(text, node, function.shape.scope, known)
    if not found.functions or found.functions[0][1] != start:
        return None
    return Outline(
        [(each.shape, each.start) for each in before.functions[:first]]
        + found.functions
        + [(each.shape, each.start + growth) for each in before.functions[last:]],
        [
            (
                _grown(each, text, change) if each.start + each.shape.node_end > start else each.shape,
                each.start,
            )
            for each in before.classes[:first_class]
        ]
        + found.classes
        + [(each.shape, each.start + growth) for each in before.classes[last_class:]],
    )


def _grown(owner: Class, text: Text, change: Change) -> ClassShape:
    """Of a class around the change. No later parse finds it by its key."""
    shape = owner.shape

    def moved(span: Span) -> Span:
        return Span(*(each + change.growth * (owner.start + each > change.span.start) for each in span))

    return replace(
        shape,
        key=None,
        node_end=shape.node_end + change.growth,
        span=moved(shape.span),
        body=moved(shape.body),
        name_span=moved(shape.name_span),
        has_error=text.has_error(change.grown(owner.span)),
        facts=no_facts(),
    )
