"""Parts that the regular expressions of several modules share. All are matched against skeletons."""

from __future__ import annotations

import re

_FRAGMENTS = {
    # Possessive throughout, so that no input makes a match backtrack far.
    "PARENS": r"\((?>(?:[^()]++|" * 6 + r"\([^()]*+\)" + r")*)\)" * 6,
    "NAME": r"(?:[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+)",
    "MACRO": r"(?>\b(?:[A-Z][A-Z0-9_]++\b|_[_A-Z]\w*+|[A-Z]{2,}+_\w++))",
    "HEAD_KEYWORD": r"(?:(?:if|for|while|switch|catch|synchronized|try|return|else|do|new|case|throw)\b)",
}

WORDS_ONLY = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else ord(" ") for byte in range(256)
)
"""For `bytes.translate`: what cannot be part of a name becomes a space."""


def pattern(source: str) -> re.Pattern[bytes]:
    """A verbose expression that may use `%(PARENS)s`, `%(NAME)s`, `%(MACRO)s` and `%(HEAD_KEYWORD)s`."""
    return re.compile((source % _FRAGMENTS).encode(), re.X | re.S)


def word_set(text: str = "") -> frozenset[str]:
    return frozenset(text.split())
