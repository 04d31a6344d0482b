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
from refactorscore.cleanup.flaws import flaws_of
from refactorscore.cleanup.loads import Loads, Part
from refactorscore.cleanup.shapes import Run, Shape
from refactorscore.cleanup.summaries import Summaries, follows_else
from refactorscore.model.ranges.ranked import Ranking
from refactorscore.refactor.extract_function.arms import Arm, arm_holding, arms_of
from refactorscore.refactor.extract_function.exits import is_bare_jump, returns_value
from refactorscore.refactor.extract_function.together import Extraction
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.graph import destination
from refactorscore.smells.body import count_lines
from refactorscore.text.snapshot import Span

_ASSERTION = re.compile(rb"(?i)\w*assert")
_SHORTEST, _SHORTEST_SIBLING = 6, 4
_DECISIONS_OF_A_SHORT_ONE = 3
_LARGEST_SHARE = 0.8
_LARGEST_SHARE_AT_THE_TOP = 0.65
"""A helper that is nearly all of the function's own statements only hides them."""
_SHORTEST_STRETCH = 16
_LONGEST_UNDIVIDED_ARM = 22
_MOST_CUTS_SPANNED = 14
_LONGEST_UNPARAGRAPHED = 10
_HELPER_COST = 10
_NAMELESS_COST = 5
_FLAW_COST = 14
_SHAPE_COSTS = {
    Shape.BRANCH: -4,
    Shape.SECTION: -3,
    Shape.LOOP_WORK: -2,
    Shape.COMPUTATION: 0,
    Shape.STEP: 1,
    Shape.PARAGRAPH: 5,
    Shape.STRETCH: 18,
}
_NO_STEP = "Nothing in it says what a function for it should be called"
_MOST_RANKED = 30
_FOR_A_CERTAIN_RANGE = 6
"""What a range gains if the learned ranker is sure that a maintainer would extract it."""


@dataclass(eq=False)
class Candidate:
    statements: Sequence[Node]
    span: Span
    part: Part
    shape: Shape
    shape_cost: float
    """How badly it fits the steps that the author marked."""
    parameters: int
    outputs: int
    """The variables that it hands back."""
    exits: int
    """The different jumps that its caller has to make for it."""
    arm: Arm | None
    """The arm of a `switch` or an `if` that it is the whole of."""
    needs_a_name: bool
    """Whether only a telling name would show that it is more than an arbitrary cut."""
    extraction: Extraction | None = None
    """Once the engine has accepted it. Until then the three counts are estimates."""
    flaws: Sequence[str] = ()
    """What a reviewer would hold against its signature or its call."""

    @property
    def is_slight(self) -> bool:
        """It is worth a function only to match the arms around it."""
        return _is_slight(self.part)

    @property
    def is_last_resort(self) -> bool:
        return bool(self.flaws) or self.shape is Shape.STRETCH

    @property
    def cost(self) -> float:
        is_nameless = self.extraction is not None and not self.extraction.has_telling_name
        for_the_name = (
            (_NAMELESS_COST + min(2 * max(self.shape_cost, 0), 2 * _NAMELESS_COST)) if is_nameless else 0
        )
        return _HELPER_COST + self.shape_cost + self.call_cost + for_the_name

    @property
    def call_cost(self) -> float:
        estimate = estimated_cost(self.part.length, self.parameters, self.outputs, self.exits)
        confirmed = further_cost(self.extraction) if self.extraction else 0
        return estimate + confirmed + _FLAW_COST * len(self.flaws)

    def demote(self) -> None:
        """Makes it a last resort."""
        self.shape_cost += _SHAPE_COSTS[Shape.STRETCH] - _SHAPE_COSTS[self.shape]
        self.shape = Shape.STRETCH

    def confirm(self, extraction: Extraction) -> None:
        interface = extraction.interface
        self.extraction, self.parameters = extraction, interface.parameter_count
        self.outputs = outputs_of(extraction.body, interface)
        self.exits = len(interface.exits.ways) if interface.exits else 0
        is_arbitrary = (
            self.needs_a_name and self.shape is not Shape.STRETCH and not extraction.has_telling_name
        )
        self.flaws = [*flaws_of(extraction.body, interface), *([_NO_STEP] if is_arbitrary else [])]


def candidates_in(body: AnalysedBody, loads: Loads, ranking: Ranking) -> list[Candidate]:
    finder = _Finder(body, loads)
    candidates = _without_scraps([each for run in body.flow.runs for each in finder.in_run(run)], body)
    chances = {each.span: each.chance for each in islice(ranking(body.parsed, body.function), _MOST_RANKED)}
    for each in candidates:
        each.shape_cost -= _FOR_A_CERTAIN_RANGE * chances.get(each.span, 0)
    return candidates


