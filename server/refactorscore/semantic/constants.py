"""The values of integer constants in C and C++, where the declaration states them plainly."""

from __future__ import annotations

import re

from refactorscore.semantic.flow.body import AnalysedBody

_INTEGER = re.compile(r"(-?) ?(0[xX][\da-fA-F]+|[1-9]\d*|0)[uUlL]*")
_ENUMERATOR = re.compile(r"(\w+)(?: ?= ?(.+))?")
_ERROR_NUMBERS = re.compile(
    r"E(?:ACCES|AGAIN|BADF|BADMSG|BUSY|EXIST|FAULT|INTR|INVAL|IO|MSGSIZE|NAMETOOLONG|NOBUFS|NODATA|NODEV"
    r"|NOENT|NOMEM|NOSPC|NOSYS|NOTSUP|OPNOTSUPP|OVERFLOW|PERM|PROTO|RANGE|TIMEDOUT)"
)
_WORDS = {"true": 1, "false": 0, "NULL": 0, "nullptr": 0, "null": 0}
_DEEPEST = 4


def integer_value(body: AnalysedBody, text: str, depth: int = 0) -> int | None:
    """Of a literal, a macro or an enumerator."""
    text = text.strip("() ")
    if text in _WORDS:
        return _WORDS[text]
    if literal := _INTEGER.fullmatch(text):
        return int(literal[1] + literal[2], 0)
    if text.startswith("-"):
        value = integer_value(body, text[1:], depth)
        return None if value is None else -value
    if (
        not text.isidentifier()
        or depth == _DEEPEST
        or any(each.name == text for each in body.scopes.variables)
    ):
        return None
    if definitions := body.macros.definitions(text):
        values = {integer_value(body, each.body, depth + 1) for each in definitions}
        return values.pop() if len(values) == 1 else None
    return enumerators_beside(body, text).get(text)


def is_error_number(text: str) -> bool:
    """The C standard and POSIX promise that these are not zero."""
    return _ERROR_NUMBERS.fullmatch(text.strip("(-) ")) is not None


def enumerators_beside(body: AnalysedBody, name: str) -> dict[str, int]:
    """The values in the enum that declares `name`, as far as they are plain."""
    found = body.types.lookup.globals(name)
    if len(found) != 1 or "enumerator" not in found[0].symbol.modifiers or body.types.field(name):
        return {}
    file = body.file(found[0].path)
    listed = re.compile(rb"\benum\b[^;{}]*\{([^{}#]*\b%b\b[^{}#]*)\}" % re.escape(name).encode())
    match = listed.search(file.lexed.skeleton) if file else None
    values: dict[str, int] = {}
    following: int | None = 0
    for entry in " ".join(match[1].decode(errors="replace").split()).split(",") if match else ():
        parts = _ENUMERATOR.fullmatch(entry.strip())
        if parts is None:
            break
        if parts[2]:
            literal = _INTEGER.fullmatch(parts[2].strip("() "))
            following = int(literal[1] + literal[2], 0) if literal else None
        if following is not None:
            values[parts[1]], following = following, following + 1
    return values
