"""Code as tokens, to compare it whatever its layout and comments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.tokens import OPERAND_TOKENS
from refactorscore.text.snapshot import Span


class Tokens(NamedTuple):
    texts: list[bytes]
    spans: list[Span]

    def find(self, wanted: Sequence[bytes]) -> Iterator[Span]:
        size, sought = len(wanted), list(wanted)
        for place, text in enumerate(self.texts if sought else ()):
            if text == sought[0] and self.texts[place : place + size] == sought:
                yield Span(self.spans[place].start, self.spans[place + size - 1].end)


def tokens_of(lexed: Lexed, span: Span | None = None) -> Tokens:
    spans = [
        Span(*match.span())
        for match in OPERAND_TOKENS.finditer(lexed.skeleton, *(span or (0, len(lexed.skeleton))))
    ]
    return Tokens([lexed.source[start:end].replace(b"\r\n", b"\n") for start, end in spans], spans)
