"""Estimates how much any part of a function adds to its grade, without editing or asking the model."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import NamedTuple

from refactorscore.analysis.grading.formula import FORMULA, Signals
from refactorscore.analysis.grading.lengths import length_of
from refactorscore.analysis.grading.parts import PartMeasures, RunningSum
from refactorscore.smells.body import Body, own_lines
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
        self._parts = PartMeasures(body)
        self._full_length = RunningSum(self._parts.line_offsets, map(length_of, own_lines(body)))
        offsets = [offset for offset, _ in self._parts.increments]
        self._nests = RunningSum(
            offsets, (bool(_NESTING_WORD.match(body.own, at - body.start)) for at in offsets)
        )
        self._decisions = [body.start + each.start() for each in _DECISION.finditer(body.own)]
        # The model's count and the repeated code are taken to be spread evenly.
        extra = FORMULA.model * signals.expected + FORMULA.duplication * signals.repeated
        self._per_line = 1 + extra / max(signals.length, 1)

    def part(self, span: Span, level: int) -> Part:
        """`level` is the number of control statements around it."""
        length, complexity, nesting = self._parts.within(span)
        depth = next(iter(self._parts.depths(span)), 0)
        burden = (
            self._per_line * (length - 1)
            + FORMULA.complexity * complexity
            + FORMULA.nesting * (nesting - depth)
        )
        decisions = bisect_left(self._decisions, span.end) - bisect_left(self._decisions, span.start)
        share = length / max(self._signals.length, 1)
        alone = Signals(
            length,
            max(complexity - level * self._nests.within(span), 0),
            max(nesting - depth * length, 0),
            0,
            self._signals.repeated * share,
            self._signals.expected * share,
        )
        return Part(self._full_length.within(span), Load(burden, decisions), alone)
