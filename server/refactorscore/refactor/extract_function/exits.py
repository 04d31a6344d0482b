"""The ways in and out of a run of statements, and how a call can stand for them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.uses.noreturn import never_returns
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.graph import Jump, Step, destination
from refactorscore.semantic.types.written import return_type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.tokens import is_spelled
from refactorscore.text.snapshot import Span

JUMPS = ("break_statement", "continue_statement", "goto_statement", "return_statement")
_NEVER_RETURNS = re.compile(r"(?:std::)?(?:abort|_?exit|terminate|longjmp|(?:__builtin_)?unreachable) ?\(")
_CONSTANT = re.compile(r"""\(?-?(?:\d[\w.]*|[A-Z][A-Z\d_]*|true|false|null|nullptr|""|'.')\)?""")


class Ending(Enum):
    CONTINUES = auto()
    """Every way out leads to one place, so any jump becomes a `return`."""
    RETURNS = auto()
    """Every way out returns the function's result."""
    SIGNALS = auto()
    """The ways out lead to several places. The new function tells its caller which jump to make."""


class Way(NamedTuple):
    """Jumps out of the code that the caller makes with one statement."""

    text: str
    jumps: tuple[Node, ...]
    has_value: bool
    """They return values that the new function has to hand on."""
    live: int
    """The variables whose value is needed where they lead."""
    hidden: tuple[str, ...] = ()
    """The values that macros return."""


@dataclass(frozen=True)
class Exits:
    ending: Ending
    jumps: tuple[Node, ...]
    """The statements that leave."""
    completes: bool
    """Whether control can reach the end of the last statement."""
    caller_jump: str
    """The jump that the caller makes last, if the code never reaches the next statement."""
    ways: tuple[Way, ...]
    """The jumps that it makes only when it is told to."""
    exposed: int
    """The variables whose earlier value the statements may read."""
    untouched: int
    """Those that may still have their earlier value on a way out where it is needed."""
    live: int
    """Those whose value is needed afterwards."""
    live_on_completion: int
    """Those of them that are needed when the caller takes none of the `ways`."""
    live_in_handlers: int
    final_return: str = ""
    """The old function's last `return`, if the new one repeats it wherever the code would have run on."""
    spare_break: Span | None = None
    """The `break` that could no longer be reached then."""


def find_exits(
    body: AnalysedBody, statements: Sequence[Node], span: Span, hidden: Sequence[str] = ()
) -> Exits:
    """`hidden` holds the values that macros in the code return."""
    flow = body.flow
    _check_entries(body, span)
    entry, after = flow.entry[statements[0]], flow.after[statements[-1]]
    jumps = flow.jumps_out_of(span)
    exposed, untouched, completes = _trace(entry, span, {flow.entry[jump.statement] for jump in jumps})
    ending, ways, last = _ending(body, jumps, completes, after)
    if hidden and ending is not Ending.RETURNS:
        returns = tuple(each.statement for each in jumps if returns_value(each.statement))
        others = (each for each in ways if each.jumps[0] not in returns)
        ending, ways = Ending.SIGNALS, (Way("return", returns, True, 0, tuple(hidden)), *others)
    live_on_completion = last.live if last else after.live * (ending is not Ending.RETURNS)
    live = live_on_completion
    for way in ways:
        live |= way.live
    in_handlers = 0
    for handler in entry.handlers:
        in_handlers |= handler.live
    leaving = tuple(jump.statement for jump in jumps)
    caller_jump = last.text if last else ""
    return Exits(
        ending,
        leaving,
        completes,
        caller_jump,
        ways,
        exposed,
        untouched,
        live,
        live_on_completion,
        in_handlers,
    )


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
                untouched |= arriving & _needed_at(target)
                completes |= position > 0 or step not in leaving
    return exposed, untouched, completes


def _needed_at(step: Step) -> int:
    needed = step.live
    for handler in step.handlers:
        needed |= handler.live
    return needed


def _ending(
    body: AnalysedBody, jumps: Sequence[Jump], completes: bool, after: Step
) -> tuple[Ending, tuple[Way, ...], Way | None]:
    """Also the ways that depend on a signal, and the one that is taken otherwise."""
    # Code that seems to run off the end of a function with a result calls something that never returns.
    is_dead_end = (
        body.language.traits.has_pointers
        and destination(after) is body.flow.exit
        and body.function.name != "main"
        and (
            never_returns(body)
            or (any(returns_value(each.statement) for each in body.flow.jumps) and not _is_void(body))
        )
    )
    if jumps and all(returns_value(each.statement) for each in jumps) and (not completes or is_dead_end):
        return Ending.RETURNS, (), None
    if (not jumps and not completes) or (completes and is_dead_end):
        raise RefusedError("The code never completes normally")
    # A `goto` has to stay, or its label would be left unused.
    leaving = [
        each
        for each in jumps
        if not is_bare_jump(each.statement)
        or each.statement.type == "goto_statement"
        or destination(each.target) is not destination(after)
    ]
    ways = _ways(body, leaving)
    last = None
    if not completes and len(leaving) == len(jumps):
        last = next(each for each in reversed(ways) if not each.has_value)
        ways.remove(last)
    return (Ending.SIGNALS if ways else Ending.CONTINUES), tuple(ways), last


def _is_void(body: AnalysedBody) -> bool:
    type = return_type(body.parsed, body.function.node)
    return type is None or type.is_deduced or body.types.resolved(type).is_void


def _ways(body: AnalysedBody, jumps: Sequence[Jump]) -> list[Way]:
    grouped: dict[str, list[Jump]] = defaultdict(list)
    for jump in jumps:
        grouped["return" if returns_value(jump.statement) else text_of(jump.statement)].append(jump)
    ways = []
    for key, group in grouped.items():
        statements = tuple(each.statement for each in group)
        text = min((" ".join(body.parsed.text(each).split()) for each in statements), key=len)
        values = {text_of(each.named_children[0]) for each in statements if key == "return"}
        is_fixed = len(values) == 1 and all(is_fixed_value(body, each) for each in values)
        ways.append(Way(text, statements, bool(values) and not is_fixed, group[0].target.live))
    return ways


def is_fixed_value(body: AnalysedBody, text: str) -> bool:
    """Whether it means the same value anywhere in the function, and beside it."""
    return _CONSTANT.fullmatch(text) is not None and _is_fixed(body, text.strip("(-)"))


def _is_fixed(body: AnalysedBody, name: str) -> bool:
    macro = body.macros.effects(name)
    return (macro is None or not macro.names - {"NULL"} or macro.is_constant) and not any(
        each.name == name for each in body.scopes.variables
    )


def returns_value(statement: Node) -> bool:
    return statement.type == "return_statement" and statement.named_child_count > 0


def ends_program(statement: Node) -> bool:
    return statement.type == "expression_statement" and _NEVER_RETURNS.match(text_of(statement)) is not None


def is_bare_jump(statement: Node) -> bool:
    return statement.type in JUMPS and not returns_value(statement)
