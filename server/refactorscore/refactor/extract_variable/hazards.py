"""What else can stop an expression from moving in front of its statement."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_variable.effects import EFFECT_READERS
from refactorscore.refactor.uses.constants import check_stands_alone, may_need_constant
from refactorscore.refactor.uses.occurrences import calls_around, words_in
from refactorscore.semantic.attributes import Decoration
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.standard_names import (
    C_FUNCTIONS,
    CPP_READERS,
    FRAME_NAMES,
    KEYWORDS,
    PLACE_NAMES,
)
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import with_parentheses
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
    if _is_discarded(expression):
        raise RefusedError("The value of the expression is not used")
    for access in body.accesses_in(span_of(expression)):
        if body.decoration(access.variable) is Decoration.UNKNOWN:
            raise RefusedError(f"An attribute or a macro may change the type of `{access.variable.name}`")
    for variable in body.scopes.variables:
        if head.contains(span_of(variable.name_node)):
            inside = [
                span_of(expression).contains(span_of(each)) for each in (variable.name_node, *variable.uses)
            ]
            if any(inside) and not all(inside):
                raise RefusedError(f"`{variable.name}` is declared in the same statement")
    if body.language is Language.JAVA and parsed.nodes(expression, ("assignment_expression",)):
        raise RefusedError("The expression assigns to a variable")
    check_stands_alone(parsed, parsed.text(expression))
    if body.language.traits.has_preprocessor:
        _check_macros(body, head, span_of(expression))
    if parsed.nodes(expression, ("compound_statement",)):
        raise RefusedError("The expression holds statements")
    if body.language is Language.CPP:
        _check_no_jump_past(body, statement)


def _is_discarded(expression: Node) -> bool:
    """Whether it is an operand of a comma that only runs for its effects."""
    node = with_parentheses(expression)
    while (parent := node.parent) is not None and parent.type == "comma_expression":
        if parent.named_children[0] == node:
            return True
        node = with_parentheses(parent)
    return parent is not None and parent.type in ("expression_statement", "for_statement")


def check_callees(body: AnalysedBody, expression: Node) -> None:
    """Only a function is sure to evaluate its arguments, once, and to care for nothing but their values."""
    if not body.language.traits.has_preprocessor:
        return
    lookup, effects = body.types.lookup, EFFECT_READERS[body.language](body).of(expression)
    for name, _ in calls_around(body.parsed, expression.start_byte):
        is_own = body.scopes.lookup(name, expression.start_byte) or name == body.function.name
        if body.macros.effects(name):
            raise RefusedError(f"The macro `{name}` decides whether and how often the expression runs")
        if (
            is_own
            or name in KEYWORDS[body.language]
            or name in C_FUNCTIONS
            or body.macros.is_declared(name)
            or lookup.methods_named(name)
        ):
            continue
        if name.startswith("_"):
            raise RefusedError(f"`{name}` may belong to the compiler, and need its argument as it is written")
        if body.language is Language.C and _may_be_constant(body, expression):
            raise RefusedError(f"`{name}` is declared nowhere, and may need a constant")
        if effects.stores and lookup.headers.missing and name not in CPP_READERS:
            header = lookup.headers.missing[0]
            raise RefusedError(
                f"`{name}` may be a macro from {header}, which was not found, and skip the expression"
            )


def check_stays_constant(body: AnalysedBody, expression: Node, type: Type) -> None:
    """A `const` variable is a constant in C++ only if it is an integer."""
    meaning = body.types.resolved(type)
    is_integer = (
        body.types.is_scalar(type)
        and not meaning.layers
        and meaning.base.split()[-1] not in ("float", "double")
    )
    if (
        body.language is Language.CPP
        and not is_integer
        and may_need_constant(expression)
        and _may_be_constant(body, expression)
    ):
        raise RefusedError("The expression may have to be a constant, which the variable would not be")


def _may_be_constant(body: AnalysedBody, expression: Node) -> bool:
    def is_fixed(name: Node) -> bool:
        variable, type = body.scopes.variable_of(name), body.types.of(name)
        if variable:
            return variable.kind is not VariableKind.PARAMETER and (type is None or type.is_const)
        found = body.types.lookup.functions(text_of(name))
        if found:
            return any("constexpr" in each.symbol.modifiers for each in found)
        return type is None or type.is_const or text_of(name).isupper()

    return all(map(is_fixed, body.parsed.nodes(expression, ("identifier",))))


def _check_macros(body: AnalysedBody, statement: Span, expression: Span) -> None:
    inside = words_in(body.parsed, expression)
    for word in sorted(words_in(body.parsed, statement)):
        effects = body.macros.effects(word)
        if word in FRAME_NAMES or (word in inside and (word in PLACE_NAMES or (effects and effects.placed))):
            raise RefusedError(f"`{word}` depends on where it stands")
        if effects and (effects.jumps or effects.declares):
            raise RefusedError(f"The macro `{word}` may jump or declare something")
        # With `#define N 1 + 2`, the tree of `N * 3` is not the one that the compiler sees.
        definitions = body.macros.definitions(word) if effects else ()
        if not all(is_one_operand(each.body) for each in definitions):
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
