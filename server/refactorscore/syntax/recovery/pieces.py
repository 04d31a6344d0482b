"""Cuts a block into pieces that parse on their own, without parsing it.

A piece is one or more whole declarations or statements. Two in one piece do no harm, so doubt means no cut.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import pattern
from refactorscore.syntax.recovery.braces import C_TYPE_HEAD, JAVA_TYPE_HEAD, LONGEST_HEAD, NAMESPACE_HEAD
from refactorscore.syntax.recovery.contexts import Content
from refactorscore.text.snapshot import Span

_CODE = re.compile(rb"\S")
_TERMINATOR = re.compile(rb"[;{]")
_LABEL = pattern(r"""
    (?: case\b (?>(?:[^:;{}?]++|::)*) | default\s*+
      | (?:%(MACRO)s\s*+(?:%(PARENS)s\s*+)?)*?
        (?:public|protected|private|signals|Q_SIGNALS)\s*+(?:(?:slots|Q_SLOTS)\s*+)?
    ) :(?!:)
""")
_CONTINUES_AFTER_BLOCK = pattern(r"\s*+(?:[;,).\[(=?:{<>|&*+/^-]|catch\b)")
_CONTINUES_STATEMENT = pattern(r"\s*+(?:else|while|finally|__except|__finally)\b")
_DECLARATORS = pattern(r"""
    \s*+ (?!(?:class|struct|enum|union|typedef|template|using|static|extern|void|int|char|bool)\b)
    (?>(?:[\w\s*&,\[\]+-]++|%(PARENS)s)*) [;=]
""")
OLD_STYLE_HEAD = pattern(r"""
    [\w\s*]++ (?:\([\w\s*]++\)[\w\s*]++)? \(\s*+%(NAME)s(?>(?:\s*+,\s*+%(NAME)s)*)\s*+\) \s*+
    (?P<declarations>(?>(?:\w++[\s*(][^;{}=]*+;\s*+){1,40})) (?=\{)
""")
_BRACE_AFTER_SEMICOLON = re.compile(rb";\s*+\{")
_LOOK_AHEAD = 100


class Piece(NamedTuple):
    start: int
    end: int
    is_container: bool
    """A namespace, a linkage block, or a C++ or Java type."""


class Splitter:
    def __init__(self, skeleton: bytes, block_ends: Mapping[int, int], language: Language) -> None:
        self.skeleton = skeleton
        self.block_ends = block_ends
        self.language = language

    def blocks(self, span: Span) -> Iterator[Span]:
        """The outermost blocks, with their braces."""
        done = span.start
        while (start := self.skeleton.find(b"{", done, span.end)) >= 0:
            done = self.block_ends[start]
            yield Span(start, done)

    def pieces(self, span: Span, content: Content) -> Iterator[Piece]:
        text, (done, limit) = self.skeleton, span
        at_file_scope = content is Content.DECLARATIONS
        may_be_old_style = (
            at_file_scope
            and self.language.traits.has_free_functions
            and _BRACE_AFTER_SEMICOLON.search(text, *span)
        )
        while code := _CODE.search(text, done, limit):
            start = code.start()
            if not at_file_scope and (label := _LABEL.match(text, start, limit)):
                piece = Piece(start, label.end(), is_container=False)
            elif may_be_old_style and (head := OLD_STYLE_HEAD.match(text, start, limit)):
                piece = Piece(start, self.block_ends[head.end()], is_container=False)
            else:
                piece = self._piece_at(start, limit, content is Content.STATEMENTS)
            yield piece
            done = piece.end

    def _piece_at(self, start: int, limit: int, is_statement: bool) -> Piece:
        text = self.skeleton
        done, parentheses, is_container = start, 0, False
        cut_if_never_closed, patience = None, _LOOK_AHEAD
        while patience and (terminator := _TERMINATOR.search(text, done, limit)):
            head, at = done, terminator.start()
            parentheses += text.count(b"(", head, at) - text.count(b")", head, at)
            is_block = terminator[0] == b"{"
            done = self.block_ends[at] if is_block else at + 1
            if parentheses > 0:
                cut_if_never_closed = cut_if_never_closed or done
                patience -= 1
                continue
            cut_if_never_closed, patience = None, _LOOK_AHEAD
            if not is_block:
                if not (is_statement and _CONTINUES_STATEMENT.match(text, done, limit)):
                    return Piece(start, done, is_container)
                continue
            head = max(head, at - LONGEST_HEAD)
            if self.language is Language.JAVA:
                is_container = is_container or bool(JAVA_TYPE_HEAD.search(text, head, at))
            elif C_TYPE_HEAD.search(text, head, at):
                is_container = self.language is Language.CPP
                if _DECLARATORS.match(text, done, limit):
                    continue
                # The byte after the brace gives the missing semicolon a place.
                return Piece(start, done + text[done : min(done + 1, limit)].isspace(), is_container)
            elif NAMESPACE_HEAD.search(text, head, at):
                return Piece(start, done, is_container=True)
            if is_statement and _CONTINUES_STATEMENT.match(text, done, limit):
                continue
            if not _CONTINUES_AFTER_BLOCK.match(text, done, limit):
                return Piece(start, done, is_container)
        if cut_if_never_closed and (
            not patience or parentheses + text.count(b"(", done, limit) > text.count(b")", done, limit)
        ):
            return Piece(start, cut_if_never_closed, is_container)
        return Piece(start, done + len(text[done:limit].rstrip()), is_container)
