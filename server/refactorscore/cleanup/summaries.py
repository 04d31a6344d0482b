"""Sums up each statement once, so that the many ranges of a function can be compared cheaply."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.smells.body import count_lines
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.tokens import tokens_of
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_FLAT_COST = re.compile(rb"else\b|goto\b|catch\b|\?|&&|\|\|")
_IF = re.compile(rb"if\b(?<!\wif)")
_SPACES = b" \t\r\n"
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")


class Size(NamedTuple):
    """Estimates of what the rules for long and complex functions count."""

    lines: int
    tokens: int
    ifs: int
    complexity: int
    nested: int
    """The control statements, each of which costs one less for every level that it moves out."""


class StatementSummary(NamedTuple):
    """One statement of a run. Sets of variables are bit masks."""

    node: Node
    span: Span
    size: Size
    used: int
    written: int
    declared: int
    jumps: frozenset[str]
    """The text of each jump that leaves it."""
    is_movable: bool
    follows_blank_line: bool
    follows_comment: bool


class Summaries:
    def __init__(self, body: AnalysedBody) -> None:
        self._body = body
        self._controls: list[Span] = []
        self._levels: list[int] = []
        self._find_controls()
        self._costs = [0, *accumulate(level + 1 for level in self._levels)]
        deepest = max(self._levels, default=0)
        self._deepest = [
            each for each, level in zip(self._controls, self._levels, strict=True) if level == deepest
        ]
        skeleton, whole = body.parsed.lexed.skeleton, body.function.span
        self._flat_costs = [each.start() for each in _FLAT_COST.finditer(skeleton, *whole)]
        self._ifs = [each.start() for each in _IF.finditer(skeleton, *whole)]
        code = skeleton[whole.start : whole.end]
        self._tokens_per_byte = len(tokens_of(code)) / len(code.translate(None, _SPACES))
        self._used_from = [0] * (len(body.accesses) + 1)
        for at in reversed(range(len(body.accesses))):
            self._used_from[at] = self._used_from[at + 1] | body.bit[body.accesses[at].variable]
        self._offsets = [each.offset for each in body.accesses]

    def _find_controls(self) -> None:
        kinds = self._body.parsed.grammar.nesting - self._body.parsed.grammar.tries
        code = self._body.parsed.code
        open_ends: list[int] = []
        for span in sorted(span_of(node) for node in self._body.flow.entry if node.type in kinds):
            while open_ends and open_ends[-1] <= span.start:
                open_ends.pop()
            if not code[max(span.start - 40, 0) : span.start].rstrip().endswith(b"else"):
                self._controls.append(span)
                self._levels.append(len(open_ends))
                open_ends.append(span.end)

    def level_at(self, offset: int) -> int:
        """The number of control statements that enclose `offset`."""
        return sum(start < offset < end for start, end in self._controls)

    def used_after(self, offset: int) -> int:
        return self._used_from[bisect_left(self._offsets, offset)]

    def size_of(self, span: Span) -> Size:
        code = self._body.parsed.lexed.skeleton[span.start : span.end]
        first, last = bisect_left(self._controls, (span.start,)), bisect_left(self._controls, (span.end,))
        complexity = self._costs[last] - self._costs[first] + _count(self._flat_costs, span)
        tokens = round(self._tokens_per_byte * len(code.translate(None, _SPACES)))
        return Size(count_lines(code), tokens, _count(self._ifs, span), complexity, last - first)

    def holds_deepest(self, span: Span) -> bool:
        """Whether every one of the most deeply nested statements lies in `span`."""
        return all(span.contains(each) for each in self._deepest)

    def of_run(self, run: Sequence[Node]) -> list[StatementSummary]:
        ends = (run[0].start_byte - 1, *(node.end_byte for node in run))
        return [self._summary(node, previous_end) for node, previous_end in zip(run, ends, strict=False)]

    def _summary(self, node: Node, previous_end: int) -> StatementSummary:
        body, span = self._body, span_of(node)
        used = written = declared = 0
        for access in body.accesses_in(span):
            bit = body.bit[access.variable]
            used |= bit
            written |= bit * access.writes
        for variable in body.declared_in(span):
            declared |= body.bit[variable]
        gap = body.parsed.lexed.source[previous_end : span.start]
        return StatementSummary(
            node,
            span,
            self.size_of(span),
            used,
            written,
            declared,
            frozenset(text_of(jump.statement) for jump in body.flow.jumps_out_of(span)),
            body.hazards.first_obstacle(span, allows_returns=True) is None,
            _BLANK_LINE.search(gap) is not None,
            b"/" in gap.partition(b"\n")[2],
        )


def _count(offsets: Sequence[int], span: Span) -> int:
    return bisect_left(offsets, span.end) - bisect_left(offsets, span.start)
