"""Finds the ranges of a function that are most worth extracting."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import is_bare_jump, returns_value
from refactorscore.refactor.extract_function.summaries import Size, StatementSummary, Summaries
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.smells.fitted import MODELS
from refactorscore.smells.registry import RULES
from refactorscore.syntax.parse import ParsedFile
from refactorscore.text.snapshot import Span

# These keep a listing within a keystroke's time, however long the function is.
_MOST_CUTS_IN_A_RUN = 40
_MOST_STATEMENTS = 24
_MOST_LINES = 32

_FEWEST_LINES = 2
_LARGEST_SHARE = 0.88
_LONG_METHOD = MODELS["long-method"]
_MOST_COMPLEXITY = int(RULES["complex-method"].options["max-cognitive"])  # type: ignore[arg-type]
_MOST_PARAMETERS = int(RULES["long-parameter-list"].options["max-parameters"])  # type: ignore[arg-type]
_CALL = Size(1, 10, 0, 0, 0)


class Range(NamedTuple):
    """`run[first:last]`, with what its statements add up to."""

    run: Sequence[StatementSummary]
    first: int
    last: int
    size: Size
    used: int
    written: int
    declared: int
    jumps: frozenset[str]

    @property
    def span(self) -> Span:
        return Span(self.run[self.first].span.start, self.run[self.last - 1].span.end)


def ranked_ranges(
    body: AnalysedBody, rule: str, finding: Span, extract_scores: Sequence[float] | None
) -> list[Range]:
    """Best first. A range may still turn out to be illegal."""
    judge = _Judge(body, Summaries(body), rule, finding, extract_scores)
    scored = [(score, each) for each in judge.ranges() if (score := judge.score(each)) is not None]
    return [each for _, each in sorted(scored, key=lambda pair: -pair[0])]


def _is_else_if(parsed: ParsedFile, node: Node) -> bool:
    """Half a chain of alternatives is no step of its own."""
    return node.type == "if_statement" and parsed.code.endswith(b"else ", 0, node.start_byte)


def _is_long(size: Size) -> bool:
    features = {"lines": size.lines, "tokens": size.tokens, "branches": size.ifs}
    return size.lines > 3 * _LONG_METHOD.limit or _LONG_METHOD.weighted_lines(features) > _LONG_METHOD.limit


def _cuts(run: Sequence[StatementSummary]) -> set[int]:
    """Where a range may start or end. In a very long run, paragraphs come first."""
    inner = range(1, len(run))
    stride = len(run) // _MOST_CUTS_IN_A_RUN + 1
    preferred = sorted(inner, key=lambda at: (not _opens_paragraph(run, at), at % stride))
    return {0, len(run), *preferred[:_MOST_CUTS_IN_A_RUN]}


def _opens_paragraph(run: Sequence[StatementSummary], at: int) -> bool:
    return at in (0, len(run)) or run[at].follows_blank_line or run[at].follows_comment


@dataclass
class _Judge:
    body: AnalysedBody
    summaries: Summaries
    rule: str
    finding: Span
    extract_scores: Sequence[float] | None

    def __post_init__(self) -> None:
        function, snapshot = self.body.function, self.body.parsed.snapshot
        self._whole = self.summaries.size_of(function.span)
        self._statements = self.summaries.size_of(function.body_span)
        self._first_line = snapshot.line_of(function.span.start)
        lines = range(self._first_line, snapshot.last_line_of(function.span) + 1)
        scores = self.extract_scores[lines.start : lines.stop] if self.extract_scores is not None else []
        self._score_sums = [0.0, *accumulate(map(float, scores))] if len(scores) == len(lines) else []
        self._level = 0
        self._blank = sum(bit for variable, bit in self.body.bit.items() if variable.value is None)

    def ranges(self) -> Iterator[Range]:
        for nodes in self.body.flow.runs:
            is_one_line = b"\n" not in self.body.parsed.code[nodes[0].start_byte : nodes[-1].end_byte]
            if is_one_line or _is_else_if(self.body.parsed, nodes[0]):
                continue
            run = self.summaries.of_run(nodes)
            while run and is_bare_jump(run[-1].node):
                run.pop()
            if sum(each.size.lines for each in run) >= _FEWEST_LINES:
                self._level = self.summaries.level_at(run[0].span.start)
                cuts = _cuts(run)
                for first in sorted(cuts):
                    yield from self._ranges_from(run, first, cuts)

    @staticmethod
    def _ranges_from(run: Sequence[StatementSummary], first: int, cuts: set[int]) -> Iterator[Range]:
        size, jumps = Size(0, 0, 0, 0, 0), frozenset[str]()
        used = written = declared = 0
        for last, statement in enumerate(run[first : first + _MOST_STATEMENTS], first + 1):
            if not statement.is_movable or size.lines > _MOST_LINES:
                return
            size = Size(*map(int.__add__, size, statement.size))
            used, written, declared = (
                used | statement.used,
                written | statement.written,
                declared | statement.declared,
            )
            jumps = jumps | statement.jumps if statement.jumps else jumps
            if last in cuts and size.lines >= _FEWEST_LINES and not is_bare_jump(statement.node):
                yield Range(run, first, last, size, used, written, declared, jumps)

    def score(self, candidate: Range) -> float | None:
        """None for a range that is of no use, or that cannot be legal."""
        span = candidate.span
        flow, final = self.body.flow, candidate.run[candidate.last - 1]
        handed_back = candidate.declared & self.summaries.used_after(span.end)
        outputs = candidate.written & ~candidate.declared & flow.after[final.node].live
        if not self._concerns_finding(span) or not self._may_be_legal(candidate, handed_back, outputs):
            return None
        inputs = (
            candidate.used & ~candidate.declared & flow.entry[candidate.run[candidate.first].node].live
        ).bit_count()
        return (
            self._shape(candidate)
            + self._cohesion(candidate, handed_back)
            - 0.2 * inputs
            - 0.6 * max(inputs - 4, 0)
            - 0.4 * max(inputs + 2 - candidate.size.lines, 0)
            - 0.3 * bool(outputs | handed_back)
            - 1.2 * max((outputs | handed_back).bit_count() - 1, 0)
            - 0.8 * (bool(candidate.jumps) and not returns_value(final.node))
            + self._benefit(candidate.size, inputs)
            + 3 * (self.rule == "deep-nesting" and self._level > 0 and self.summaries.holds_deepest(span))
            + self._model_support(span)
        )

    def _concerns_finding(self, span: Span) -> bool:
        if self.rule == "deep-nesting":
            return span.contains(self.finding) and self._level > 0
        return self.rule != "refactor-prone" or span.overlaps(self.finding)

    def _may_be_legal(self, candidate: Range, handed_back: int, outputs: int) -> bool:
        if handed_back.bit_count() > 1 or handed_back & self._blank & ~candidate.used:
            return False
        if candidate.size.lines > min(self._statements.lines - 1, _LARGEST_SHARE * self._statements.lines):
            return False
        has_one_output = not self.body.language.traits.has_pointers
        if candidate.jumps:
            results = all(jump.startswith("return") and jump != "return;" for jump in candidate.jumps)
            is_final = results and candidate.last == len(candidate.run)
            if handed_back or any(jump.startswith("goto") for jump in candidate.jumps):
                return False
            return is_final or (len(candidate.jumps) == 1 and not (outputs and results and has_one_output))
        return not has_one_output or (outputs | handed_back).bit_count() <= 1

    def _shape(self, candidate: Range) -> float:
        """Authors mark steps with blank lines, comments and blocks."""
        run, first, last, size = candidate[:4]
        share = size.lines / max(self._statements.lines, 1)
        return (
            0.8 * math.log(min(size.lines, 14))
            - 6 * max(share - 0.65, 0)
            + 0.7 * _opens_paragraph(run, first)
            + 0.7 * _opens_paragraph(run, last)
            + 0.5 * run[first].follows_comment
            - 0.3
            * sum(each.follows_comment + 0.5 * each.follows_blank_line for each in run[first + 1 : last])
            + 0.3 * bool(run[last - 1].size.nested)
        )

    def _cohesion(self, candidate: Range, handed_back: int) -> float:
        """A good range uses its own variables alone, and has no unrelated statement at either end."""
        run, first, last = candidate[:3]
        private = candidate.declared & candidate.used & ~handed_back
        score = 0.3 * min(private.bit_count(), 3)
        if first and (feeding := run[first - 1].declared & candidate.used):
            score -= 0.7 * bool(feeding & ~self.summaries.used_after(candidate.span.end))
        if last - first > 1:
            for end, rest in ((run[first], run[first + 1 : last]), (run[last - 1], run[first : last - 1])):
                own = end.used | end.declared
                score -= 0.5 * (bool(own) and not any(own & (each.used | each.declared) for each in rest))
        return score - 0.6 * bool(handed_back & ~candidate.used)

    def _benefit(self, size: Size, inputs: int) -> float:
        """A fix should clear or lessen its finding, and not cause one in the new function."""
        helper = Size(size.lines + 2, size.tokens + 10 + 4 * inputs, *size[2:])
        complexity = size.complexity - self._level * size.nested
        is_smelly = _is_long(helper) or complexity > _MOST_COMPLEXITY or inputs > _MOST_PARAMETERS
        if self.rule == "refactor-prone":
            return -1.0 * is_smelly
        rest = Size(
            *(whole - part + call for whole, part, call in zip(self._whole, size, _CALL, strict=True))
        )
        if self.rule == "complex-method":
            gain = 1.5 * (rest.complexity <= _MOST_COMPLEXITY) + 1.2 * math.log1p(size.complexity)
            gain -= 6 * (not size.complexity)
        elif self.rule == "long-method":
            gain = 1.5 * (not _is_long(rest)) + 0.8 * math.log(size.lines)
        else:
            gain = 0
        return gain - 6 * is_smelly

    def _model_support(self, span: Span) -> float:
        """How far the model's scores inside the range exceed those in the rest of the function."""
        sums, snapshot = self._score_sums, self.body.parsed.snapshot
        if not sums or not sums[-1]:
            return 0
        first, last = (
            snapshot.line_of(span.start) - self._first_line,
            snapshot.line_of(span.end) - self._first_line + 1,
        )
        return 3 * ((sums[last] - sums[first]) / sums[-1] - (last - first) / (len(sums) - 1))
