"""The short way for an edit of declarations: a new variable, a signature, a comment or a whole function.

Where a piece ends can depend on the text up to the next brace. So the stretch that is cut and parsed again
runs from the last piece with a brace before the edit to the first one behind it, or to their block's end.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import partial
from operator import attrgetter, itemgetter

from tree_sitter import Node

from refactorscore.syntax.incremental.stretches import (
    Change,
    Stretch,
    is_cut_cleanly,
    moved_directives,
    open_parentheses,
)
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.limits import DEEPEST_NESTING
from refactorscore.syntax.outline.finder import Outline, Text, find_outline
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.recovery.braces import pair_braces
from refactorscore.syntax.recovery.contexts import Content, Context, context_of
from refactorscore.syntax.recovery.mending import mend_piece
from refactorscore.syntax.recovery.pieces import Splitter
from refactorscore.syntax.trees import BoundedParser, changed_span
from refactorscore.syntax.units import Scope, Shape, shifted
from refactorscore.text.snapshot import Snapshot, Span

_CODE = re.compile(rb"\S")
_START = attrgetter("start")


def reparse_declarations(
    parser: BoundedParser, snapshot: Snapshot, lexed: Lexed, before: ParsedFile
) -> ParsedFile | None:
    change, mended = _change(before.lexed, lexed), before.reusable.mended
    if (found := _pieces_around(before, change.span)) is None:
        return None
    numbers, span = found
    context = mended.pieces.contexts[numbers.start]
    directives = moved_directives(lexed, before, change, span, parser.budget)
    if directives is None or not _stands_alone(before, span, context):
        return None
    stretch = Stretch(before, lexed, change, span)
    old, new = (_cut(each.skeleton, context, before.language) for each in (stretch.old, stretch.new))
    known = [shifted(Span(mended.pieces.starts[at], mended.pieces.ends[at]), -span.start) for at in numbers]
    if old != known or not new or stretch.deepest > DEEPEST_NESTING:
        return None
    ends_with_a_piece = (
        known[-1].end == span.end - span.start and known[-1].start > change.span.end - span.start
    )
    if ends_with_a_piece and new[-1] != shifted(known[-1], change.growth):
        return None  # The edit has joined that piece, which may then take in the next one too.
    mends = [
        repair.shifted(piece.start)
        for piece in new
        for repair in mend_piece(parser, stretch.new.part(piece), context, mended.known)
    ]
    pieces = stretch.pieces(numbers, new)
    return stretch.parse(parser, snapshot, directives, mends, pieces, partial(_outline, stretch, context))


def _change(old: Lexed, new: Lexed) -> Change:
    """An edit that opens a comment changes the other views far beyond itself."""
    pairs = (old.source, new.source), (old.uncommented, new.uncommented), (old.skeleton, new.skeleton)
    spans, growth = [changed_span(*pair) for pair in pairs], len(new.source) - len(old.source)
    return Change(Span(min(spans).start, max(each.end for each in spans) - growth), growth)


def _pieces_around(before: ParsedFile, changed: Span) -> tuple[range, Span] | None:
    (starts, ends, _), code = before.reusable.mended.pieces, before.code
    first = bisect_right(ends, changed.start) - 1
    while first >= 0 and code.find(b"{", starts[first], ends[first]) < 0:
        first -= 1
    for last in range(first, len(starts)) if first >= 0 else ():
        if starts[last] > changed.end and code.find(b"{", starts[last], ends[last]) >= 0:
            return range(first, last + 1), Span(starts[first], ends[last])
        following = _CODE.search(code, ends[last], starts[last + 1] if last + 1 < len(starts) else len(code))
        if following or last + 1 == len(starts):
            end = following.start() if following else len(code)
            closes_block = code[end : end + 1] in (b"}", b"") and changed.end <= end
            return (range(first, last + 1), Span(starts[first], end)) if closes_block else None
    return None


def _stands_alone(before: ParsedFile, span: Span, context: Context) -> bool:
    if context.content not in (Content.DECLARATIONS, Content.MEMBERS) or not is_cut_cleanly(before, span):
        return False
    if (function := before.outermost_function_at(span.start)) and function.span.start < span.start:
        return False
    # A parenthesis left open further up could end in this stretch.
    starts, ends, _ = before.reusable.mended.pieces
    broken = {bisect_right(starts, each.start) - 1 for each in before.unparsed if each.start < span.start}
    if any(open_parentheses(before.lexed.skeleton[starts[at] : ends[at]]) for at in broken):
        return False
    return _has_whole_nodes(before.tree.root_node, span, context, before.language)


def _has_whole_nodes(root: Node, span: Span, context: Context, language: Language) -> bool:
    """The grammar may, rarely, read two pieces as one declaration."""
    around = (root.descendant_for_byte_range(edge - 1, edge + 1) or root for edge in span if edge)
    return all(node == root or context_of(language, node.type) is context for node in around)


def _cut(skeleton: bytes, context: Context, language: Language) -> list[Span] | None:
    """None if the text opens or closes anything that reaches beyond it, or holds a namespace or a class."""
    block_ends = pair_braces(skeleton)
    if block_ends is None or b"namespace" in skeleton:
        return None
    pieces = list(Splitter(skeleton, block_ends, language).pieces(Span(0, len(skeleton)), context.content))
    if any(each.is_container or open_parentheses(skeleton[each.start : each.end]) for each in pieces):
        return None
    return [Span(each.start, each.end) for each in pieces]


def _outline(stretch: Stretch, context: Context, text: Text) -> Outline | None:
    before, span, growth = stretch.before, stretch.span, stretch.change.growth
    grown = stretch.change.grown(span)
    if not _has_whole_nodes(text.code.root, grown, context, before.language):
        return None
    (first, last), (first_class, last_class) = (
        [bisect_left(units, edge, key=_START) for edge in span]
        for units in (before.functions, before.classes)
    )
    known: list[Shape] = [each.shape for each in before.functions[first:last]]
    known += (each.shape for each in before.classes[first_class:last_class])
    # The classes around the stretch are found again on the way down to it.
    found = find_outline(text, text.code.root, Scope(), known, grown)
    earlier_classes = [
        (each.shape, each.start)
        for each in before.classes[:first_class]
        if each.start + each.shape.node_end <= span.start
    ]
    return Outline(
        [(each.shape, each.start) for each in before.functions[:first]]
        + found.functions
        + [(each.shape, each.start + growth) for each in before.functions[last:]],
        sorted(earlier_classes + found.classes, key=itemgetter(1))
        + [(each.shape, each.start + growth) for each in before.classes[last_class:]],
    )
