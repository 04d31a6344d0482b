"""What lies in any part of a function. Running sums make it quick to ask about many parts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import mul

from refactorscore.analysis.grading.lengths import lengths_together
from refactorscore.smells.body import Body, own_lines
from refactorscore.smells.rules.complex_method import complexity_increments
from refactorscore.text.snapshot import Span


class RunningSum:
    """Of values that stand at rising offsets."""

    def __init__(self, offsets: Sequence[int], values: Iterable[float]) -> None:
        self._offsets, self._before = offsets, [0, *accumulate(values)]

    def within(self, span: Span) -> float:
        first, end = bisect_left(self._offsets, span.start), bisect_left(self._offsets, span.end)
        return self._before[end] - self._before[first]


class PartMeasures:
    def __init__(self, body: Body) -> None:
        lines = own_lines(body)
        self.line_offsets = [body.start + line.offset for line in lines]
        self.increments = list(complexity_increments(body))
        self._depths, lengths = [line.depth for line in lines], lengths_together(lines)
        self._length = RunningSum(self.line_offsets, lengths)
        self._nesting = RunningSum(self.line_offsets, map(mul, lengths, self._depths))
        self._complexity = RunningSum(
            [at for at, _ in self.increments], (each for _, each in self.increments)
        )

    def within(self, span: Span) -> tuple[float, float, float]:
        """The length, complexity and nesting."""
        return self._length.within(span), self._complexity.within(span), self._nesting.within(span)

    def depths(self, span: Span) -> list[int]:
        """Of the lines that start in the span."""
        return self._depths[
            bisect_left(self.line_offsets, span.start) : bisect_left(self.line_offsets, span.end)
        ]
