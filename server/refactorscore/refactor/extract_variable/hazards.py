"""What else can stop an expression from moving in front of its statement."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.uses.occurrences import words_in
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.standard_names import FRAME_NAMES, PLACE_NAMES
from refactorscore.syntax.languages import Language
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_BRACKETED = re.compile(r"\([^()]*\)|\"(?:[^\"\\]|\\.)*\"")
_ONE_OPERAND = re.compile(r"-?[\w.']*\0*")


def check_hazards(body: AnalysedBody, expression: Node, statement: Node) -> None:
    parsed = body.parsed
    branch = statement.child_by_field_name("consequence") or statement.child_by_field_name("body")
    head = Span(statement.start_byte, branch.start_byte if branch else statement.end_byte)
    before = Span((statement.prev_sibling or statement).end_byte, statement.start_byte)
    hidden_before = [each for each in parsed.repairs_in(before) if each.kind is not RepairKind.CONDITIONAL]
    if body.function.has_error:
        raise RefusedError("The function has a syntax error")
    if parsed.repairs_in(head) or hidden_before:
        raise RefusedError("A macro or a directive is part of the statement")
    if expression.type == "comma_expression":
        raise RefusedError("The selection is a sequence of expressions")
    for variable in body.scopes.variables:
        if head.contains(span_of(variable.name_node)):
            inside = [
                span_of(expression).contains(span_of(each)) for each in (variable.name_node, *variable.uses)
            ]
            if any(inside) and not all(inside):
                raise RefusedError(f"`{variable.name}` is declared in the same statement")
    if body.language is Language.JAVA and parsed.nodes(expression, ("assignment_expression",)):
        raise RefusedError("The expression assigns to a variable")
    if body.language.traits.has_preprocessor:
        _check_macros(body, head, span_of(expression))
    if parsed.nodes(expression, ("compound_statement",)):
        raise RefusedError("The expression holds statements")
    if body.language is Language.CPP:
        _check_no_jump_past(body, statement)


def _check_macros(body: AnalysedBody, statement: Span, expression: Span) -> None:
    inside = words_in(body.parsed, expression)
    for word in sorted(words_in(body.parsed, statement)):
        effects = body.macros.effects(word)
        if word in FRAME_NAMES or (word in inside and (word in PLACE_NAMES or (effects and effects.placed))):
            raise RefusedError(f"`{word}` depends on where it stands")
        if effects and (effects.jumps or effects.declares):
            raise RefusedError(f"The macro `{word}` may jump or declare something")
        # With `#define N 1 + 2`, the tree of `N * 3` is not the one that the compiler sees.
        definitions = body.index.macros(word) if effects else ()
        if not all(is_one_operand(each.symbol.body) for each in definitions):
            raise RefusedError(f"The macro `{word}` is not in parentheses, so it may regroup the expression")


def is_one_operand(text: str) -> bool:
    count = 1
    while count:
        text, count = _BRACKETED.subn("\0", text)
    return _ONE_OPERAND.fullmatch(text.replace(" ", "")) is not None


def _check_no_jump_past(body: AnalysedBody, statement: Node) -> None:
    """C++ forbids a jump into the scope of an initialised variable."""
    holder = statement.parent or statement
    block = (holder.parent or holder) if holder.type == "case_statement" else holder
    for label in body.parsed.nodes(block, ("labeled_statement", "case_statement")):
        switch = label.parent
        while label.type == "case_statement" and switch is not None and switch.type != "switch_statement":
            switch = switch.parent
        is_inner_case = (
            label.type == "case_statement"
            and switch is not None
            and switch.start_byte >= statement.start_byte
        )
        if label.start_byte > statement.start_byte and not is_inner_case:
            raise RefusedError("A jump to a later label would pass the new declaration")
