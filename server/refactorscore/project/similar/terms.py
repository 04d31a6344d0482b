"""What two pieces of code are compared by: the names that they use, and their shape without names."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable

from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.syntax.tokens import NUMBER_TOKENS

_WORD = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# A diff can begin inside a comment, where the lexer would not know it.
_NOT_CODE = re.compile(rb"\s*(?:\*(?:\s|/|$)|#\s*include\b|import\s|package\s)")
_STRUCTURE = frozenset(
    b"break case catch continue default delete do else finally for goto if instanceof new null NULL nullptr "
    b"return sizeof switch throw try while".split()
)
_SHAPE_LENGTH = 5
_SHORTEST_WORD = 3


def terms_of(lines: Iterable[bytes], language: Language) -> set[str]:
    """Each is a letter and hex digits, so that no text of a user can act as search syntax."""
    code = lex(b"\n".join(line for line in lines if not _NOT_CODE.match(line)), language).skeleton
    tokens = NUMBER_TOKENS.findall(code)
    names = {token for token in tokens if _is_name(token)}
    words = {word.lower() for name in names for word in _WORD.findall(name) if len(word) >= _SHORTEST_WORD}
    shape = [b"x" if token in names else b"0" if token[:1].isdigit() else token for token in tokens]
    shapes = {b" ".join(shape[at : at + _SHAPE_LENGTH]) for at in range(len(shape) - _SHAPE_LENGTH + 1)}
    kinds = {"n": names, "w": words, "s": shapes}
    return {f"{kind}{zlib.crc32(each):x}" for kind, found in kinds.items() for each in found}


def _is_name(token: bytes) -> bool:
    return (token[:1].isalpha() or token[:1] == b"_" or not token.isascii()) and token not in _STRUCTURE
