"""Finds the one step that would lower a function's score most.

The gain is an estimate from the measures. Nothing is edited, so this is quick enough for a hover.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.analysis.grading.file_grades import FileGrades
from refactorscore.analysis.grading.formula import FORMULA, FREE_PARAMETERS, Signals
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.grading.parts import PartMeasures
from refactorscore.smells.body import Body
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

_NOUNS = {b"if": "branch", b"for": "loop", b"while": "loop", b"do": "loop", b"switch": "switch"}
_LARGEST_SHARE = 0.75
"""Moving more of a function than this only moves the trouble."""
_FEWEST_LINES = 4
_FEWEST_CASES = 3
_GOTO = re.compile(rb"\bgoto\b")


class Step(NamedTuple):
    text: str
    """An imperative, without a full stop."""
    grade: Grade
    """About what the function would get."""


def best_step(
    parsed: ParsedFile, grades: FileGrades, function: Function, marked: Sequence[Span]
) -> Step | None:
    """`marked` are the spans in it that are underlined for extraction."""
    grade = grades.of(function)
    if not grade or not grade.rank or grades.by_density:
        return None
    estimates = _Estimates(Body(parsed, function), grades.signals_of(function))
    scored = ((FORMULA.function_score(after), text) for text, after in estimates.steps(marked))
    score, text = min(scored, default=(grade.score, ""))
    return Step(text, replace(grade, exact=score)) if int(score) < int(grade.score) else None


def signals_after_split(
    parsed: ParsedFile, grades: FileGrades, function: Function, span: Span
) -> tuple[Signals, Signals]:
    """About what the function would measure with a call in place of these statements, and what they would."""
    estimates = _Estimates(Body(parsed, function), grades.signals_of(function))
    return estimates.with_call_for(span), estimates.by_itself(span)


class _Estimates:
    def __init__(self, body: Body, signals: Signals) -> None:
        self._body, self._signals = body, signals
        self._parts = PartMeasures(body)

    def steps(self, marked: Sequence[Span]) -> Iterator[tuple[str, Signals]]:
        signals, snapshot = self._signals, self._body.parsed.snapshot
        if signals.parameters > FREE_PARAMETERS:
            yield "Group the parameters that travel together", signals._replace(parameters=FREE_PARAMETERS)
        if signals.repeated:
            shared = self._without(signals.repeated, 0, 0, calls=1)
            yield "Move the statements that this file repeats into one function", shared._replace(repeated=0)
        for noun, span in (*(("step", each) for each in marked), *self._blocks()):
            part = self._parts.within(span)
            if _FEWEST_LINES <= part[0] <= _LARGEST_SHARE * signals.length and self._has_no_goto(span):
                lines = f"{snapshot.line_of(span.start) + 1}–{snapshot.last_line_of(span) + 1}"
                yield f"Give the {noun} at lines {lines} a function of its own", self._without(*part, calls=1)
        for switch in self._body.statements(b"switch"):
            cases = filter(self._has_no_goto, _cases(switch))
            parts = [part for part in map(self._parts.within, cases) if part[0] >= _FEWEST_LINES]
            if len(parts) >= _FEWEST_CASES:
                length, complexity, nesting = map(sum, zip(*parts, strict=True))
                place = f"the switch at line {snapshot.line_of(switch.start_byte) + 1}"
                after = self._without(length, complexity, nesting, calls=2 * len(parts))
                yield f"Give the {len(parts)} longer cases of {place} a function each", after

    def with_call_for(self, span: Span) -> Signals:
        return self._without(*self._parts.within(span), calls=1)

    def by_itself(self, span: Span) -> Signals:
        """In a function of their own, the statements lose the nesting that was around them."""
        whole, (length, _, nesting) = self._signals, self._parts.within(span)
        depth, share = min(self._parts.depths(span), default=0), length / whole.length
        increments = (each for at, each in self._parts.increments if span.start <= at < span.end)
        complexity = sum(max(each - depth, 1) for each in increments)
        return Signals(
            length, complexity, nesting - depth * length, 0, whole.repeated * share, whole.expected * share
        )

    def _has_no_goto(self, span: Span) -> bool:
        """A `goto` cannot leave its function, so code with one seldom moves as it is."""
        return not _GOTO.search(self._body.parsed.lexed.skeleton, *span)

    def _blocks(self) -> Iterator[tuple[str, Span]]:
        for token, offset, node in self._body.marks:
            if token in _NOUNS and node.start_byte == offset:
                is_chained = self._body.own[: offset - self._body.start].rstrip().endswith(b"else")
                if not is_chained:
                    yield _NOUNS[token], span_of(node)
                if token == b"if" and (branch := node.child_by_field_name("consequence")):
                    yield "branch", span_of(branch)

    def _without(self, length: float, complexity: float, nesting: float, calls: int) -> Signals:
        whole = self._signals
        left = whole.length - length + calls
        return whole._replace(
            length=left,
            complexity=whole.complexity - complexity,
            nesting=whole.nesting - nesting,
            repeated=whole.repeated * left / whole.length,
            expected=whole.expected * left / whole.length,
        )


def _cases(switch: Node) -> list[Span]:
    block = switch.child_by_field_name("body")
    return [span_of(each) for each in block.named_children] if block else []
