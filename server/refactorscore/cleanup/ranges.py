"""The parts of a function that could become helpers, and what each would cost a reader.

A cost is in the grade's unit, which is one plain line of code.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tree_sitter import Node

from refactorscore.cleanup.costs import estimated_cost, further_cost, outputs_of
from refactorscore.cleanup.loads import Loads, Part
from refactorscore.cleanup.summaries import StatementSummary, Summaries
from refactorscore.model.ranges.ranked import Ranking
from refactorscore.refactor.extract_function.arms import Arm, arm_holding
from refactorscore.refactor.extract_function.exits import is_bare_jump, returns_value
from refactorscore.refactor.extract_function.together import Extraction
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.graph import destination
from refactorscore.text.snapshot import Span

_FIXED_RETURN = re.compile(r"return \(?(?:-?\d+|true|false|null\w*|[A-Z_]+)\)?;")
_SHORTEST = 5
_LEAST_SHARE_OF_A_LOOP = 0.75
_LINES_OF_A_STEP = 7
_DECISIONS_OF_A_SHORT_ONE = 3
_LARGEST_SHARE = 0.8
_LARGEST_SHARE_AT_THE_TOP = 0.72
"""A helper that is nearly all of the function's own statements only hides them."""
_MOST_PARAMETERS_AT_A_SEAM = 3
"""Several steps belong together if this little joins them to the rest."""
_LONGEST_ONE_THING = 80
_MOST_CUTS_SPANNED = 14
_LONGEST_UNPARAGRAPHED = 10
_HELPER_COST = 10
_NAMELESS_COST = 7
_MOST_RANKED = 30
_FOR_A_CERTAIN_RANGE = 6
"""What a range gains if the learned ranker is sure that a maintainer would extract it."""


@dataclass(eq=False)
class Candidate:
    statements: Sequence[Node]
    span: Span
    part: Part
    shape_cost: float
    """How badly it fits the steps that the author marked."""
    parameters: int
    outputs: int
    """The variables that it hands back."""
    exits: int
    """The different jumps that its caller has to make for it."""
    arm: Arm | None
    """The arm of a `switch` or an `if` that it is the whole of."""
    stands_alone: bool
    """Whether it is plainly one thing, even if nothing says what to call it."""
    extraction: Extraction | None = None
    """Once the engine has accepted it. Until then the three counts are estimates."""

    @property
    def cost(self) -> float:
        is_nameless = self.extraction is not None and not self.extraction.has_telling_name
        for_the_name = (_NAMELESS_COST + 2 * max(self.shape_cost + 4, 0)) if is_nameless else 0
        return _HELPER_COST + self.shape_cost + self.call_cost + for_the_name

    @property
    def call_cost(self) -> float:
        estimate = estimated_cost(self.part.length, self.parameters, self.outputs, self.exits)
        return estimate + (further_cost(self.extraction) if self.extraction else 0)

    def confirm(self, extraction: Extraction) -> None:
        interface = extraction.interface
        self.extraction, self.parameters = extraction, interface.parameter_count
        self.outputs = outputs_of(extraction.body, interface)
        self.exits = len(interface.exits.ways) if interface.exits else 0


def candidates_in(body: AnalysedBody, loads: Loads, ranking: Ranking) -> list[Candidate]:
    finder = _Finder(body, loads)
    candidates = [each for run in body.flow.runs for each in finder.in_run(run)]
    chances = {each.span: each.chance for each in islice(ranking(body.parsed, body.function), _MOST_RANKED)}
    for each in candidates:
        each.shape_cost -= _FOR_A_CERTAIN_RANGE * chances.get(each.span, 0)
    return candidates


