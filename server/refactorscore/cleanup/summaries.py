"""Sums up each statement once, so that the many ranges of a function can be compared cheaply."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.smells.body import count_lines
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")


class StatementSummary(NamedTuple):
    """One statement of a run. Sets of variables are bit masks."""

    node: Node
    span: Span
    lines: int
    controls: int
    """The loops and choices in it, itself included."""
    used: int
    written: int
    declared: int
    jumps: frozenset[str]
    """The text of each jump that leaves it."""
    follows_blank_line: bool
    follows_comment: bool

    @property
    def made(self) -> int:
        return self.written | self.declared

    @property
    def is_guard(self) -> bool:
        """A `return`, or a short `if` that leaves."""
        return bool(self.jumps) and self.controls <= 1 and self.lines <= 4

    @property
    def is_step(self) -> bool:
        return bool(self.controls) and not self.is_guard


class Summaries:
    def __init__(self, body: AnalysedBody) -> None:
        self._body = body
        kinds, code = body.parsed.grammar.nesting - body.parsed.grammar.tries, body.parsed.code
        spans = sorted(span_of(node) for node in body.flow.entry if node.type in kinds)
        self._controls = [each for each in spans if not follows_else(code, each.start)]
        self._used_from = [0] * (len(body.accesses) + 1)
        for at in reversed(range(len(body.accesses))):
            self._used_from[at] = self._used_from[at + 1] | body.bit[body.accesses[at].variable]
        self._offsets = [each.offset for each in body.accesses]

    def level_at(self, offset: int) -> int:
        """The number of control statements that enclose `offset`."""
        return sum(start < offset < end for start, end in self._controls)

    def used_after(self, offset: int) -> int:
        return self._used_from[bisect_left(self._offsets, offset)]

    def of_run(self, run: Sequence[Node]) -> list[StatementSummary]:
        code, start = self._body.parsed.code, run[0].start_byte
        # The gap before the first statement starts at the brace or the label, so that its comment is seen.
        opening = max(code.rfind(b"{", 0, start), code.rfind(b":", 0, start), code.rfind(b")", 0, start))
        ends = (opening + 1, *(node.end_byte for node in run))
        return [self._summary(node, previous_end) for node, previous_end in zip(run, ends, strict=False)]

    def _summary(self, node: Node, previous_end: int) -> StatementSummary:
        body, span = self._body, span_of(node)
        used = written = declared = 0
        for access in body.accesses_in(span):
            used |= body.bit[access.variable]
            written |= body.bit[access.variable] if access.writes else 0
        for variable in body.declared_in(span):
            declared |= body.bit[variable]
        gap = body.parsed.lexed.source[previous_end : span.start]
        return StatementSummary(
            node,
            span,
            count_lines(body.parsed.lexed.skeleton[span.start : span.end]),
            bisect_left(self._controls, (span.end,)) - bisect_left(self._controls, (span.start,)),
            used,
            written,
            declared,
            frozenset(text_of(jump.statement) for jump in body.flow.jumps_out_of(span)),
            _BLANK_LINE.search(gap) is not None,
            b"/" in gap.partition(b"\n")[2],
        )


def follows_else(code: bytes, offset: int) -> bool:
    return code[max(offset - 40, 0) : offset].rstrip().endswith(b"else")
