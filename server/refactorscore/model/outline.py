"""The block structure that the model sees, read from braces alone.

The syntax tree is not used here. A parser's recovery from one missing brace can reshape the rest of the
file, which would change every window; here the damage ends at the next function. It also keeps a trained
model independent of grammar versions.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache


class BlockKind(IntEnum):
    """The values are model inputs."""

    FILE = 0
    NAMESPACE = 1
    TYPE = 2
    FUNCTION = 3
    IF = 4
    ELSE = 5
    LOOP = 6
    SWITCH = 7
    TRY = 8
    HANDLER = 9
    LAMBDA = 10
    VALUES = 11
    PLAIN = 12


@dataclass(slots=True)
class Block:
    kind: BlockKind
    name: bytes
    first_line: int
    """Where its header starts."""
    open_line: int
    last_line: int
    depth: int
    """1 for a function's body, more inside it, 0 outside functions."""

    def moved_down(self, lines: int) -> Block:
        first, opening, last = (each + lines for each in (self.first_line, self.open_line, self.last_line))
        return Block(self.kind, self.name, first, opening, last, self.depth)


_KEYWORDS = {
    b"if": BlockKind.IF,
    b"else": BlockKind.ELSE,
    b"for": BlockKind.LOOP,
    b"while": BlockKind.LOOP,
    b"do": BlockKind.LOOP,
    b"switch": BlockKind.SWITCH,
    b"try": BlockKind.TRY,
    b"catch": BlockKind.HANDLER,
    b"finally": BlockKind.HANDLER,
}
_KEYWORD = re.compile(rb"\b(?:%s)\b" % b"|".join(_KEYWORDS))
_ANNOTATION = re.compile(rb"@(?!interface)[\w.]++(?: ?\([^()]*+\))?|\b(?:__attribute__|alignas) ?\(.*?\)++")
_TYPE = re.compile(
    rb"\b(?:class|struct|union|enum|interface)\b[^()=]*+$|\brecord \w++ ?[(<]|\bnew [\w.<>, ?]++\(.*\)$"
)
_NAMESPACE = re.compile(rb'\bnamespace\b[^()]*+$|\bextern ?"[^"]*+"$')
_LAMBDA = re.compile(rb"->$|(?:^|[(,=]|return) ?\[[^\[\]]*+\](?: ?\([^\[]*+|$)$")
_CALL = re.compile(rb"(\boperator\b[^(]*+|~?\b\w++) ?\(")
_MEMBER_INITIALIZER = re.compile(rb"\) ?(?:noexcept ?)?:[^:].*[\w>]$")
_DECLARED = re.compile(rb"[\w>*&\]] ?[ *&]$|::$")
_DIRECTIVE = re.compile(rb"\n[ \t]*+#[ \t]*+(\w*+)(?:[^\\\n]++|\\[ \t\r]*+\n|\\)*+")
_BRACE = re.compile(rb"[{}]")
_HEADER = re.compile(rb"[^;{}#]++(?=\{)")
_NO_BRACES = bytes.maketrans(b"{}", b"  ")
_LONGEST_HEADER = 1000
_FARTHEST_FUNCTION = 10_000
"""Without a bound, each search inside a huge table would run to its end."""


def find_directives(skeleton: bytes) -> list[tuple[int, int, bytes]]:
    """Start, end and keyword of each preprocessor directive, continuation lines included."""
    return [(match.start(), match.end() - 1, match[1]) for match in _DIRECTIVE.finditer(b"\n" + skeleton)]


def find_blocks(skeleton: bytes, line_starts: Sequence[int]) -> list[Block]:
    """Blocks in the order that they open."""
    text = _without_directives(skeleton)
    blocks: list[Block] = []
    stack: list[Block] = []
    header_start = 0
    in_member_initializer = 0
    for brace in _BRACE.finditer(text):
        offset = brace.start()
        opens = brace[0] == b"{"
        if in_member_initializer:
            in_member_initializer += 1 if opens else -1
            continue
        line = bisect_right(line_starts, offset) - 1
        if opens:
            header = _header(text, header_start, offset)
            kind, name = _classify(_on_one_line(header), bool(stack and stack[-1].depth))
            if kind is None:
                in_member_initializer = 1
                continue
            first_line = bisect_right(line_starts, offset - len(header)) - 1
            if kind is BlockKind.FUNCTION:
                # Functions do not nest, so whatever is still open lacks its closing brace.
                while stack and stack[-1].depth and stack[-1].kind is not BlockKind.TYPE:
                    stack.pop().last_line = max(first_line - 1, 0)
            outer = stack[-1].depth if stack else 0
            depth = outer + 1 if outer or kind is BlockKind.FUNCTION else 0
            stack.append(Block(kind, name, first_line, line, len(line_starts) - 1, depth))
            blocks.append(stack[-1])
        elif stack:
            stack.pop().last_line = line
        header_start = offset + 1
    return blocks


def function_follows(skeleton: bytes, offset: int) -> bool:
    """Whether the next block is a function's, with no statement or declaration before it."""
    header = _HEADER.match(skeleton, offset, offset + _FARTHEST_FUNCTION)
    return bool(header and _classify(_on_one_line(header[0]), True)[0] is BlockKind.FUNCTION)


def _on_one_line(header: bytes) -> bytes:
    return b" ".join(header.split())[-_LONGEST_HEADER:]


def _without_directives(skeleton: bytes) -> bytes:
    """Also hides the braces of an `#else` branch that repeats its sibling's unmatched brace."""
    text = bytearray(skeleton)
    alternatives: list[int | None] = []
    for start, end, keyword in find_directives(skeleton):
        text[start:end] = b" " * (end - start)
        if keyword.startswith(b"if"):
            alternatives.append(None)
        elif alternatives and keyword.startswith((b"el", b"endif")):
            branch = alternatives.pop()
            if branch is not None and text.count(b"{", branch, start) != text.count(b"}", branch, start):
                text[branch:start] = text[branch:start].translate(_NO_BRACES)
            if keyword != b"endif":
                alternatives.append(end)
    return bytes(text)


def _header(text: bytes, start: int, brace: int) -> bytes:
    after_semicolon = max(start, text.rfind(b";", start, brace) + 1)
    header = text[after_semicolon:brace]
    if header.count(b")") > header.count(b"(") and (loop := text.rfind(b"for", start, after_semicolon)) >= 0:
        header = text[loop:brace]
    return header.lstrip()


@lru_cache(maxsize=1 << 15)
def _classify(header: bytes, in_function: bool) -> tuple[BlockKind | None, bytes]:
    """No kind stands for the braces in `Box() : size{0}`, which are part of a header."""
    header = _ANNOTATION.sub(b"", header).strip()
    if header.endswith((b"=", b",", b"(", b"return", b"[]")):
        return BlockKind.VALUES, b""
    if _LAMBDA.search(header):
        return BlockKind.LAMBDA, b""
    if keyword := _KEYWORD.search(header):
        return _KEYWORDS[keyword[0]], b""
    if _NAMESPACE.search(header):
        return BlockKind.NAMESPACE, b""
    if _TYPE.search(header):
        return BlockKind.TYPE, b""
    call = _CALL.search(header)
    if call is None or header.count(b"(") != header.count(b")"):
        return (BlockKind.VALUES if header and not header.endswith(b":") else BlockKind.PLAIN), b""
    if _MEMBER_INITIALIZER.search(header):
        return None, b""
    before_name = header[: call.start()]
    if in_function and (b"=" in before_name or b"case " in before_name or not _DECLARED.search(before_name)):
        return BlockKind.PLAIN, b""
    return BlockKind.FUNCTION, call[1]
