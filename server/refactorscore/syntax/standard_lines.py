"""Lays a function's body out in one standard way, so that nothing read from it depends on formatting.

The result follows from the tokens alone. Comments, blank lines, line breaks, the text of literals, the
rows of data tables and whether a single statement has braces all leave no trace.
"""

from __future__ import annotations

import re
import string
from functools import lru_cache
from itertools import accumulate, compress, count
from typing import NamedTuple

STRING = re.compile(rb'(?>(?:"\s*+"\s*+(?:\+\s*+(?="))?)+)')
"""A blanked string, with all the pieces that a formatter may have broken it into."""
_TOKEN_AFTER_SPACE = re.compile(
    rb"\s*+(?:[\w$\x80-\xff]++|[(),;{}.]|%s|'\s*+'|->|::|\+\+|--|&&|\|\||<<=?|>>=|[-+*/%%&|^=!<>]=|\S)"
    % STRING.pattern
)
_CONTROL = frozenset(b"if else for while do switch case try catch finally synchronized".split())
_BODY_FOLLOWS = frozenset((b"if", b"for", b"while", b"else", b"do"))
_LINE_ENDS = frozenset((b";", b":", b")", b"else", b"do"))
_STRUCTURE = _LINE_ENDS | {b"(", b"{", b"}"}
_OPERATORS = b"= == != <= >= && || ? : + - / % | ^ << += -= *= /= %= &= |= ^= <<= >>=".split()
_SPACED = {
    **{operator: b" %s " % operator for operator in _OPERATORS},
    **{word: word + b" " for word in (*_CONTROL, b"return", b",", b";")},
    b"{": b" {",
    b"*": b" *",
}
_PUNCTUATION = string.punctuation.encode().translate(None, b"_$")
_LITERALS = {b'"': b'"x"', b"'": b"'x'"}
_WORD_START, _WORD_END = b"\v", b"\f"
"""They are white space, so no token holds them."""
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
    start = body.find(b"{") + 1
    found = _TOKEN_AFTER_SPACE.findall(body[start : max(body.rfind(b"}"), 0)].rstrip())
    ends = list(accumulate(map(len, found), initial=start))[1:]
    return _Writer(list(map(bytes.lstrip, found)), ends).write()


class _Writer:
    def __init__(self, tokens: list[bytes], ends: list[int]) -> None:
        self._tokens, self._ends = tokens, ends
        self._lines: list[StandardLine] = []
        self._blocks: list[_Block] = []
        self._pending: list[bytes] = []
        self._resumed_head: list[bytes] = []
        self._place = self._line_start = self._open_brackets = 0

    def write(self) -> list[StandardLine]:
        """Every function passes through here, so it stops only at the tokens that can end or hold a line."""
        tokens, done = self._tokens, 0
        for place in compress(count(), map(_STRUCTURE.__contains__, tokens)):
            if place < done:
                continue
            token = tokens[place]
            if token == b"(":
                self._open_brackets += 1
                continue
            if token == b")" and self._open_brackets:
                self._open_brackets -= 1
            if self._open_brackets and token in _LINE_ENDS:
                continue
            self._read(done, place)
            if token == b"{":
                self._open_brace()
            elif token == b"}":
                self._close_brace()
            else:
                self._pending.append(token)
                self._end_line_if_complete(token)
            done = self._place + 1
        self._read(done, len(tokens))
        self._end_line()
        return self._lines

    def _read(self, start: int, end: int) -> None:
        if not self._pending:
            self._line_start = start
        self._pending += self._tokens[start:end]
        self._place = end

    def _offset(self, place: int) -> int:
        return self._ends[place] - len(self._tokens[place])

    @property
    def _following(self) -> bytes:
        return self._tokens[self._place + 1] if self._place + 1 < len(self._tokens) else b""

    @property
    def _head(self) -> list[bytes]:
        """How the current statement began, even if a lambda has cut it into several lines since."""
        return self._resumed_head or self._pending[:2]

    def _end_line_if_complete(self, token: bytes) -> None:
        first = self._head[0]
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
        if not self._pending or (self._head[0] in _CONTROL and not self._open_brackets):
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
        block = _Block(self._head, self._open_brackets, has_braces)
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
            self._resumed_head = block.head if block.open_brackets else []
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
        block, offset = self._blocks.pop(), self._offset(self._place)
        self._lines.append(StandardLine(offset, len(self._blocks), 0, b"}", block.is_branch))
        return block.head

    def _end_line(self, is_branching: bool = False) -> None:
        if tokens := self._pending:
            size = len(tokens) - tokens.count(b"{") - tokens.count(b"}") - tokens.count(b";")
            offset, depth = self._offset(self._line_start), len(self._blocks)
            self._lines.append(StandardLine(offset, depth, size, _joined(tokens), is_branching))
            self._pending, self._resumed_head = [], []


def _joined(tokens: list[bytes]) -> bytes:
    """Two words in a row get a space between them."""
    text = b"".join(map(_spelling, tokens)).replace(_WORD_END + _WORD_START, b" ")
    return b" ".join(text.translate(None, _WORD_START + _WORD_END).split())


@lru_cache(maxsize=4096)
def _spelling(token: bytes) -> bytes:
    text = _LITERALS.get(token[:1]) or _SPACED.get(token, token)
    return text if token[:1] in _PUNCTUATION else _WORD_START + text + _WORD_END
