"""Lets a branch that returns early become `return helper();`, where the function would end in a fixed value.

The helper gets a copy of that last `return`, so it needs no flag, null or out-parameter to say how it left.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from refactorscore.refactor.extract_function.arms import Arm, arm_holding, arms_of
from refactorscore.refactor.extract_function.exits import Ending, Exits, is_fixed_value, returns_value
from refactorscore.refactor.extract_function.layout import end_with_comment
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.completion import completes
from refactorscore.semantic.flow.graph import destination
from refactorscore.syntax.declarators import text_of
from refactorscore.text.snapshot import Span

_BREAK = re.compile(rb"(?:\s*\})?(\s*break\s*;)")
_SUCCESS = re.compile(r"(?:\w+::)*\w*Status::OK\(\)|absl::OkStatus\(\)")
_COVERS_ALL = re.compile(r"\bdefault\b|\bnull\b|\bcase [\w.]+(?: \w|[(<])")
"""A Java `switch` with patterns or `null` has to cover every value, even without a `default`."""


def with_final_return(body: AnalysedBody, statements: Sequence[Node], exits: Exits) -> Exits:
    """`exits` itself, unless the statements are such a branch."""
    parsed = body.parsed
    arm = arm_holding(parsed, statements[0])
    is_only_returning = len(exits.ways) == 1 and not exits.caller_jump and not exits.ways[0].hidden
    if not (arm and arm.statements == tuple(statements) and is_only_returning):
        return exits
    value = destination(body.flow.after[statements[-1]]).code
    final = value.parent if value else None
    if value is None or final is None or not all(map(returns_value, (final, *exits.ways[0].jumps))):
        return exits
    between = Span(arm.span.end, final.end_byte)
    if (
        final.start_byte < between.start
        or not (is_fixed_value(body, text_of(value)) or _SUCCESS.fullmatch(text_of(value)))
        or parsed.repairs_in(between)
        or any(map(between.overlaps, body.hazards.conditionals))
        or (arm.condition is None and b"->" in parsed.code[arm.start : arm.span.start])
        or not (_closing_break(body, arm) or _ends_choice(arm))
        or not _leaves_a_way_on(body, arm)
    ):
        return exits
    return replace(
        exits,
        ending=Ending.RETURNS,
        ways=(),
        live=0,
        live_on_completion=0,
        final_return=f"return {text_of(value)};",
        spare_break=_closing_break(body, arm),
    )


def _closing_break(body: AnalysedBody, arm: Arm) -> Span | None:
    """None also if a comment stands before it, which would be left with nothing to explain."""
    found = _BREAK.match(body.parsed.lexed.source, end_with_comment(body.parsed, arm.span.end))
    is_own = found and arm.choice.type != "if_statement" and found.end() < arm.choice.end_byte
    return Span(*found.span(1)) if found and is_own else None


def _ends_choice(arm: Arm) -> bool:
    """Whether it runs straight to the end of the `if` or the `switch`."""
    node: Node | None = arm.statements[-1]
    while node is not None and node != arm.choice and node.next_named_sibling is None:
        node = node.parent
    is_consequence = node is not None and node.parent is not None and node.parent.type == "if_statement"
    return node == arm.choice or is_consequence


def _leaves_a_way_on(body: AnalysedBody, arm: Arm) -> bool:
    """Java refuses unreachable code, so one way through has to stay, whatever else is extracted."""
    if not _covers_every_value(body, arm.choice):
        return True

    def runs_on(other: Arm) -> bool:
        if other.choice.type != "if_statement":
            found = _BREAK.match(body.parsed.lexed.uncommented, other.span.end)
            return found is not None and found.end() < other.choice.end_byte
        return _ends_choice(other) and completes(body, other.statements[-1]) is True

    def rank(other: Arm) -> tuple[bool, int]:
        jumps = body.flow.jumps_out_of(other.span)
        return any(returns_value(each.statement) for each in jumps), other.span.end - other.span.start

    staying = min(filter(runs_on, arms_of(body.parsed, arm.choice)), key=rank, default=arm)
    return staying != arm


def _covers_every_value(body: AnalysedBody, choice: Node) -> bool:
    if choice.type != "if_statement":
        cases = (choice.child_by_field_name("body") or choice).named_children
        labels = (
            label for each in cases for label in each.children if label.type in ("default", "switch_label")
        )
        return any(_COVERS_ALL.search(text_of(each)) for each in labels)
    link: Node | None = choice
    while link is not None and link.type in ("if_statement", "else_clause"):
        link = (
            link.named_children[-1] if link.type == "else_clause" else link.child_by_field_name("alternative")
        )
    return link is not None
