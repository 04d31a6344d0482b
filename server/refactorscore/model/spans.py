"""Chooses the one span in each function that is most worth underlining."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from refactorscore.model.scores import FileScores
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.syntax.units import Function, shifted
from refactorscore.text.snapshot import Span

_LONGEST_GAP = 1
"""Marked lines with at most this many code lines between them form one span."""


class _Run(NamedTuple):
    first: int
    last: int
    strength: float


class ProneSpan(NamedTuple):
    function: Function
    span: Span
    strength: float


def prone_spans(parsed: ParsedFile, scores: FileScores, least_strength: float) -> list[ProneSpan]:
    """A span grows from flagged lines over neighbours that are likely to be extracted.

    Its strength is the number of its subtokens that the model expects to be extracted.
    """
    strongest: dict[Function, _Run] = {}
    for function, run in _runs_by_function(parsed, scores, least_strength):
        if function not in strongest or run.strength > strongest[function].strength:
            strongest[function] = run
    return [
        ProneSpan(function, span, run.strength)
        for function, run in strongest.items()
        if (span := _snapped(parsed, function, run)).start > function.start + function.shape.body.start
    ]


def _runs_by_function(
    parsed: ParsedFile, scores: FileScores, least_strength: float
) -> Iterator[tuple[Function, _Run]]:
    code = np.flatnonzero(scores.subtokens)
    is_marked = (scores.flagged > 0) | (scores.extract >= scores.manifest.thresholds.extract)
    places = np.flatnonzero(is_marked[code])
    marked = code[places]
    weights, flags = scores.subtokens[marked] * scores.extract[marked], scores.flagged[marked]
    starts = np.flatnonzero(np.diff(places, prepend=-_LONGEST_GAP - 2) > _LONGEST_GAP + 1)
    strengths, flagged = (np.add.reduceat(each, starts) for each in (weights, flags))
    ends, strong = np.append(starts, len(marked))[1:], (strengths >= least_strength) & (flagged > 0)
    lines, offsets = marked.tolist(), parsed.snapshot.line_starts
    for start, end, strength in zip(
        *(each[strong].tolist() for each in (starts, ends, strengths)), strict=True
    ):
        first, last = lines[start], lines[end - 1]
        function = parsed.function_at(offsets[first])
        if function and not function.shape.nested and last + 1 < len(offsets):
            opening, closing = function.shape.body
            if opening < offsets[first] - function.start and offsets[last + 1] - function.start < closing:
                yield function, _Run(first, last, strength)
                continue
        for function, group in groupby(range(start, end), lambda at: _function_around(parsed, lines[at])):
            part = list(group)
            if function and flags[part].any() and (strength := float(weights[part].sum())) >= least_strength:
                yield function, _Run(lines[part[0]], lines[part[-1]], strength)


def _function_around(parsed: ParsedFile, line: int) -> Function | None:
    """None for a line that reaches the body's braces, which would snap to the whole function."""
    start, end = parsed.snapshot.line_span(line)
    if function := parsed.function_at(start):
        body = function.body_span
        if body.start < start and end < body.end:
            return function
    return None


class _Snapped(NamedTuple):
    question: tuple[int, int]
    span: Span


def _snapped(parsed: ParsedFile, function: Function, run: _Run) -> Span:
    """The function remembers its last one."""
    offsets = parsed.snapshot.line_starts
    question = offsets[run.first] - function.start, run.last - run.first
    known = function.shape.facts.get(_Snapped)
    if known is None or known.question != question:
        lines = Span(offsets[run.first], parsed.snapshot.line_span(run.last).end)
        span = snap_to_statements(parsed, lines.trimmed(parsed.lexed.uncommented))
        known = function.shape.facts[_Snapped] = _Snapped(question, shifted(span, -function.start))
    return shifted(known.span, function.start)
