"""The short way for the commonest edit: inside one function's braces, and leaving them balanced.

The rest of the file only moves. Wherever that is in doubt there is no result, and the long way is taken.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from refactorscore.syntax.directives import Directive, directive_repairs, find_directives, has_alternatives
from refactorscore.syntax.incremental.relexing import spliced
from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.limits import DEEPEST_NESTING, Budget, count_brackets
from refactorscore.syntax.outline.finder import Outline, Text, find_outline
from refactorscore.syntax.parsed import ParsedFile, Reusable
from refactorscore.syntax.recovery.braces import pair_braces
from refactorscore.syntax.recovery.mending import Mended, Pieces, mend_piece
from refactorscore.syntax.repairs import (
    FROM_DIRECTIVES,
    Repair,
    Views,
    for_parser,
    recorded,
    repaired,
    unparsed_spans,
)
from refactorscore.syntax.trees import BoundedParser, changed_span, edited_copy
from refactorscore.syntax.units import Class, ClassShape, Code, Function, Shape, no_facts, shifted
from refactorscore.text.snapshot import Snapshot, Span

_START = attrgetter("start")


class _Change(NamedTuple):
    """All spans are of the earlier text."""

    span: Span
    growth: int
    function: Function
    piece: Span
    piece_number: int

    def grown(self, around: Span) -> Span:
        return Span(around.start, around.end + self.growth)


def reparse_function(
    parser: BoundedParser, snapshot: Snapshot, lexed: Lexed, before: ParsedFile
) -> ParsedFile | None:
    change = _change(lexed, before)
    if change is None or (directives := _moved_directives(lexed, before, change, parser.budget)) is None:
        return None
    piece, body, mended = change.piece, change.function.body_span, before.reusable.mended
    first, last = (bisect_left(before.repairs, ((offset,),)) for offset in piece)
    old_blanks = [each for each in before.repairs[first:last] if each.kind in FROM_DIRECTIVES]
    if any(each.span.end > piece.end for each in before.repairs[first:last]):
        return None
    blanks = _moved(old_blanks, change)
    old, new = _views(before.lexed, piece, old_blanks), _views(lexed, change.grown(piece), blanks)
    braces = shifted(body, -piece.start)
    old_body, new_body = old.part(braces).skeleton, new.part(change.grown(braces)).skeleton
    deepest = before.reusable.deepest + _brackets_changed(old_body, new_body)
    if deepest > DEEPEST_NESTING or not (_is_block(old_body) and _is_block(new_body)):
        return None
    if before.unparsed and before.unparsed[0].start < piece.start and _open(old_body) != _open(new_body):
        return None  # A parenthesis left open further up could end in this body.

    mends = mend_piece(parser, new, mended.pieces.contexts[change.piece_number], mended.known)
    code = spliced(mended.code, *piece, repaired(new.code, mends))
    old_code = mended.code
    if (
        code[piece.start : body.start + 1] != old_code[piece.start : body.start + 1]
        or code[body.end + change.growth - 1 : piece.end + change.growth]
        != old_code[body.end - 1 : piece.end]
    ):
        return None
    tree = parser.parse(code, edited_copy(mended.tree, old_code, code, change.grown(piece)))
    if tree.root_node.has_error:
        return None
    repairs = (
        *before.repairs[:first],
        *recorded((*blanks, *(each.shifted(piece.start) for each in mends)), lexed.skeleton),
        *[each.shifted(change.growth) for each in before.repairs[last:]],
    )
    active = spliced(lexed.skeleton, *change.grown(piece), new.skeleton) if blanks else lexed.skeleton
    text = Text(Code(parser.grammar, code, tree.root_node), lexed.source, active, unparsed_spans(repairs))
    if (outline := _outline(text, before, change)) is None:
        return None
    reusable = Reusable(Mended(code, tree, _moved_pieces(mended.pieces, change), mended.known), True, deepest)
    functions, classes = outline.units(text.code)
    return ParsedFile(
        snapshot, before.language, lexed, functions, classes, directives, repairs, (*text.unparsed,), reusable
    )


def _change(lexed: Lexed, before: ParsedFile) -> _Change | None:
    if not before.reusable.is_balanced or before.tree.root_node.has_error:
        return None
    old, growth = before.lexed, len(lexed.source) - len(before.lexed.source)
    pairs = (old.source, lexed.source), (old.uncommented, lexed.uncommented), (old.skeleton, lexed.skeleton)
    start, end = changed_span(*pairs[0])
    function = before.outermost_function_at(start)
    if function is None:
        return None
    body, span = function.body_span, Span(start, end - growth)
    pieces = before.reusable.mended.pieces
    number = bisect_right(pieces.starts, start) - 1
    if number < 0 or not (body.start < span.start and span.end < body.end <= pieces.ends[number]):
        return None
    # An edit that opens a comment changes the other views far beyond itself.
    for earlier, later in pairs[1:]:
        view = memoryview(earlier)
        if not (later.startswith(view[: body.start + 1]) and later.endswith(view[body.end - 1 :])):
            return None
    piece = Span(pieces.starts[number], pieces.ends[number])
    return _Change(span, growth, function, piece, number) if piece.contains(function.span) else None


def _moved_directives(
    lexed: Lexed, before: ParsedFile, change: _Change, budget: Budget
) -> tuple[Directive, ...] | None:
    """None unless they, and the branches that they hide, are the same as before."""
    if not before.language.traits.has_preprocessor:
        return ()
    old, body = before.directives, change.function.body_span
    first, moved, last = (
        bisect_left(old, offset, key=lambda each: each.span.start)
        for offset in (body.start, change.span.end, body.end)
    )
    around = Span(change.span.start - 1, change.span.end + 1)
    if any(each.kind in FROM_DIRECTIVES for each in before.repairs_in(around)):
        return None
    directives = (*old[:moved], *[each.shifted(change.growth) for each in old[moved:]])
    if find_directives(lexed, change.grown(body)) != directives[first:last]:
        return None
    if has_alternatives(old, body):
        expected = _moved([each for each in before.repairs if each.kind in FROM_DIRECTIVES], change)
        if recorded(directive_repairs(lexed.skeleton, directives, budget), lexed.skeleton) != expected:
            return None
    return directives


def _moved(repairs: Sequence[Repair], change: _Change) -> list[Repair]:
    return [each.shifted(change.growth) if each.span.start >= change.span.end else each for each in repairs]


def _moved_pieces(pieces: Pieces, change: _Change) -> Pieces:
    number, growth = change.piece_number, change.growth
    return Pieces(
        pieces.starts[: number + 1] + [each + growth for each in pieces.starts[number + 1 :]],
        pieces.ends[:number] + [each + growth for each in pieces.ends[number:]],
        pieces.contexts,
    )


def _views(lexed: Lexed, piece: Span, blanks: Sequence[Repair]) -> Views:
    text = for_parser(*Views(lexed.uncommented, lexed.skeleton).part(piece))
    return text.repaired([each.shifted(-piece.start) for each in blanks])


def _is_block(skeleton: bytes) -> bool:
    return (pair_braces(skeleton) or {}).get(0) == len(skeleton)


def _open(skeleton: bytes) -> int:
    return skeleton.count(b"(") - skeleton.count(b")")


def _brackets_changed(old: bytes, new: bytes) -> int:
    start, end = changed_span(old, new)
    return count_brackets(old[start : end + len(old) - len(new)] + new[start:end])


def _outline(text: Text, before: ParsedFile, change: _Change) -> Outline | None:
    function, growth = change.function, change.growth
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


def _grown(owner: Class, text: Text, change: _Change) -> ClassShape:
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
