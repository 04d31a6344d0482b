"""Cuts code into tokens, and finds whole words. The code has no comments: `lexer` blanks those."""

from __future__ import annotations

import re

from refactorscore.text.snapshot import Span

WORD = rb"[\w$\x80-\xff]"
"""A byte of an identifier."""

_WORD_BYTE = re.compile(WORD)
_BLANK_ALL_BUT_WORDS = bytes(byte if _WORD_BYTE.match(bytes([byte])) else ord(" ") for byte in range(256))
_NUMBER = rb"\.?\d[\w.]*+"
_LITERAL = rb""""(?>(?:[^"\\]|\\.)*)"|'(?>(?:[^'\\]|\\.)*)'"""
_OPERATOR = rb"##|->|::|\+\+|--|&&|\|\||<<=|>>=|<<|>>|[-+*/%&|^=!<>]="


def _tokenizer(*kept_whole: bytes) -> re.Pattern[bytes]:
    """Besides what is kept whole, a token is a word or any other single character."""
    return re.compile(b"|".join((*kept_whole, WORD + b"++", rb"\S")))


WORD_TOKENS = _tokenizer()
"""The rules' limits count these tokens."""
NUMBER_TOKENS = _tokenizer(rb"\d[\w.]*+")
"""`1.5f` is one token too. The index of similar refactorings stores runs of these."""
OPERAND_TOKENS = _tokenizer(_NUMBER, _LITERAL)
"""So is any number or literal. Operators are not, so that `> >` equals `>>`."""
PREPROCESSOR_TOKENS = _tokenizer(rb"\w*+(?:%s)" % _LITERAL, _NUMBER, _OPERATOR)
"""The tokens as a C compiler sees them."""


def tokens_of(code: bytes) -> list[bytes]:
    return WORD_TOKENS.findall(code)


def distinct_words(code: bytes) -> set[bytes]:
    """Several times faster than `tokens_of`."""
    return set(code.translate(_BLANK_ALL_BUT_WORDS).split())


def spellings(name: str, code: bytes, within: Span | None = None) -> list[Span]:
    """The places where `name` stands as a whole word."""
    word, found = name.encode(), []
    start, limit = within or (0, len(code))
    while word and (start := code.find(word, start, limit)) >= 0:
        end = start + len(word)
        if not (start and _WORD_BYTE.match(code, start - 1)) and not _WORD_BYTE.match(code, end):
            found.append(Span(start, end))
        start = end
    return found


def is_spelled(name: str, code: bytes, within: Span | None = None) -> bool:
    return bool(spellings(name, code, within))
