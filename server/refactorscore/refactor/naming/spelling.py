"""Names as lists of words, and the conventions for joining them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto

_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+")
_HUMP = re.compile(r"[a-z\d][A-Z]")


class Case(Enum):
    SNAKE = auto()
    CAMEL = auto()
    PASCAL = auto()
    UPPER = auto()

    def join(self, words: Sequence[str]) -> str:
        if self is Case.SNAKE:
            return "_".join(words).lower()
        if self is Case.UPPER:
            return "_".join(words).upper()
        pascal = "".join(word.capitalize() for word in words)
        return pascal if self is Case.PASCAL else pascal[:1].lower() + pascal[1:]


def words_of(name: str) -> list[str]:
    """`readHTTPHeader` and `read_http_header` both give read, http, header."""
    return [word.lower() for word in _WORD.findall(name)]


def case_of(name: str) -> Case | None:
    """None for a name that fits several conventions, such as `size`."""
    name = name.strip("_")
    if name.isupper() or not name:
        return None
    if "_" in name:
        return Case.SNAKE
    if name[0].isupper():
        return Case.PASCAL
    return Case.CAMEL if _HUMP.search(name) else None


def commonest_case(names: Iterable[str], default: Case) -> Case:
    counts = Counter(case for name in names if (case := case_of(name)))
    return counts.most_common(1)[0][0] if counts else default
