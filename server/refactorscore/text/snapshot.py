"""An immutable text with its line index."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

_SURROGATE = re.compile("[\ud800-\udfff]")


class Span(NamedTuple):
    """Bytes from `start` up to, but not including, `end`."""

    start: int
    end: int

    def contains(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end

    def touches(self, offset: int) -> bool:
        """A cursor just behind the last character still counts."""
        return self.start <= offset <= self.end

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def trimmed(self, data: bytes | bytearray) -> Span:
        """Without the white space that `data` has at either end. A blank span shrinks to its start."""
        text = data[self.start : self.end]
        end = self.start + len(text.rstrip())
        return Span(end - len(text.strip()), end)


class Edit(NamedTuple):
    """Replaces `span` with `text`."""

    span: Span
    text: str


class ColumnUnit(StrEnum):
    """What a column counts. The values are LSP's position encodings."""

    BYTES = "utf-8"
    UTF16 = "utf-16"
    CODE_POINTS = "utf-32"


def to_utf8(text: str) -> bytes:
    """A lone surrogate becomes U+FFFD, which is also one UTF-16 unit wide."""
    return _SURROGATE.sub("\ufffd", text).encode()


@dataclass(frozen=True)
class Snapshot:
    """Valid UTF-8 with no byte order mark. Lines count from 0 and end at LF, CRLF or CR only."""

    data: bytes

    @classmethod
    def of(cls, text: str) -> Snapshot:
        return cls(to_utf8(text))

    @cached_property
    def line_starts(self) -> list[int]:
        """As in an editor, a final line end starts one more, empty, line."""
        starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]
        if self.data and not self.data.endswith((b"\n", b"\r")):
            starts.pop()
        return starts

    @property
    def line_count(self) -> int:
        """Lines as people count them: nothing follows a final line end."""
        return len(self.line_starts) - (self.line_starts[-1] == len(self.data))

    @cached_property
    def newline(self) -> str:
        """The line end that new lines should use: the commonest."""
        pairs = self.data.count(b"\r\n")
        counts = {"\n": self.data.count(b"\n") - pairs, "\r\n": pairs, "\r": self.data.count(b"\r") - pairs}
        return max(counts, key=counts.__getitem__)

    def text(self, span: Span) -> str:
        return self.data[span.start : span.end].decode(errors="replace")

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def last_line_of(self, span: Span) -> int:
        return self.line_of(max(span.start, span.end - 1))

    def line_span(self, line: int) -> Span:
        """The line without its line end."""
        start = self.line_starts[line]
        if line + 1 == len(self.line_starts):
            return Span(start, len(self.data))
        following = self.line_starts[line + 1]
        return Span(start, following - (2 if self.data.endswith(b"\r\n", start, following) else 1))

    def position(self, offset: int, unit: ColumnUnit = ColumnUnit.CODE_POINTS) -> tuple[int, int]:
        line = self.line_of(offset)
        before = self.data[self.line_starts[line] : offset].removesuffix(b"\r")
        if before.isascii() or unit is ColumnUnit.BYTES:
            return line, len(before)
        text = before.decode(errors="ignore")
        return line, len(text.encode("utf-16-le")) // 2 if unit is ColumnUnit.UTF16 else len(text)

    def offset(self, line: int, column: int, unit: ColumnUnit = ColumnUnit.CODE_POINTS) -> int:
        """A position past the end of a line or the text is clamped; one inside a character rounds down."""
        if line >= len(self.line_starts):
            return len(self.data)
        start, end = self.line_span(line)
        content = self.data[start:end]
        if unit is ColumnUnit.BYTES:
            before = content[:column].decode(errors="ignore")
        elif unit is ColumnUnit.UTF16:
            before = content.decode().encode("utf-16-le")[: 2 * column].decode("utf-16-le", errors="ignore")
        else:
            before = content.decode()[:column]
        return start + len(before.encode())

    def apply(self, edits: Iterable[Edit]) -> Snapshot:
        """All spans refer to this snapshot. Insertions at one offset keep their order."""
        pieces: list[bytes] = []
        done = 0
        for span, text in sorted(edits, key=lambda edit: edit.span):
            if not done <= span.start <= span.end <= len(self.data):
                raise ValueError(f"edit at bytes {span.start}-{span.end} overlaps another or leaves the text")
            pieces += (self.data[done : span.start], to_utf8(text))
            done = span.end
        return Snapshot(b"".join((*pieces, self.data[done:])))

    def edited(self, edit: Edit) -> Snapshot:
        """Like `apply`, but it takes over the line index outside the edit."""
        result, starts = self.apply([edit]), self.line_starts
        growth = len(result.data) - len(self.data)
        # A line more on each side, since the edit can join a CR to an LF.
        first, following = max(self.line_of(edit.span.start) - 1, 0), self.line_of(edit.span.end) + 2
        end = starts[following] + growth if following < len(starts) else None
        vars(result)["line_starts"] = [
            *starts[:first],
            *(each + starts[first] for each in Snapshot(result.data[starts[first] : end]).line_starts),
            *[each + growth for each in starts[following + 1 :]],
        ]
        return result
