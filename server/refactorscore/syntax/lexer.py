"""Finds comments and literals without parsing, so it works on any text."""

from __future__ import annotations

import re
from array import array
from codecs import BOM_UTF8
from dataclasses import dataclass
from functools import cached_property

from refactorscore.syntax.languages import Language
from refactorscore.syntax.limits import Budget
from refactorscore.text.snapshot import Span

SUPPRESSION_MARK = re.compile(rb"refactorscore:\s*ignore")

_BLOCK_COMMENT = rb"/\*.*?(?:\*/|\Z)"
_STRING = rb'"(?>(?:[^"\\\r\n]++|\\(?:\r\n|.))*)"'
# A quote behind a digit is a digit separator, unless that digit ends the `u8` prefix.
_CHARACTER = rb"'(?:(?<![0-9]')|(?<=u8'))(?>(?:[^'\\\r\n]|\\[^\r\n]){1,10})'"
_C_LINE_COMMENT = rb"//(?>(?:[^\\\r\n]++|\\(?:\r?\n)?)*)"
_RAW_STRING = rb'"(?<=R")(?P<delimiter>[^\s()\\"]{0,16})\(.*?\)(?P=delimiter)"'
_TEXT_BLOCK = rb'"""(?>(?:[^"\\]++|\\.|"(?!""))*)"""'
_STRAY_QUOTE = b'"'
"""Finding that a literal never ends can take the rest of the text. This lets the clock be read after it."""
_MATCHES_BETWEEN_CHECKS = 32

_C_FAMILY = re.compile(
    b"|".join((_C_LINE_COMMENT, _BLOCK_COMMENT, _RAW_STRING, _STRING, _CHARACTER, _STRAY_QUOTE)), re.S
)
_JAVA = re.compile(
    b"|".join((rb"//[^\r\n]*+", _BLOCK_COMMENT, _TEXT_BLOCK, _STRING, _CHARACTER, _STRAY_QUOTE)), re.S
)
_COMMENT_OR_LITERAL = {Language.C: _C_FAMILY, Language.CPP: _C_FAMILY, Language.JAVA: _JAVA}
_LONE_CR = re.compile(rb"\r(?!\n)")
_TO_SPACES = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
_SLASH = ord("/")


@dataclass(frozen=True)
class Lexed:
    """Views of one text, all with its byte offsets. A lone CR has become LF in each."""

    source: bytes
    uncommented: bytes
    """Comments are spaces."""
    skeleton: bytes
    """Comments and the insides of string and character literals are spaces."""
    comment_edges: array[int]
    """Each comment's start and end."""

    @cached_property
    def comments(self) -> tuple[Span, ...]:
        return tuple(map(Span, self.comment_edges[::2], self.comment_edges[1::2]))


def lex(data: bytes, language: Language) -> Lexed:
    source = _LONE_CR.sub(b"\n", data)
    if source.startswith(BOM_UTF8):
        # Some editors leave the mark in the buffer.
        source = source.replace(BOM_UTF8, b" " * len(BOM_UTF8), 1)
    blank = source.translate(_TO_SPACES)
    uncommented, skeleton = bytearray(source), bytearray(source)
    comment_edges, budget = array("I"), Budget(len(data))
    for number, match in enumerate(_COMMENT_OR_LITERAL[language].finditer(source), 1):
        if number % _MATCHES_BETWEEN_CHECKS == 0:
            budget.check()
        start, end = match.span()
        if source[start] == _SLASH:
            comment_edges.extend((start, end))
            uncommented[start:end] = skeleton[start:end] = blank[start:end]
        else:
            skeleton[start + 1 : end - 1] = blank[start + 1 : end - 1]
    return Lexed(source, bytes(uncommented), bytes(skeleton), comment_edges)


def literal_spans(data: bytes, language: Language) -> list[tuple[int, int]]:
    """Where each string or character literal starts and ends."""
    return [each.span() for each in _COMMENT_OR_LITERAL[language].finditer(data) if each[0][0] != _SLASH]