class _Finder:
    def __init__(self, body: AnalysedBody, loads: Loads) -> None:
        self._body, self._loads = body, loads
        self._summaries = Summaries(body)
        self._length = loads.part(body.function.body_span, 0).length
        self._scalars = sum(
            bit
            for variable, bit in body.bit.items()
            if not body.language.traits.has_pointers or body.c.is_scalar(variable)
        )

    def in_run(self, nodes: Sequence[Node]) -> Iterator[Candidate]:
        span = Span(nodes[0].start_byte, nodes[-1].end_byte)
        if _is_slight(self._loads.part(span, 0)) or self._is_no_run(nodes):
            return
        run = self._summaries.of_run(nodes)
        while run and is_bare_jump(run[-1].node):
            run.pop()
        level = self._summaries.level_at(span.start)
        cuts = [at for at in range(len(run) + 1) if len(run) <= _LONGEST_UNPARAGRAPHED or _is_cut(run, at)]
        for place, first in enumerate(cuts[:-1]):
            for last in sorted({*cuts[place + 1 : place + 1 + _MOST_CUTS_SPANNED], *cuts[-2:]}):
                if first < last and (candidate := self._candidate(run, first, last, level)):
                    yield candidate

    def _is_no_run(self, nodes: Sequence[Node]) -> bool:
        """Half a chain of alternatives is no step of its own, and a block's statements are listed anyway."""
        first, parsed = nodes[0], self._body.parsed
        if first.type == "if_statement" and parsed.code[
            max(first.start_byte - 40, 0) : first.start_byte
        ].rstrip().endswith(b"else"):
            return True
        return first.type in parsed.grammar.blocks and all(map(is_bare_jump, nodes[1:]))

    def _candidate(
        self, run: Sequence[StatementSummary], first: int, last: int, level: int
    ) -> Candidate | None:
        inside, flow = run[first:last], self._body.flow
        span = Span(inside[0].span.start, inside[-1].span.end)
        part = self._loads.part(span, level)
        if _is_slight(part) or part.length > _LARGEST_SHARE * self._length or is_bare_jump(inside[-1].node):
            return None
        if self._has_a_jump_to_leave_behind(inside):
            return None
        used = written = declared = 0
        jumps: set[str] = set()
        for each in inside:
            used, written, declared = used | each.used, written | each.written, declared | each.declared
            jumps |= each.jumps
        handed_back = declared & self._summaries.used_after(span.end)
        changed = written & ~declared & flow.after[inside[-1].node].live
        inputs = used & ~declared & flow.entry[inside[0].node].live
        outputs = handed_back | changed & self._scalars
        ends_function = returns_value(inside[-1].node) and all(each.startswith("return") for each in jumps)
        parameters = (inputs | changed).bit_count() - bool(changed & ~inputs)
        results = 0 if ends_function else outputs.bit_count()
        exits = 0 if ends_function else self._ways_out(span, inside[-1].node)
        is_narrow = parameters <= _MOST_PARAMETERS_AT_A_SEAM and results + exits <= 1
        is_seam = is_narrow and _is_boundary(run, first) and _is_boundary(run, last)
        if not is_seam and not self._is_one_thing(run, first, last) and part.length < _LONGEST_ONE_THING:
            return None
        if (
            inside[0].node.parent == self._body.function.body
            and part.length > _LARGEST_SHARE_AT_THE_TOP * self._length
        ):
            return None
        arm = arm_holding(self._body.parsed, run[0].node) if len(inside) == len(run) else None
        return Candidate(
            [each.node for each in inside],
            span,
            part,
            self._shape_cost(run, first, last, used, handed_back),
            parameters,
            results,
            exits,
            arm,
            self._stands_alone(run, first, last, parameters) or part.length >= _LONGEST_ONE_THING,
        )

    def _has_a_jump_to_leave_behind(self, inside: Sequence[StatementSummary]) -> bool:
        """If its only jump is at one end, the caller had better make that jump itself."""
        jumping = [each for each in inside if each.jumps]
        if len(jumping) != 1 or len(inside) == 1 or jumping[0] not in (inside[0], inside[-1]):
            return False
        (only,) = jumping
        if returns_value(only.node):
            return _FIXED_RETURN.fullmatch(self._body.parsed.text(only.node)) is not None
        return _is_guard(only) and self._ways_out(only.span, inside[-1].node) > 0

    def _stands_alone(self, run: Sequence[StatementSummary], first: int, last: int, parameters: int) -> bool:
        inside = run[first:last]
        if self._is_whole_block(run, first, last) or self._is_work_of_loop(run, first, last):
            return True
        is_delimited = len(inside) == 1 or (_is_boundary(run, first) and _is_boundary(run, last))
        if not (is_delimited and any(each.size.nested for each in inside)):
            return False
        is_one_step = _steps_in(inside) == 1 and max(each.size.lines for each in inside) >= _LINES_OF_A_STEP
        return parameters <= (4 if is_one_step else 2 if last < len(run) else 1)

    def _ways_out(self, span: Span, last: Node) -> int:
        """A `break` that leads where the code ends anyway is none."""
        flow = self._body.flow
        end = destination(flow.after[last])
        jumps = (
            each
            for each in flow.jumps_out_of(span)
            if returns_value(each.statement) or destination(each.target) is not end
        )
        return len({each.target for each in jumps})

    def _is_whole_block(self, run: Sequence[StatementSummary], first: int, last: int) -> bool:
        """A guard or a `return` at either end may stay behind."""
        rest = (*run[:first], *run[last:])
        return run[0].node.parent != self._body.function.body and len(rest) < 2 and all(map(_is_guard, rest))

    def _is_work_of_loop(self, run: Sequence[StatementSummary], first: int, last: int) -> bool:
        """The body of a loop, less the few lines that fetch the next element or move on."""
        block = run[0].node.parent
        if block is None or block.parent is None or block.parent.type not in self._body.parsed.grammar.loops:
            return False
        lines = [each.size.lines for each in run]
        is_most = sum(lines[first:last]) >= _LEAST_SHARE_OF_A_LOOP * sum(lines)
        return is_most and _is_boundary(run, first) and _is_boundary(run, last)

    def _is_one_thing(self, run: Sequence[StatementSummary], first: int, last: int) -> bool:
        """A block, what stands under one comment, or a paragraph with at most one loop or choice."""
        if self._is_whole_block(run, first, last) or self._is_work_of_loop(run, first, last):
            return True
        inside = run[first:last]
        if any(each.follows_comment for each in inside[1:]):
            return False
        if inside[0].follows_comment and last < len(run) and run[last].follows_comment:
            return True
        is_paragraph = _opens_paragraph(run, first) and _opens_paragraph(run, last)
        if any(each.follows_blank_line for each in inside[1:]):
            return _steps_in(inside) == 1 and len(inside) <= 4
        return is_paragraph or (
            _steps_in(inside) == 1 and sum(bool(each.size.nested) for each in inside) <= 2
        )

    def _shape_cost(
        self, run: Sequence[StatementSummary], first: int, last: int, used: int, handed_back: int
    ) -> float:
        """A helper should do one thing that has a name: an arm, a loop or a paragraph."""
        inside = run[first:last]
        if self._is_whole_block(run, first, last):
            return -4 if len(inside) == len(run) else 0
        cost = 0.0
        cost += 0 if _opens_paragraph(run, first) else 3 if inside[0].size.nested else 6
        cost += 0 if _opens_paragraph(run, last) else 2 if inside[-1].size.nested else 7
        cost -= 3 * inside[0].follows_comment
        cost += sum(6 * each.follows_comment + 2 * each.follows_blank_line for each in inside[1:])
        steps = _steps_in(inside)
        cost += 4 * max(steps - 1, 0)
        if last == len(run) and steps != 1:
            cost += 4
        used_later = self._summaries.used_after(inside[-1].span.end)
        for earlier in reversed(run[max(first - 3, 0) : first]):
            if not earlier.declared or earlier.size.nested:
                break
            is_its_result = any(earlier.declared & each.written for each in inside)
            cost += 4 if is_its_result or earlier.declared & used & ~used_later else 0
        if len(inside) > 1:
            cost += 5 * _is_stray(inside[0], inside[1:]) + 5 * _is_stray(inside[-1], inside[:-1])
        return cost + 20 * bool(handed_back & ~used)


