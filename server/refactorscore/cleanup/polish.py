"""The smaller steps that follow the extractions: flatter `if` statements, and names for long conditions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from refactorscore.cleanup.draft import Draft
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action
from refactorscore.refactor.decompose_conditional import DECOMPOSE_CONDITIONAL
from refactorscore.refactor.flatten.guard_clause import GUARDS
from refactorscore.refactor.flatten.merge_ifs import MERGES
from refactorscore.refactor.flatten.remove_else import ELSES
from refactorscore.smells.body import count_lines
from refactorscore.syntax.expressions import without_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

_SHORT_CIRCUIT = re.compile(rb"&&|\|\|")
_EFFECT = re.compile(rb"[(,]\s*&\w|[^=!<>]=[^=]|\+\+|--")
_ENDS_PROGRAM = re.compile(rb"\b(?:_?exit|abort) ?\(")
_ENDS_IN_A_JUMP = re.compile(rb"\b(?:return|continue|break|goto|throw)\b[^;]*;[\s}]*\Z")
_FEWEST_LINES_LIFTED = 7
_MOST_OPERATORS_MERGED = 1
_WIDEST_MERGED = 64
_FEWEST_OPERATORS_NAMED = 4


def flattenings(draft: Draft, function: Function) -> Iterator[Action]:
    """Those that a reviewer would ask for. A short branch reads as well either way, so it stays."""
    parsed = draft.current
    controls = [each.start_byte for each in parsed.nodes(function.body, parsed.grammar.nesting)]
    if len(controls) < 2:
        return
    for action, lifted in MERGES.places(parsed, function, draft):
        inner = parsed.tree.root_node.named_descendant_for_byte_range(*lifted)
        condition = inner.child_by_field_name("condition") if inner else None
        heads = Span(action.span.start, condition.end_byte) if condition else action.span
        has_comment = any(heads.overlaps(each) for each in parsed.lexed.comments)
        fits_a_line = len(b" ".join(parsed.code[slice(*heads)].split())) <= _WIDEST_MERGED
        if _operators_in(draft, heads) <= _MOST_OPERATORS_MERGED and fits_a_line and not has_comment:
            yield action
    for flattening in (GUARDS, ELSES):
        for action, lifted in flattening.places(parsed, function, draft):
            is_nested = any(map(lifted.touches, controls))
            is_long = count_lines(parsed.lexed.skeleton[slice(*lifted)]) >= _FEWEST_LINES_LIFTED
            if is_long and is_nested and _reads_better(draft, function, action, lifted):
                yield action


def _reads_better(draft: Draft, function: Function, action: Action, lifted: Span) -> bool:
    parsed = draft.current
    statement = next(
        each
        for each in reversed(parsed.nodes(function.body, ("if_statement",)))
        if span_of(each).contains(Span(action.span.start, action.span.start + 1))
    )
    head = span_of(statement.child_by_field_name("condition") or statement)
    rest = parsed.lexed.skeleton[lifted.end : statement.end_byte]
    if _ENDS_PROGRAM.search(rest) or _starts_with_c_declaration(draft, lifted):
        return False
    new_heads = (
        edit.text.partition("\n")[0]
        for file in action.edits()
        for edit in file.edits
        if edit.span.start < head.end
    )
    line = Span(head.end, parsed.snapshot.line_span(parsed.snapshot.line_of(head.end)).end)
    # A comment behind the condition would no longer fit the inverted one.
    if (
        any("!(" in each for each in new_heads)
        or _operators_in(draft, head) > 1
        or any(map(line.overlaps, parsed.lexed.comments))
    ):
        return False
    if _ENDS_IN_A_JUMP.search(rest):
        return True
    block, previous = statement.parent, statement.prev_named_sibling
    is_own = (
        block is not None
        and block.parent is not None
        and (block == function.body or block.parent.type in parsed.grammar.loops)
    )
    is_rung = (
        previous is not None and previous.type == "if_statement" and _subject(previous) == _subject(statement)
    )
    is_most = 4 * (lifted.end - lifted.start) > 3 * (action.span.end - action.span.start)
    fills_block = block is not None and 2 * (lifted.end - lifted.start) > block.end_byte - block.start_byte
    return is_own and is_most and fills_block and not is_rung


def _subject(statement: Node) -> list[bytes]:
    return re.findall(rb"\w+", statement.children[1].text or b"")[:1]


def _starts_with_c_declaration(draft: Draft, block: Span) -> bool:
    """Many C projects want declarations at the top of a block, and lifting would put a statement above."""
    parsed = draft.current
    start = block.trimmed(parsed.code).start
    node = parsed.tree.root_node.named_descendant_for_byte_range(start, parsed.code.find(b";", start) + 1)
    return parsed.language is Language.C and node is not None and node.type == "declaration"


def long_conditions(draft: Draft, function: Function, excess: int | None) -> Iterator[Action]:
    """The longest first. A shorter one will do if it rids the function of its `excess` of decisions.

    With no `excess`, only a condition with a third of the function's decisions will do.
    """
    parsed = draft.current
    fewest = function.complexity // 3 if excess is None else min(_FEWEST_OPERATORS_NAMED, excess)
    statements = parsed.nodes(function.body, ("if_statement", "while_statement"))
    heads = filter(None, (each.child_by_field_name("condition") for each in statements))
    spans = (span_of(without_parentheses(each.named_children[-1])) for each in heads if each.named_children)
    for span in sorted(spans, key=lambda each: -_operators_in(draft, each)):
        has_effect = _EFFECT.search(parsed.lexed.skeleton, *span)
        if (
            _operators_in(draft, span) >= max(fewest, 2 if excess else _FEWEST_OPERATORS_NAMED)
            and not has_effect
        ):
            action = catalog.plan(parsed, DECOMPOSE_CONDITIONAL, span, draft)
            if isinstance(action, Action):
                yield action


def _operators_in(draft: Draft, span: Span) -> int:
    return len(_SHORT_CIRCUIT.findall(draft.current.lexed.skeleton, *span))
