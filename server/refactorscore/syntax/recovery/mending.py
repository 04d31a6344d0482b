"""Turns any text with balanced braces into one that parses without error.

A piece's repairs depend on its own text and context alone. So they can be kept across edits, and since
tree-sitter's incremental parse differs from a cold one only where it recovers from errors, the tree can too.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from tree_sitter import Node, Tree

from refactorscore.syntax.recovery.braces import pair_braces
from refactorscore.syntax.recovery.contexts import FILE, Content, Context, context_of
from refactorscore.syntax.recovery.macros import declaration_repairs, has_misread_statement
from refactorscore.syntax.recovery.pieces import Piece, Splitter
from refactorscore.syntax.recovery.shells import KnownShells, ShellMender
from refactorscore.syntax.repairs import Repair, RepairKind, Views, repaired
from refactorscore.syntax.trees import BoundedParser, changed_span, edited_copy
from refactorscore.text.snapshot import Span

_DEEPEST_ERROR = 50
"""Each level parses what lies under it once more, so a deeper block with an error is given up whole."""

_PieceKey = tuple[int, Context]
"""The hash of a piece's views, which spares keeping them, and its context."""


class Pieces(NamedTuple):
    """The places of the pieces that are not namespaces or classes, in source order."""

    starts: list[int]
    ends: list[int]
    contexts: list[Context]


class KnownRepairs(NamedTuple):
    pieces: Mapping[_PieceKey, Sequence[Repair]]
    """The repairs of each piece, with offsets that count from its start."""
    shells: KnownShells


class Mended(NamedTuple):
    code: bytes
    tree: Tree
    pieces: Pieces
    known: KnownRepairs


class _NewPiece(NamedTuple):
    start: int
    text: Views
    context: Context
    obvious_repairs: list[Repair]
    """Those for common macros, which are made before any parse is tried."""


def mend(
    parser: BoundedParser, text: Views, block_ends: Mapping[int, int], previous: Mended | None
) -> tuple[Mended, list[Repair]]:
    mender = _Mender(parser, text, previous.known if previous else KnownRepairs({}, {}))
    mender.plan(block_ends)
    new_bytes = sum(len(each.text.code) for each in mender.new_pieces)
    if previous is None or previous.tree.root_node.has_error or 2 * new_bytes > len(text.code):
        mended, repairs = mender.finish_cold()
    else:
        mended, repairs = mender.finish_from(previous)
    if mended.tree.root_node.has_error:
        # Only the way with no shortcuts is sure to recover from an error in the same way each time.
        return mender.finish_from(None)
    return mended, repairs


def mend_piece(parser: BoundedParser, text: Views, context: Context, known: KnownRepairs) -> list[Repair]:
    """The repairs that `mend` would make to this piece."""
    if (repairs := known.pieces.get((hash(text), context))) is not None:
        return list(repairs)
    mender = _Mender(parser, text, known)
    return mender.mend_piece(
        _NewPiece(0, text, context, mender.obvious_repairs(text.skeleton, context)), False
    )


