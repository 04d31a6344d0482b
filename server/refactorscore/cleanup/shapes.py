"""Whether a stretch of statements is one thing, which a reader would expect to find under one name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from refactorscore.cleanup.summaries import StatementSummary
from refactorscore.refactor.extract_function.exits import returns_value
from refactorscore.semantic.flow.body import AnalysedBody

_FIXED = r"\(?(?:-?\d+|true|false|null\w*|[A-Z_]+)\)?;"
_FIXED_RETURN, _FLAG = re.compile(rf"return {_FIXED}"), re.compile(rf"\w+ = {_FIXED}")
_LEAST_SHARE_OF_A_LOOP = 0.75
_LEAST_SHARE_OF_ONE_STEP = 0.5
_MOST_STEPS_OF_A_PARAGRAPH = 3


class Shape(Enum):
    BRANCH = auto()
    """All that a case, or a branch of an `if`, does."""
    LOOP_WORK = auto()
    """The body of a loop, less the few lines that fetch the next element or move on."""
    SECTION = auto()
    """What stands under one comment."""
    COMPUTATION = auto()
    """Statements that all go into one value."""
    STEP = auto()
    """One loop or choice, with the statements that prepare and finish it."""
    PARAGRAPH = auto()
    """What stands between two blank lines."""
    STRETCH = auto()
    """Several paragraphs. Only a very long function gains from such a helper."""


class Run:
    """Statements that follow each other in a block. A range of them is `[first:last]`."""

    def __init__(self, body: AnalysedBody, statements: Sequence[StatementSummary]) -> None:
        self.statements, self._body = statements, body
        grammar, block = body.parsed.grammar, statements[0].node.parent
        holder = block.parent if block and block.type in grammar.blocks else block
        kind = holder.type if holder and block != body.function.body else ""
        self._is_loop_body = kind in grammar.loops
        self._is_branch = kind in ("if_statement", "else_clause", "catch_clause", *grammar.cases)
        self._has_paragraphs = any(each.follows_blank_line for each in statements[1:])

    def opens_paragraph(self, at: int) -> bool:
        run = self.statements
        return at in (0, len(run)) or run[at].follows_blank_line or run[at].follows_comment

    def is_cut(self, at: int) -> bool:
        """In a long run, a range starts and ends only at a paragraph or near a control statement."""
        near = self.statements[max(at - 2, 0) : at + 4]
        return self.opens_paragraph(at) or any(each.controls for each in near)

    def ends_function(self, at: int) -> bool:
        return at == len(self.statements) - 1 and self._is_fixed(self.statements[at])

    def shape_of(self, first: int, last: int, results: int) -> Shape | None:
        """`results` are the variables that the range hands back."""
        inside = self.statements[first:last]
        if self._is_whole(first, last) and (self._is_branch or self._is_loop_body):
            return Shape.BRANCH if self._is_branch else Shape.LOOP_WORK
        if self._is_loop_body and self._is_work_of_loop(first, last) and not results:
            return Shape.LOOP_WORK
        if self._leaves_a_jump_behind(first, last):
            return None
        stretch = Shape.STRETCH if self._is_boundary(first) and self._is_boundary(last) else None
        if self._starts_within_a_thought(first, last):
            return stretch
        makers = _makers_of(inside, results)
        is_for_results = not results or all(each in makers for each in inside if each.is_step)
        if self._is_section(first, last) and is_for_results:
            return Shape.SECTION
        if results:
            shape = (
                Shape.COMPUTATION if len(makers) == len(inside) and self._is_unbroken(first, last) else None
            )
        elif _is_one_step(inside) and self._is_unbroken(first, last):
            shape = Shape.STEP
        else:
            shape = Shape.PARAGRAPH if self._is_paragraph(first, last) else None
        return shape or stretch

    def _is_whole(self, first: int, last: int) -> bool:
        """A guard may stay at either end. So may a fixed `return`, or a flag that is set last."""
        before, after = self.statements[:first], self.statements[last:]
        return (
            len(before) < 2
            and len(after) <= 2
            and all(each.is_guard and each.controls for each in before)
            and all((each.is_guard and each.controls) or self._is_fixed(each) for each in after)
        )

    def _is_fixed(self, statement: StatementSummary) -> bool:
        text = " ".join(self._body.parsed.text(statement.node).split())
        return bool(_FIXED_RETURN.fullmatch(text) or _FLAG.fullmatch(text))

    def _is_work_of_loop(self, first: int, last: int) -> bool:
        lines = [each.lines for each in self.statements]
        rest = (*self.statements[:first], *self.statements[last:])
        return (
            sum(lines[first:last]) >= _LEAST_SHARE_OF_A_LOOP * sum(lines)
            and not any(each.is_step for each in rest)
            and self._is_boundary(first)
            and self._is_boundary(last)
        )

    def _is_boundary(self, at: int) -> bool:
        """Where the author marked no paragraphs, the end of a control statement will do."""
        return self.opens_paragraph(at) or (
            not self._has_paragraphs and bool(self.statements[at - 1].controls)
        )

    def _is_section(self, first: int, last: int) -> bool:
        run, inner = self.statements, self.statements[first + 1 : last]
        if not run[first].follows_comment or not self.opens_paragraph(last):
            return False
        if any(each.follows_comment for each in inner):
            # A comment that opens a paragraph ranks above those within it.
            is_heading = run[first].follows_blank_line and (last == len(run) or run[last].follows_blank_line)
            return is_heading and not any(each.follows_blank_line for each in inner)
        ends_at_next = last < len(run) and run[last].follows_comment
        return self._hangs_together(first, last) and (
            ends_at_next or not any(each.follows_blank_line for each in inner)
        )

    def _hangs_together(self, first: int, last: int) -> bool:
        """Whether each further paragraph goes on with something that the earlier ones made."""
        run, made = self.statements, 0
        starts = [at for at in range(first, last) if at == first or run[at].follows_blank_line]
        for start, end in pairwise([*starts, last]):
            if start > first and not any(each.used & made for each in run[start:end]):
                return False
            for each in run[start:end]:
                made |= each.made
        return True

    def _is_paragraph(self, first: int, last: int) -> bool:
        inside = self.statements[first:last]
        return (
            self._has_paragraphs
            and self.opens_paragraph(first)
            and self.opens_paragraph(last)
            and not any(each.follows_blank_line or each.follows_comment for each in inside[1:])
            and sum(each.is_step for each in inside) <= _MOST_STEPS_OF_A_PARAGRAPH
        )

    def _is_unbroken(self, first: int, last: int) -> bool:
        """Whether it spans few paragraphs, and ends none of them early after starting another."""
        inner = self.statements[first + 1 : last]
        breaks = sum(each.follows_blank_line for each in inner)
        return breaks == 0 or (breaks <= 2 and self.opens_paragraph(last))

    def _starts_within_a_thought(self, first: int, last: int) -> bool:
        """Whether a comment in it opens a new paragraph, while it does not start with one itself."""
        inner = self.statements[first + 1 : last]
        is_headed = self.statements[first].follows_comment
        return not is_headed and any(each.follows_comment and each.follows_blank_line for each in inner)

    def _leaves_a_jump_behind(self, first: int, last: int) -> bool:
        """If its only jump is at one end, the caller had better make that jump itself."""
        inside = self.statements[first:last]
        jumping = [each for each in inside if each.jumps]
        if len(jumping) != 1 or len(inside) == 1 or jumping[0] not in (inside[0], inside[-1]):
            return False
        (only,) = jumping
        if returns_value(only.node):
            return _FIXED_RETURN.fullmatch(self._body.parsed.text(only.node)) is not None
        return only.is_guard


def _makers_of(statements: Sequence[StatementSummary], results: int) -> list[StatementSummary]:
    """Those that go into the results, or that give up on them."""
    makers, needed = [], results
    for each in reversed(statements):
        if each.made & needed or (each.is_guard and each.used & needed):
            makers.append(each)
            needed |= each.used
    return makers


def _is_one_step(statements: Sequence[StatementSummary]) -> bool:
    """Whether one control statement is most of it, and each of the others feeds that or goes on from it."""
    main = max(statements, key=lambda each: each.lines)
    if not main.controls or main.lines < _LEAST_SHARE_OF_ONE_STEP * sum(each.lines for each in statements):
        return False
    at = statements.index(main)
    if len(_makers_of(statements[:at], main.used)) < at:
        return False
    own = main.written
    for each in statements[:at]:
        own |= each.declared
    for each in statements[at + 1 :]:
        if not each.used & own or each.follows_comment or (each.is_step and each.follows_blank_line):
            return False
        own |= each.declared
    return True
