"""The parts of a function that could become helpers, and what each would cost a reader.

A cost is in the grade's unit, which is one plain line of code.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from refactorscore.cleanup.loads import Loads, Part
from refactorscore.cleanup.summaries import StatementSummary, Summaries
from refactorscore.refactor.extract_function.exits import Ending, is_bare_jump, returns_value
from refactorscore.refactor.extract_function.together import Extraction
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.text.snapshot import Span

MOST_PARAMETERS = 6
_SHORTEST = 4
_LARGEST_SHARE = 0.8
_MOST_CUTS_SPANNED = 14
_LONGEST_UNPARAGRAPHED = 10
_HELPER_COST = 10
_PARAMETER_COSTS = (0, 0, 0, 1, 3, 7, 13, 36, 55)
_OUTPUT_COSTS = (0, 1, 10, 26, 50)
_SIGNAL_COST = 9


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
    extraction: Extraction | None = None
    """Once the engine has accepted it. Until then the three counts are estimates."""

    @property
    def cost(self) -> float:
        return (
            _HELPER_COST
            + self.shape_cost
            + _rising(_PARAMETER_COSTS, self.parameters)
            + _rising(_OUTPUT_COSTS, self.outputs + bool(self.exits and self.outputs))
            + _SIGNAL_COST * self.exits
            + 3 * max(self.parameters + 2 - self.part.length, 0)
        )

    def confirm(self, extraction: Extraction) -> None:
        interface = extraction.interface
        written = {each.variable for each in extraction.body.accesses_in(interface.span) if each.kills}
        self.extraction, self.parameters = extraction, len(interface.parameters)
        shared = sum(
            each.variable in written and (each.by_pointer or each.type.is_reference)
            for each in interface.parameters
        )
        self.outputs = max(shared + bool(interface.result), min(self.outputs, 2))
        if interface.exits and interface.exits.ending in (Ending.CONTINUES, Ending.RETURNS):
            self.exits = 0


def _rising(costs: Sequence[int], count: int) -> float:
    beyond = count - len(costs) + 1
    return costs[count] if beyond <= 0 else costs[-1] + 30 * beyond


def candidates_in(body: AnalysedBody, loads: Loads) -> list[Candidate]:
    finder = _Finder(body, loads)
    return [each for run in body.flow.runs for each in finder.in_run(run)]


class _Finder:
    def __init__(self, body: AnalysedBody, loads: Loads) -> None:
        self._body, self._loads = body, loads
        self._summaries = Summaries(body)
        self._longest = _LARGEST_SHARE * loads.part(body.function.body_span, 0).length
        self._scalars = sum(
            bit
            for variable, bit in body.bit.items()
            if not body.language.traits.has_pointers or body.c.is_scalar(variable)
        )

    def in_run(self, nodes: Sequence[Node]) -> Iterator[Candidate]:
        span = Span(nodes[0].start_byte, nodes[-1].end_byte)
        if self._loads.part(span, 0).length < _SHORTEST or self._is_no_run(nodes):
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
        if not _SHORTEST <= part.length <= self._longest or is_bare_jump(inside[-1].node):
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
        return Candidate(
            [each.node for each in inside],
            span,
            part,
            self._shape_cost(run, first, last, used, handed_back),
            (inputs | changed).bit_count() - bool(changed & ~inputs),
            0 if ends_function else outputs.bit_count(),
            0 if ends_function else min(len(jumps), 3),
        )

    def _shape_cost(
        self, run: Sequence[StatementSummary], first: int, last: int, used: int, handed_back: int
    ) -> float:
        """A helper should do one thing that has a name: an arm, a loop or a paragraph."""
        inside = run[first:last]
        holder = inside[0].node.parent
        if first == 0 and last == len(run) and holder != self._body.function.body:
            return -4
        cost = 0.0
        cost += 0 if _opens_paragraph(run, first) else 3 if inside[0].size.nested else 5
        cost += 0 if _opens_paragraph(run, last) else 2 if inside[-1].size.nested else 6
        cost -= 3 * inside[0].follows_comment
        cost += sum(5 * each.follows_comment + 2 * each.follows_blank_line for each in inside[1:])
        cost += 3 * max(sum(bool(each.size.nested) for each in inside) - 2, 0)
        if first and run[first - 1].declared & used & ~self._summaries.used_after(inside[-1].span.end):
            cost += 4
        if len(inside) > 1:
            cost += 5 * _is_stray(inside[0], inside[1:]) + 5 * _is_stray(inside[-1], inside[:-1])
        return cost + 10 * bool(handed_back & ~used)


def _opens_paragraph(run: Sequence[StatementSummary], at: int) -> bool:
    return at in (0, len(run)) or run[at].follows_blank_line or run[at].follows_comment


def _is_cut(run: Sequence[StatementSummary], at: int) -> bool:
    """In a long run, a range starts and ends only at a paragraph or near a control statement."""
    near = run[max(at - 1, 0) : at + 3]
    return _opens_paragraph(run, at) or any(each.size.nested for each in near)


def _is_stray(end: StatementSummary, rest: Sequence[StatementSummary]) -> bool:
    own = end.used | end.declared
    return bool(own) and not any(own & (each.used | each.declared) for each in rest)
