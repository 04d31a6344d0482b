"""Estimates how much any part of a function adds to its grade, without editing or asking the model."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from refactorscore.analysis.grading.formula import FORMULA, Signals
from refactorscore.analysis.grading.lengths import length_of, lengths_together
from refactorscore.smells.body import Body
from refactorscore.smells.rules.complex_method import complexity_increments
from refactorscore.syntax.standard_lines import standard_lines
from refactorscore.text.snapshot import Span

_DECISION = re.compile(rb"\b(?:if|for|while|case|catch)\b|&&|\|\||\?")
_NESTING_WORD = re.compile(rb"(?:if|for|while|do|switch|catch)\b|\?")


class Load(NamedTuple):
    """What a reader has to take in."""

    burden: float
    """The grade's own measure."""
    decisions: int
    """Cyclomatic complexity."""


class Part(NamedTuple):
    length: float
    """With like statements counted in full, since each of them moves."""
    in_place: Load
    """What the function loses with it, less the call that it gains."""
    alone: Signals
    """Its measures as a function with no parameters."""


class Loads:
    def __init__(self, body: Body, signals: Signals) -> None:
        self._signals = signals
        self.whole = Load(FORMULA.burden(signals._replace(parameters=0)), body.function.complexity)
        lines, increments = standard_lines(body.own), list(complexity_increments(body))
        self._depths = [line.depth for line in lines]
        self._line_offsets = [body.start + line.offset for line in lines]
        self._length_before = [0, *accumulate(map(length_of, lines))]
        graded_lengths = lengths_together(lines)
        self._graded_before = [0, *accumulate(graded_lengths)]
        self._nesting_before = [0, *accumulate(map(mul, graded_lengths, self._depths))]
        self._increment_offsets = [offset for offset, _ in increments]
        self._complexity_before = [0, *accumulate(increment for _, increment in increments)]
        nests = (bool(_NESTING_WORD.match(body.own, offset - body.start)) for offset, _ in increments)
        self._nests_before = [0, *accumulate(nests)]
        self._decisions = [body.start + each.start() for each in _DECISION.finditer(body.own)]
        # The model's count and the repeated code are taken to be spread evenly.
        extra = FORMULA.model * signals.expected + FORMULA.duplication * signals.repeated
        self._per_line = 1 + extra / max(signals.length, 1)

    def part(self, span: Span, level: int) -> Part:
        """`level` is the number of control statements around it."""
        first, end = bisect_left(self._line_offsets, span.start), bisect_left(self._line_offsets, span.end)
        low = bisect_left(self._increment_offsets, span.start)
        high = bisect_left(self._increment_offsets, span.end)
        length = self._graded_before[end] - self._graded_before[first]
        nesting = self._nesting_before[end] - self._nesting_before[first]
        complexity = self._complexity_before[high] - self._complexity_before[low]
        depth = self._depths[first] if first < end else 0
        burden = (
            self._per_line * (length - 1)
            + FORMULA.complexity * complexity
            + FORMULA.nesting * (nesting - depth)
        )
        decisions = bisect_left(self._decisions, span.end) - bisect_left(self._decisions, span.start)
        share = length / max(self._signals.length, 1)
        alone = Signals(
            length,
            max(complexity - level * (self._nests_before[high] - self._nests_before[low]), 0),
            max(nesting - depth * length, 0),
            0,
            self._signals.repeated * share,
            self._signals.expected * share,
        )
        return Part(self._length_before[end] - self._length_before[first], Load(burden, decisions), alone)
