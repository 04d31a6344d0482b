"""The ways in and out of a run of statements, and how a call can stand for them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.graph import Jump, Step, destination
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.tokens import is_spelled
from refactorscore.text.snapshot import Span

JUMPS = ("break_statement", "continue_statement", "goto_statement", "return_statement")
_CONSTANT = re.compile(r"""\(?-?(?:\d[\w.]*|[A-Z][A-Z\d_]*|true|false|null|nullptr|""|'.')\)?""")


class Ending(Enum):
    CONTINUES = auto()
    """Every way out leads to one place, so any jump becomes a `return`."""
    RETURNS = auto()
    """Every way out returns the function's result."""
    SIGNALS = auto()
    """Some ways out take one and the same jump. The new function returns false, and its caller jumps."""


@dataclass(frozen=True)
class Exits:
    ending: Ending
    jumps: tuple[Node, ...]
    """The statements that leave."""
    completes: bool
    """Whether control can reach the end of the last statement."""
    caller_jump: str
    """The jump that the caller has to make, if any."""
    exposed: int
    """The variables whose earlier value the statements may read."""
    untouched: int
    """Those that may still have their earlier value on the way out."""
    live: int
    """Those whose value is needed afterwards."""
    live_in_handlers: int


def find_exits(body: AnalysedBody, statements: Sequence[Node], span: Span) -> Exits:
    flow = body.flow
    _check_entries(body, span)
    entry, after = flow.entry[statements[0]], flow.after[statements[-1]]
    jumps = flow.jumps_out_of(span)
    exposed, untouched, completes = _trace(entry, span, {flow.entry[jump.statement] for jump in jumps})
    ending, caller_jump = _ending(body, jumps, after if completes else None, after)
    live = after.live if completes else 0
    for jump in jumps:
        live |= jump.target.live
    in_handlers = 0
    for handler in entry.handlers:
        in_handlers |= handler.live
    leaving = tuple(jump.statement for jump in jumps)
    return Exits(ending, leaving, completes, caller_jump, exposed, untouched, live, in_handlers)


def _check_entries(body: AnalysedBody, span: Span) -> None:
    if any(span.start <= to < span.end and not span.start <= at < span.end for at, to in body.flow.landings):
        raise RefusedError("A `goto` or a `switch` jumps into the middle of the code")
    skeleton, whole = body.parsed.lexed.skeleton, body.function.span
    for name, label in body.flow.labels.items():
        outside = (Span(whole.start, span.start), Span(span.end, whole.end))
        if span.start <= label.offset < span.end and (
            body.hazards.unknown_jumps or any(is_spelled(name, skeleton, each) for each in outside)
        ):
            raise RefusedError(f"The label `{name}` may be used from outside the code")


def _trace(entry: Step, span: Span, leaving: set[Step]) -> tuple[int, int, bool]:
    """Follows which variables may still hold the value that they had on entry."""
    fresh = {entry: -1}
    exposed = untouched = 0
    completes = False
    pending = [entry]
    while pending:
        step = pending.pop()
        before = fresh[step]
        exposed |= step.reads & before
        after = before & ~step.kills
        for position, target in enumerate((*step.next, *step.handlers)):
            is_normal = position < len(step.next)
            arriving = after if is_normal else before
            if span.start <= target.offset < span.end:
                if target not in fresh or arriving & ~fresh[target]:
                    fresh[target] = fresh.get(target, 0) | arriving
                    pending.append(target)
            elif is_normal:
                untouched |= arriving
                completes |= position > 0 or step not in leaving
    return exposed, untouched, completes


def _ending(
    body: AnalysedBody, jumps: Sequence[Jump], completion: Step | None, after: Step
) -> tuple[Ending, str]:
    if not jumps:
        if completion is None:
            raise RefusedError("The code never completes normally")
        return Ending.CONTINUES, ""
    statements = [jump.statement for jump in jumps]
    if any(each.type == "goto_statement" for each in statements):
        raise RefusedError("A `goto` leaves the code")
    values = [each.named_children[0] for each in statements if returns_value(each)]
    if len(values) == len(statements) and completion is None:
        return Ending.RETURNS, ""
    written = {" ".join(body.parsed.text(each).split()) for each in statements}
    if len({text_of(each) for each in statements}) > 1:
        raise RefusedError("The code can be left in several different ways")
    jump = min(written, key=len)
    if values:
        if not _CONSTANT.fullmatch(text_of(values[0])) or not _is_fixed(
            body, text_of(values[0]).strip("(-)")
        ):
            raise RefusedError("The code returns a result on some paths but not on all")
        return Ending.SIGNALS, jump
    if destination(jumps[0].target) is destination(after):
        return Ending.CONTINUES, ""
    return (Ending.SIGNALS if completion else Ending.CONTINUES), jump


def _is_fixed(body: AnalysedBody, name: str) -> bool:
    macro = body.macros.effects(name)
    return (macro is None or not macro.names - {"NULL"} or macro.is_constant) and not any(
        each.name == name for each in body.scopes.variables
    )


def returns_value(statement: Node) -> bool:
    return statement.type == "return_statement" and statement.named_child_count > 0


def is_bare_jump(statement: Node) -> bool:
    return statement.type in JUMPS and not returns_value(statement)
