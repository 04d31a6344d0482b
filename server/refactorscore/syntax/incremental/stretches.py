"""What both short ways share: one stretch of whole pieces is parsed again, and the rest only moves."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from refactorscore.syntax.directives import Directive, directive_repairs, find_directives, has_alternatives
from refactorscore.syntax.incremental.relexing import spliced
from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.limits import Budget, count_brackets
from refactorscore.syntax.outline.finder import Outline, Text
from refactorscore.syntax.parsed import ParsedFile, Reusable
from refactorscore.syntax.recovery.mending import Mended, Pieces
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
from refactorscore.syntax.units import Code, shifted
from refactorscore.text.snapshot import Snapshot, Span


class Change(NamedTuple):
    span: Span
    """Of the earlier text, as are all spans that do not say otherwise."""
    growth: int

    def grown(self, around: Span) -> Span:
        return Span(around.start, around.end + self.growth)

    def moved(self, repairs: Sequence[Repair]) -> list[Repair]:
        return [each.shifted(self.growth) if each.span.start >= self.span.end else each for each in repairs]


class Stretch:
    """A run of whole pieces around a change, in both versions."""

    def __init__(self, before: ParsedFile, lexed: Lexed, change: Change, span: Span) -> None:
        self.before, self.lexed, self.change, self.span = before, lexed, change, span
        self._first, self._last = (bisect_left(before.repairs, ((offset,),)) for offset in span)
        blanks = [each for each in before.repairs[self._first : self._last] if each.kind in FROM_DIRECTIVES]
        self._blanks = change.moved(blanks)
        self.old = _views(before.lexed, span, blanks)
        self.new = _views(lexed, change.grown(span), self._blanks)

    @property
    def deepest(self) -> int:
        """An upper bound on how deeply the new text's brackets nest."""
        old, new = self.old.skeleton, self.new.skeleton
        start, end = changed_span(old, new)
        changed = old[start : end + len(old) - len(new)] + new[start:end]
        return self.before.reusable.deepest + count_brackets(changed)

    def code(self, mends: Sequence[Repair]) -> bytes:
        """The whole new text for the parser. The offsets of `mends` count from the stretch's start."""
        return spliced(self.before.code, *self.span, repaired(self.new.code, mends))

    def parse(
        self,
        parser: BoundedParser,
        snapshot: Snapshot,
        directives: tuple[Directive, ...],
        mends: Sequence[Repair],
        pieces: Pieces,
        outline_of: Callable[[Text], Outline | None],
    ) -> ParsedFile | None:
        before, lexed, code = self.before, self.lexed, self.code(mends)
        grown = self.change.grown(self.span)
        tree = parser.parse(code, edited_copy(before.tree, before.code, code, grown))
        if tree.root_node.has_error:
            return None
        repairs = (
            *before.repairs[: self._first],
            *recorded((*self._blanks, *(each.shifted(grown.start) for each in mends)), lexed.skeleton),
            *[each.shifted(self.change.growth) for each in before.repairs[self._last :]],
        )
        active = spliced(lexed.skeleton, *grown, self.new.skeleton) if self._blanks else lexed.skeleton
        unparsed = unparsed_spans(repairs)
        text = Text(Code(parser.grammar, code, tree.root_node), lexed.source, active, unparsed)
        if (outline := outline_of(text)) is None:
            return None
        reusable = Reusable(Mended(code, tree, pieces, before.reusable.mended.known), True, self.deepest)
        functions, classes = outline.units(text.code)
        return ParsedFile(
            snapshot, before.language, lexed, functions, classes, directives, repairs, unparsed, reusable
        )

    def pieces(self, numbers: range, spans: Sequence[Span]) -> Pieces:
        """The file's pieces, with these of the new stretch in place of those with these numbers."""
        old, growth = self.before.reusable.mended.pieces, self.change.growth
        first, last, placed = numbers.start, numbers.stop, [shifted(each, self.span.start) for each in spans]
        return Pieces(
            old.starts[:first] + [each.start for each in placed] + [at + growth for at in old.starts[last:]],
            old.ends[:first] + [each.end for each in placed] + [at + growth for at in old.ends[last:]],
            old.contexts[:first] + [old.contexts[first]] * len(spans) + old.contexts[last:],
        )


def is_cut_cleanly(before: ParsedFile, span: Span) -> bool:
    """Whether every repair that starts in `span` ends there too."""
    first, last = (bisect_left(before.repairs, ((offset,),)) for offset in span)
    return all(each.span.end <= span.end for each in before.repairs[first:last])


def moved_directives(
    lexed: Lexed, before: ParsedFile, change: Change, within: Span, budget: Budget
) -> tuple[Directive, ...] | None:
    """None unless they, and the branches that they hide, are the same as before."""
    if not before.language.traits.has_preprocessor:
        return ()
    old = before.directives
    first, moved, last = (
        bisect_left(old, offset, key=lambda each: each.span.start)
        for offset in (within.start, change.span.end, within.end)
    )
    around = Span(change.span.start - 1, change.span.end + 1)
    if any(each.kind in FROM_DIRECTIVES for each in before.repairs_in(around)):
        return None
    directives = (*old[:moved], *[each.shifted(change.growth) for each in old[moved:]])
    if find_directives(lexed, change.grown(within)) != directives[first:last]:
        return None
    if has_alternatives(old, within):
        expected = change.moved([each for each in before.repairs if each.kind in FROM_DIRECTIVES])
        if recorded(directive_repairs(lexed.skeleton, directives, budget), lexed.skeleton) != expected:
            return None
    return directives


def open_parentheses(skeleton: bytes) -> int:
    return skeleton.count(b"(") - skeleton.count(b")")


def _views(lexed: Lexed, span: Span, blanks: Sequence[Repair]) -> Views:
    text = for_parser(*Views(lexed.uncommented, lexed.skeleton).part(span))
    return text.repaired([each.shifted(-span.start) for each in blanks])
