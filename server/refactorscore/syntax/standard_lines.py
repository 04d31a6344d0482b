"""Lays a function's body out in one standard way, so that nothing read from it depends on formatting.

The result follows from the tokens alone. Comments, blank lines, line breaks, the text of literals, the
rows of data tables and whether a single statement has braces all leave no trace.
"""

from __future__ import annotations

import re
import string
from typing import NamedTuple

STRING = re.compile(rb'(?>(?:"\s*+"\s*+(?:\+\s*+(?="))?)+)')
"""A blanked string, with all the pieces that a formatter may have broken it into."""
_TOKEN = re.compile(
    rb"[\w$\x80-\xff]++|" + STRING.pattern + rb"|'\s*+'|->|::|\+\+|--|&&|\|\||<<=?|>>=|[-+*/%&|^=!<>]=|\S"
)
_CONTROL = frozenset(b"if else for while do switch case try catch finally synchronized".split())
_BODY_FOLLOWS = frozenset((b"if", b"for", b"while", b"else", b"do"))
_LINE_ENDS = frozenset((b";", b":", b")", b"else", b"do"))
_OPERATORS = b"= == != <= >= && || ? : + - / % | ^ << += -= *= /= %= &= |= ^= <<= >>=".split()
_SPACED = {
    **{operator: b" %s " % operator for operator in _OPERATORS},
    **{word: word + b" " for word in (*_CONTROL, b"return", b",", b";")},
    b"{": b" {",
    b"*": b" *",
}
_PUNCTUATION = string.punctuation.encode().translate(None, b"_$")
_LITERALS = {b'"': b'"x"', b"'": b"'x'"}
_ROW_TOKENS = 24
"""Values between braces are a table when they have more tokens than this."""


class StandardLine(NamedTuple):
    offset: int
    """Of its first token, in the text that was given."""
    depth: int
    """0 for the function's own statements, and 1 more inside each branch, loop or block."""
    tokens: int
    """Without braces, so a line that only closes a block has none."""
    text: bytes
    is_branching: bool
    """Whether it opens or closes an `if` or an `else`."""


class _Block(NamedTuple):
    head: list[bytes]
    """The tokens before its brace."""
    open_brackets: int
    """How many were open outside it, as they are around a lambda that is an argument."""
    has_braces: bool

    @property
    def is_branch(self) -> bool:
        return self.head[:1] in ([b"if"], [b"else"]) and not self.open_brackets


def standard_lines(body: bytes) -> list[StandardLine]:
    """One line for each statement, label and head. `body` is a block without comments or literals' text."""
    found = list(_TOKEN.finditer(body, body.find(b"{") + 1, max(body.rfind(b"}"), 0)))
    return _Writer([each[0] for each in found], [each.start() for each in found]).write()


class _Writer:
    def __init__(self, tokens: list[bytes], offsets: list[int]) -> None:
        self._tokens, self._offsets = tokens, offsets
        self._lines: list[StandardLine] = []
        self._blocks: list[_Block] = []
        self._pending: list[bytes] = []
        self._place = self._line_offset = self._open_brackets = 0

    def write(self) -> list[StandardLine]:
        while self._place < len(self._tokens):
            token = self._tokens[self._place]
            if not self._pending:
                self._line_offset = self._offsets[self._place]
            if token == b"{":
                self._open_brace()
            elif token == b"}":
                self._close_brace()
            else:
                self._pending.append(token)
                if token in b"()":
                    self._open_brackets = max(self._open_brackets + (1 if token == b"(" else -1), 0)
                if not self._open_brackets and token in _LINE_ENDS:
                    self._end_line_if_complete(token)
            self._place += 1
        self._end_line()
        return self._lines

    @property
    def _following(self) -> bytes:
        return self._tokens[self._place + 1] if self._place + 1 < len(self._tokens) else b""

    def _end_line_if_complete(self, token: bytes) -> None:
        first = self._pending[0]
        if token == b";":
            self._end_line()
            self._close_blocks_without_braces([])
        elif token == b":":
            if first == b"case" or len(self._pending) == 2:
                self._end_line()
        elif first in _BODY_FOLLOWS:
            is_else_if = (token, self._following) == (b"else", b"if")
            if not is_else_if and self._following not in (b"{", b";"):
                self._open_block(has_braces=False)

    def _open_brace(self) -> None:
        end = self._end_of_values()
        if end is None:
            self._open_block(has_braces=True)
        else:
            is_table = end - self._place > _ROW_TOKENS
            self._pending += (b"{", b"}") if is_table else self._tokens[self._place : end + 1]
            self._place = end

    def _end_of_values(self) -> int | None:
        """The place of the closing brace, if the braces here hold values and no statement."""
        if not self._pending or (self._pending[0] in _CONTROL and not self._open_brackets):
            return None
        depth = 0
        for end in range(self._place, len(self._tokens)):
            token = self._tokens[end]
            if token == b";":
                return None
            depth += (token == b"{") - (token == b"}")
            if not depth:
                return end
        return None

    def _open_block(self, has_braces: bool) -> None:
        block = _Block(self._pending[:2], self._open_brackets, has_braces)
        self._pending.append(b"{")
        self._end_line(block.is_branch)
        self._blocks.append(block)
        self._open_brackets = 0

    def _close_brace(self) -> None:
        self._end_line()
        while self._blocks and not self._blocks[-1].has_braces:
            self._close_block()
        if not self._blocks:
            return
        block = self._blocks[-1]
        if block.open_brackets or (self._following == b";" and not block.is_branch):
            # The statement around a lambda goes on behind its brace.
            self._open_brackets = self._blocks.pop().open_brackets
            self._pending.append(b"}")
        else:
            self._close_blocks_without_braces(self._close_block())

    def _close_blocks_without_braces(self, closed_head: list[bytes]) -> None:
        """A statement has just ended, and with it each branch or loop that held it without braces."""
        while self._blocks and not self._blocks[-1].has_braces:
            goes_on = self._following in (b"catch", b"finally") or closed_head[:1] == [b"do"]
            if goes_on or (self._following == b"else" and b"if" in closed_head):
                return
            closed_head = self._close_block()

    def _close_block(self) -> list[bytes]:
        block, offset = self._blocks.pop(), self._offsets[self._place]
        self._lines.append(StandardLine(offset, len(self._blocks), 0, b"}", block.is_branch))
        return block.head

    def _end_line(self, is_branching: bool = False) -> None:
        if tokens := self._pending:
            count = len(tokens) - tokens.count(b"{") - tokens.count(b"}") - tokens.count(b";")
            depth = len(self._blocks)
            self._lines.append(StandardLine(self._line_offset, depth, count, _joined(tokens), is_branching))
            self._pending = []


def _joined(tokens: list[bytes]) -> bytes:
    parts, after_word = [], False
    for token in tokens:
        is_word = token[:1] not in _PUNCTUATION
        if is_word and after_word:
            parts.append(b" ")
        parts.append(_LITERALS.get(token[:1]) or _SPACED.get(token, token))
        after_word = is_word
    return b" ".join(b"".join(parts).split())
