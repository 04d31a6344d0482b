"""Chooses the one span in each function that is most worth underlining."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.scores import FileScores
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span

_LONGEST_GAP = 1
"""Marked lines with at most this many code lines between them form one span."""


@dataclass(frozen=True)
class ProneSpan:
    function: Function
    span: Span
    strength: float


def prone_spans(parsed: ParsedFile, scores: FileScores, least_strength: float) -> list[ProneSpan]:
    """A span grows from flagged lines over neighbours that are likely to be extracted.

    Its strength is the number of its subtokens that the model expects to be extracted.
    """
    weights = scores.subtokens * scores.extract
    strongest: dict[Span, tuple[float, Function, list[int]]] = {}
    for run in _runs(scores, weights, least_strength):
        for function, group in groupby(run, lambda line: _function_around(parsed, line)):
            lines = list(group)
            strength = float(weights[lines].sum())
            is_finding = strength >= least_strength and scores.flagged[lines].any()
            if function and is_finding and strength > strongest.get(function.span, (0,))[0]:
                strongest[function.span] = strength, function, lines
    spans = (
        ProneSpan(function, _snapped(parsed, lines), strength)
        for strength, function, lines in strongest.values()
    )
    return [each for each in spans if each.span.start > each.function.body.start_byte]


def _runs(scores: FileScores, weights: NDArray[np.float64], least_strength: float) -> list[list[int]]:
    """Those that could hold a span, whatever functions they cross."""
    code = np.flatnonzero(scores.subtokens)
    places = np.flatnonzero(
        (scores.flagged[code] > 0) | (scores.extract[code] >= scores.manifest.thresholds.extract)
    )
    lines = code[places]
    starts = np.flatnonzero(np.diff(places, prepend=-_LONGEST_GAP - 2) > _LONGEST_GAP + 1)
    strengths, flagged = (np.add.reduceat(each[lines], starts) for each in (weights, scores.flagged))
    bounds = np.stack((starts, np.append(starts, len(lines))[1:]), 1)
    return [lines[start:end].tolist() for start, end in bounds[(strengths >= least_strength) & (flagged > 0)]]


def _function_around(parsed: ParsedFile, line: int) -> Function | None:
    """None for a line that reaches the body's braces, which would snap to the whole function."""
    start, end = parsed.snapshot.line_span(line)
    function = parsed.function_at(start)
    return (
        function if function and function.body.start_byte < start and end < function.body.end_byte else None
    )


def _snapped(parsed: ParsedFile, lines: list[int]) -> Span:
    start, end = parsed.snapshot.line_span(lines[0]).start, parsed.snapshot.line_span(lines[-1]).end
    return snap_to_statements(parsed, Span(start, end).trimmed(parsed.lexed.uncommented))