class _Mender:
    def __init__(self, parser: BoundedParser, text: Views, known: KnownRepairs) -> None:
        self.parser = parser
        self.text = text
        self.language = parser.grammar.language
        self.shells = ShellMender(parser, known.shells)
        self.known = known.pieces
        self.kept_pieces: dict[_PieceKey, Sequence[Repair]] = {}
        self.kept_repairs: list[Repair] = []
        self.new_pieces: list[_NewPiece] = []
        self.spans: list[tuple[int, int, Context]] = []

    def plan(self, block_ends: Mapping[int, int]) -> None:
        """Mends containers and the pieces seen before, and lists the others."""
        code, skeleton = self.text
        splitter = Splitter(skeleton, block_ends, self.language)
        pending = [(Span(0, len(code)), FILE)]
        while pending:
            inside, context = pending.pop()
            for start, end, is_container in self._split(splitter, inside, context):
                if is_container:
                    repairs, blocks = self._mend_shell(splitter, self.text, Span(start, end), context)
                    self.kept_repairs += repairs
                    pending += blocks
                    continue
                self.spans.append((start, end, context))
                views = code[start:end], skeleton[start:end]
                if (known := self.known.get(key := (hash(views), context))) is None:
                    obvious_repairs = self.obvious_repairs(views[1], context)
                    self.new_pieces.append(_NewPiece(start, Views(*views), context, obvious_repairs))
                else:
                    self.kept_pieces[key] = known
                    if known:
                        self.kept_repairs += (each.shifted(start) for each in known)
        self.spans.sort(key=itemgetter(0))

    def finish_cold(self) -> tuple[Mended, list[Repair]]:
        """One parse of the whole text shows that most pieces are sound, which saves parsing each alone."""
        first = self._finish([piece.obvious_repairs for piece in self.new_pieces], None)
        root, code = first[0].tree.root_node, first[0].code
        found = [self.mend_piece(piece, self._parsed_cleanly(root, code, piece)) for piece in self.new_pieces]
        if all(
            repairs == piece.obvious_repairs for repairs, piece in zip(found, self.new_pieces, strict=True)
        ):
            return first
        return self._finish(found, None)

    def finish_from(self, previous: Mended | None) -> tuple[Mended, list[Repair]]:
        return self._finish([self.mend_piece(piece, is_sound=False) for piece in self.new_pieces], previous)

    def _finish(
        self, found: Sequence[Sequence[Repair]], previous: Mended | None
    ) -> tuple[Mended, list[Repair]]:
        known, repairs = dict(self.kept_pieces), list(self.kept_repairs)
        for piece, its_repairs in zip(self.new_pieces, found, strict=True):
            known[hash(piece.text), piece.context] = its_repairs
            if its_repairs:
                repairs += (each.shifted(piece.start) for each in its_repairs)
        code = repaired(self.text.code, repairs)
        edited = None
        if previous:
            # Reuse within an edited piece could settle an ambiguity in another way than a cold parse does.
            start, end = changed_span(previous.code, code)
            for first, last, _ in [span for span in self.spans if span[0] <= end and start <= span[1]]:
                start, end = min(start, first), max(end, last)
            edited = edited_copy(previous.tree, previous.code, code, Span(start, end))
        pieces = Pieces(*(list(map(itemgetter(column), self.spans)) for column in range(3)))
        tree = self.parser.parse(code, edited)
        return Mended(code, tree, pieces, KnownRepairs(known, self.shells.mended)), repairs

    def _parsed_cleanly(self, root: Node, code: bytes, piece: _NewPiece) -> bool:
        end = piece.start + len(piece.text.code)
        start = end - len(code[piece.start : end].lstrip()) if piece.obvious_repairs else piece.start
        node = root.descendant_for_byte_range(start, end)
        if node is None or node.has_error or node.byte_range != (start, end):
            return False
        if node.type == "expression_statement" and piece.context is FILE:
            return False  # The C++ grammar allows more of them in a namespace than in a file.
        return (parent := node.parent) is not None and context_of(self.language, parent.type) is piece.context

    def obvious_repairs(self, skeleton: bytes, context: Context) -> list[Repair]:
        if not self.language.traits.has_preprocessor or context.content not in (
            Content.DECLARATIONS,
            Content.MEMBERS,
        ):
            return []
        return list(declaration_repairs(skeleton, context.content, self.language))

    def _may_be_misread(self, skeleton: bytes, context: Context) -> bool:
        if not self.language.traits.has_preprocessor:
            return False
        if context.content is Content.STATEMENTS:
            return has_misread_statement(b";" + skeleton)
        return (body := skeleton.find(b"{")) >= 0 and has_misread_statement(skeleton, body)

    def mend_piece(self, piece: _NewPiece, is_sound: bool) -> list[Repair]:
        text, context = piece.text, piece.context
        if not self._may_be_misread(text.skeleton, context) and (
            is_sound or self.shells.is_sound(repaired(text.code, piece.obvious_repairs), context)
        ):
            return piece.obvious_repairs
        splitter = Splitter(text.skeleton, pair_braces(text.skeleton) or {}, self.language)
        outer, blocks = self._mend_shell(splitter, text, Span(0, len(text.code)), context)
        if not blocks:
            return outer
        inner = self._mend_blocks(splitter, text, blocks)
        if not self.shells.is_sound(repaired(text.code, outer + inner), context):
            inner = [Repair(inside, RepairKind.UNPARSED) for inside, _ in blocks if inside.start < inside.end]
        return outer + inner

    def _mend_blocks(
        self, splitter: Splitter, text: Views, blocks: list[tuple[Span, Context]]
    ) -> list[Repair]:
        repairs = []
        for _ in range(_DEEPEST_ERROR):
            deeper = []
            for inside, context in blocks:
                for start, end, _ in self._split(splitter, inside, context):
                    code, skeleton = text.part(Span(start, end))
                    if self._may_be_misread(skeleton, context) or not self.shells.is_sound(code, context):
                        found, inner_blocks = self._mend_shell(splitter, text, Span(start, end), context)
                        repairs += found
                        deeper += inner_blocks
            blocks = deeper
        return repairs + [Repair(inside, RepairKind.UNPARSED) for inside, _ in blocks]

    def _split(self, splitter: Splitter, inside: Span, context: Context) -> list[Piece]:
        if context.content is not Content.LIST:
            return list(splitter.pieces(inside, context.content))
        start, end = inside.trimmed(splitter.skeleton)
        return [Piece(start, end, is_container=False)] if start < end else []

    def _mend_shell(
        self, splitter: Splitter, text: Views, piece: Span, context: Context
    ) -> tuple[list[Repair], list[tuple[Span, Context]]]:
        """The repairs outside the piece's blocks, and the insides of the blocks that remain."""
        blocks = list(splitter.blocks(piece))
        repairs, contexts = self.shells.mend(text, piece, blocks, context)
        insides = (Span(block.start + 1, block.end - 1) for block in blocks)
        return repairs, [(inside, each) for inside, each in zip(insides, contexts, strict=True) if each]