def _without_scraps(candidates: Sequence[Candidate], body: AnalysedBody) -> list[Candidate]:
    """One of many short alternatives moves whole or not at all. A piece of it would look arbitrary."""
    arms = {
        each.arm
        for each in candidates
        if each.arm
        and each.part.length < _LONGEST_UNDIVIDED_ARM
        and len(arms_of(body.parsed, each.arm.choice)) > 2
    }
    spans = [(each, each.span) for each in arms]
    return [
        each
        for each in candidates
        if not any(span.contains(each.span) and arm != each.arm for arm, span in spans)
    ]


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
        is_short = count_lines(self._body.parsed.lexed.skeleton[slice(*span)]) < _SHORTEST_SIBLING
        if (is_short and _is_slight(self._loads.part(span, 0))) or self._is_no_run(nodes):
            return
        statements = self._summaries.of_run(nodes)
        while statements and is_bare_jump(statements[-1].node):
            statements.pop()
        if not statements:
            return
        run, count = Run(self._body, statements), len(statements)
        level = self._summaries.level_at(span.start)
        cuts = [at for at in range(count + 1) if count <= _LONGEST_UNPARAGRAPHED or run.is_cut(at)]
        for place, first in enumerate(cuts[:-1]):
            for last in sorted({*cuts[place + 1 : place + 1 + _MOST_CUTS_SPANNED], count - 1, count}):
                if first < last and (candidate := self._candidate(run, first, last, level)):
                    yield candidate

    def _is_no_run(self, nodes: Sequence[Node]) -> bool:
        """Half a chain of alternatives is no step of its own, and a block's statements are listed anyway."""
        first, parsed = nodes[0], self._body.parsed
        if first.type == "if_statement" and follows_else(parsed.code, first.start_byte):
            return True
        return first.type in parsed.grammar.blocks and all(map(is_bare_jump, nodes[1:]))

    def _candidate(self, run: Run, first: int, last: int, level: int) -> Candidate | None:
        inside, flow = run.statements[first:last], self._body.flow
        span = Span(inside[0].span.start, inside[-1].span.end)
        part = self._loads.part(span, level)
        is_top = inside[0].node.parent == self._body.function.body
        largest = (_LARGEST_SHARE_AT_THE_TOP if is_top else _LARGEST_SHARE) * self._length
        is_sibling = (
            len(inside) == len(run.statements) and sum(each.lines for each in inside) >= _SHORTEST_SIBLING
        )
        if (_is_slight(part) and not is_sibling) or part.length > largest or is_bare_jump(inside[-1].node):
            return None
        if all(_ASSERTION.match(self._body.parsed.code, each.span.start) for each in inside):
            return None
        used = written = declared = 0
        jumps: set[str] = set()
        for each in inside:
            used, written, declared = used | each.used, written | each.written, declared | each.declared
            jumps |= each.jumps
        handed_back = declared & self._summaries.used_after(span.end)
        changed = written & ~declared & flow.after[inside[-1].node].live
        inputs = used & ~declared & flow.entry[inside[0].node].live
        ends_function = returns_value(inside[-1].node) and all(each.startswith("return") for each in jumps)
        outputs = 0 if ends_function else handed_back | changed & self._scalars
        shape = run.shape_of(first, last, outputs)
        is_value = (outputs or ends_function) and not _is_slight(part)
        if part.length < _SHORTEST and not (is_value or shape is Shape.BRANCH):
            return None
        is_tail = first > 0 and (last == len(run.statements) or run.ends_function(last))
        if shape is None or (shape is Shape.STRETCH and part.length < _SHORTEST_STRETCH * (1 + is_tail)):
            return None
        # A variable that it only declares for later code has no business in it.
        if handed_back & ~used and len(inside) > 1 and not handed_back & inside[-1].declared:
            return None
        return Candidate(
            [each.node for each in inside],
            span,
            part,
            shape,
            _SHAPE_COSTS[shape] + self._cost_of_ends(run, first, last, shape, used, outputs),
            (inputs | changed).bit_count() - bool(changed & ~inputs),
            outputs.bit_count(),
            0 if ends_function else self._ways_out(span, inside[-1].node),
            arm_holding(self._body.parsed, inside[0].node) if shape is Shape.BRANCH else None,
            shape is Shape.PARAGRAPH or (is_tail and shape not in (Shape.BRANCH, Shape.LOOP_WORK)),
        )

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

    def _cost_of_ends(self, run: Run, first: int, last: int, shape: Shape, used: int, outputs: int) -> float:
        """For the statements that belong with it, and that it leaves behind."""
        statements = run.statements
        if shape is Shape.BRANCH:
            return 3 * (len(statements) - (last - first))
        if shape is Shape.LOOP_WORK and outputs:
            # What one round hands to the next is the loop's own business, so the whole loop should move.
            return 12
        cost = 2.0 * (not run.opens_paragraph(first)) + 2 * (not run.opens_paragraph(last))
        used_later = self._summaries.used_after(statements[last - 1].span.end)
        for earlier in reversed(statements[max(first - 3, 0) : first]):
            if not earlier.made or earlier.controls:
                break
            cost += 5 if earlier.made & (outputs | used & ~used_later) else 0
        for following in statements[last : last + 1]:
            # In `x = helper(); return x;` the `return` should have gone along.
            cost += 12 if returns_value(following.node) and following.used & outputs else 0
        return cost


def _is_slight(part: Part) -> bool:
    return part.length < _SHORTEST and part.in_place.decisions < _DECISIONS_OF_A_SHORT_ONE