def _steps_in(statements: Sequence[StatementSummary]) -> int:
    return sum(bool(each.size.nested) and not _is_guard(each) for each in statements)


def _is_slight(part: Part) -> bool:
    return part.length < _SHORTEST and part.in_place.decisions < _DECISIONS_OF_A_SHORT_ONE


def _is_guard(statement: StatementSummary) -> bool:
    """A `return`, or a short `if` that leaves."""
    return bool(statement.jumps) and statement.size.nested <= 1 and statement.size.lines <= 4


def _opens_paragraph(run: Sequence[StatementSummary], at: int) -> bool:
    return at in (0, len(run)) or run[at].follows_blank_line or run[at].follows_comment


def _is_boundary(run: Sequence[StatementSummary], at: int) -> bool:
    """Where the author marked no paragraphs, the end of a control statement will do."""
    has_paragraphs = any(each.follows_blank_line for each in run[1:])
    return _opens_paragraph(run, at) or (not has_paragraphs and bool(run[at - 1].size.nested))


def _is_cut(run: Sequence[StatementSummary], at: int) -> bool:
    """In a long run, a range starts and ends only at a paragraph or near a control statement."""
    near = run[max(at - 1, 0) : at + 3]
    return _opens_paragraph(run, at) or any(each.size.nested for each in near)


def _is_stray(end: StatementSummary, rest: Sequence[StatementSummary]) -> bool:
    own = end.used | end.declared
    return bool(own) and not any(own & (each.used | each.declared) for each in rest)
