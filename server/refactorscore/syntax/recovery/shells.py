"""Mends a shell: one piece of a block, with the blocks inside it emptied.

Every decision rests on whether some text parses without error, never on where tree-sitter puts an error,
which changes with white space and with the history of edits.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import pattern
from refactorscore.syntax.recovery.contexts import Content, Context, context_of
from refactorscore.syntax.recovery.guesses import Guess, guesses
from refactorscore.syntax.recovery.macros import LOOP_NAME, declaration_repairs
from refactorscore.syntax.repairs import Repair, RepairKind, Views, repaired
from refactorscore.syntax.trees import BoundedParser
from refactorscore.text.snapshot import Span

_EMPTY_BLOCK = re.compile(rb"\{\}")
_CLAUSE = pattern(r"""
    \s*+ (?: (?P<control> (?P<keyword>if|while|for|switch|catch|synchronized|try)
                          (?:\s++constexpr|\s++(?P<macro>%(MACRO)s))? \s*+(?P<condition>%(PARENS)s) )
           | (?P<link> (?:else|do|try|finally|__try|__finally)\b )
           | \{\} | ; | (?!default\b)%(NAME)s\s*+:(?!:)(?=\s*+\S)
           | (?P<emit>emit|Q_EMIT)(?=\s++\w)
           | (?P<head> (?!%(HEAD_KEYWORD)s)%(NAME)s \s*+%(PARENS)s | (?:%(MACRO)s|forever)(?=\s*+\{) )
             (?=\s*+[\w{])
           | (?P<simple> (?>(?:[^;(]++|%(PARENS)s|\()+) ;? ) )
""")
_BLOCK_NEXT = re.compile(rb"\s*+\{\}\s*+(?P<link>catch\b|else\b)?")
_STATEMENT_ON_THIS_LINE = re.compile(rb"[ \t]++(?!else\b)\w")
_MACRO = pattern(r"%(MACRO)s")
_TRY_WITHOUT_CATCH = re.compile(rb"\btry(?=\s*+\{\}\s*+\Z)")
_CASE = re.compile(rb"case\b(.*):", re.S)
_MOST_GUESSES = 80
_BYTES_TO_TRY = 80_000
_LONGEST_TO_GUESS = 16_000
"""Without white space. Some patterns take quadratic time, which the parser's budget cannot interrupt."""


class MendedShell(NamedTuple):
    repairs: list[Repair]
    contexts: list[Context | None]
    """For each block; None if a repair took it away."""


KnownShells = Mapping[tuple[Views, Context], MendedShell]


class ShellMender:
    def __init__(self, parser: BoundedParser, known: KnownShells) -> None:
        self._parser = parser
        self._language = parser.grammar.language
        self._known = known
        self.mended: dict[tuple[Views, Context], MendedShell] = {}

    def is_sound(self, code: bytes, context: Context) -> bool:
        return self._parse(code, context) is not None

    def _parse(self, code: bytes, context: Context) -> tuple[Node, int] | None:
        """The root, and where `code` starts under it."""
        for opening in context.openings:
            if tree := self._parser.clean_tree(opening + code + context.closing):
                return tree.root_node, len(opening)
        return None

    def mend(self, text: Views, piece: Span, blocks: Sequence[Span], context: Context) -> MendedShell:
        """Offsets, those of the repairs too, refer to `text`."""
        edges = [
            piece.start,
            *(edge for block in blocks for edge in (block.start + 1, block.end - 1)),
            piece.end,
        ]
        parts = list(zip(edges[::2], edges[1::2], strict=True))
        shell = Views(*(b"".join(view[start:end] for start, end in parts) for view in text))
        key = (shell, context)
        mended = self.mended[key] = self.mended.get(key) or self._known.get(key) or self._mend(shell, context)
        repairs, contexts = mended
        if not repairs:
            return mended
        starts = [0, *(block.start() + 1 for block in _EMPTY_BLOCK.finditer(shell.skeleton))]

        def in_text(offset: int) -> int:
            part = bisect_right(starts, offset) - 1
            return parts[part][0] + offset - starts[part]

        spans = (Span(in_text(each.span.start), in_text(each.span.end - 1) + 1) for each in repairs)
        return MendedShell(
            [each._replace(span=span) for each, span in zip(repairs, spans, strict=True)], contexts
        )

    def _mend(self, shell: Views, context: Context) -> MendedShell:
        blocks = [block.start() for block in _EMPTY_BLOCK.finditer(shell.skeleton)]
        for guess in self._guesses(shell, context):
            contexts = self._block_contexts(repaired(shell.code, guess), blocks, context)
            if contexts is not None:
                return MendedShell(guess, contexts)
        return MendedShell([_given_up(shell.skeleton, context)], [None] * len(blocks))

    def _block_contexts(
        self, code: bytes, blocks: Sequence[int], context: Context
    ) -> list[Context | None] | None:
        """The contexts of the blocks in the code, or None if it does not parse."""
        parsed = self._parse(code, context)
        if parsed is None:
            return None
        root, origin = parsed
        contexts: list[Context | None] = []
        for at in blocks:
            node = root.named_descendant_for_byte_range(origin + at, origin + at + 1)
            if node is None or not code.startswith(b"{}", at):
                contexts.append(None)
            elif node.type == "compound_statement" and node.parent == root and b"(" in code[:at]:
                return None  # A function's body has come loose from its head.
            else:
                contexts.append(context_of(self._language, node.type))
        return contexts

    def _guesses(self, shell: Views, context: Context) -> Iterator[Guess]:
        if context.content is Content.STATEMENTS:
            clauses = list(_CLAUSE.finditer(shell.skeleton))
            mended = [repair for clause in clauses for repair in self._mend_clause(shell, clause, context)]
            yield mended
            if self._language.traits.has_preprocessor and (
                keyword := _TRY_WITHOUT_CATCH.search(shell.skeleton)
            ):
                yield [*mended, Repair(Span(*keyword.span()), RepairKind.MACRO)]
            # The clauses do not fit together, as when an `else` has no `if`.
            links = [
                each.span(each.lastgroup or 0)
                for each in clauses
                if each["link"] or each["keyword"] == b"catch"
            ]
            yield mended + [Repair(Span(*span), RepairKind.UNPARSED) for span in links]
            return
        has_macros = self._language.traits.has_preprocessor and context.content is not Content.LIST
        if has_macros and (
            obvious_repairs := list(declaration_repairs(shell.skeleton, context.content, self._language))
        ):
            for guess in self._simple_guesses(shell.repaired(obvious_repairs).skeleton, context):
                yield obvious_repairs + guess
        yield from self._simple_guesses(shell.skeleton, context)

    def _simple_guesses(self, skeleton: bytes, context: Context) -> Iterator[Guess]:
        yield []
        start = len(skeleton) - len(skeleton.lstrip())
        size = sum(map(len, skeleton.split()))
        most = min(_MOST_GUESSES, _BYTES_TO_TRY // (1 + size)) if size <= _LONGEST_TO_GUESS else 0
        for guess in islice(guesses(skeleton[start:], context.content, self._language), most):
            fitting = [each for each in guess if len(each.replacement) <= each.span.end - each.span.start > 0]
            if fitting:
                yield [each.shifted(start) for each in fitting]

    def _first_sound(
        self, text: Views, context: Context, before: bytes = b"", after: bytes = b""
    ) -> Guess | None:
        return next(
            (
                guess
                for guess in self._simple_guesses(text.skeleton, context)
                if self.is_sound(before + repaired(text.code, guess) + after, context)
            ),
            None,
        )

    def _mend_clause(self, shell: Views, clause: re.Match[bytes], context: Context) -> Guess:
        if clause["emit"]:
            return (
                [Repair(Span(*clause.span("emit")), RepairKind.MACRO)]
                if self._language is Language.CPP
                else []
            )
        if clause["head"]:
            return [self._statement_head(shell.skeleton, Span(*clause.span("head")))]
        if clause["simple"]:
            span = Span(*clause.span("simple"))
            text = shell.part(span)
            guess = self._first_sound(text, context)
            return [
                each.shifted(span.start)
                for each in ([_given_up(text.skeleton, context)] if guess is None else guess)
            ]
        if not clause["control"]:
            return []
        if clause["macro"]:
            return [Repair(Span(*clause.span("macro")), RepairKind.MACRO)]
        keyword, inside = clause["keyword"], Span(clause.start("condition") + 1, clause.end("condition") - 1)
        before = b"try{}" * (keyword == b"catch") + keyword + b"("
        guess = self._first_sound(shell.part(inside), context, before, b"){}")
        if guess is not None:
            return [each.shifted(inside.start) for each in guess]
        if keyword in (b"catch", b"try"):
            stand_in = b"catch($ $)" if keyword == b"catch" else b"try"
        else:
            stand_in = b"if(_)" if keyword == b"if" else b"for(;;)" if keyword == b"for" else keyword + b"(_)"
        return [_stand_in(Span(*clause.span("control")), RepairKind.UNPARSED, stand_in)]

    def _statement_head(self, skeleton: bytes, head: Span) -> Repair:
        """A call or macro that another statement follows with no semicolon between them."""
        name = skeleton[head.start : head.end].partition(b"(")[0].strip()
        block = _BLOCK_NEXT.match(skeleton, head.end)
        if not self._language.traits.has_preprocessor:
            return Repair(head, RepairKind.UNPARSED, b"" if block else b"_;")
        if block and block["link"] == b"catch":
            return _stand_in(head, RepairKind.MACRO, b"try")
        if block and block["link"] == b"else" and not LOOP_NAME.search(name):
            return _stand_in(head, RepairKind.MACRO, b"if(_)")
        if block or LOOP_NAME.search(name):
            return _stand_in(head, RepairKind.LOOP_MACRO, b"for(;;)")
        if _MACRO.fullmatch(name):
            return Repair(head, RepairKind.MACRO, b"_;")
        # At the end of a line, this is more likely a call whose semicolon is not typed yet.
        if _STATEMENT_ON_THIS_LINE.match(skeleton, head.end):
            return _stand_in(head, RepairKind.LOOP_MACRO, b"for(;;)")
        return Repair(head, RepairKind.UNPARSED, b"_;")


def _stand_in(span: Span, kind: RepairKind, replacement: bytes) -> Repair:
    return Repair(span, kind, replacement if len(replacement) <= span.end - span.start else b"")


def _given_up(skeleton: bytes, context: Context) -> Repair:
    """A placeholder keeps the statements around it in their places."""
    span = Span(0, len(skeleton.rstrip()))
    if context.content is not Content.STATEMENTS:
        return Repair(span, RepairKind.UNPARSED)
    stand_in = b"case 0:" if _CASE.fullmatch(skeleton) else b"_;"
    return Repair(span, RepairKind.UNPARSED, stand_in if len(stand_in) <= span.end else b";")
