"""Finds a value that moved code never returns, so that it can mean "go on", as 0 does among error codes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from refactorscore.semantic.constants import enumerators_beside, integer_value, is_error_number
from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.flow.fixed_results import fixed_result
from refactorscore.semantic.flow.hidden_returns import NOT_OK, NOT_ZERO
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.statuses import makes_error, success_of
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of, without_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import ClassKind, span_of
from refactorscore.text.snapshot import Span

_NEVER_NULL = (
    *("string_literal", "object_creation_expression", "array_creation_expression", "this"),
    *("lambda_expression", "class_literal"),
)
_JAVA_FACTORY = re.compile(
    r"(?:Optional|Collections|List|Set|Map|Arrays)\.(?:empty\w*|of\w*|singleton\w*|asList)"
)
_SMALL = 128
"""A constant below this keeps its value in any integer type."""
_FITS_INT = 2**15


def null_of(body: AnalysedBody) -> str:
    if body.language is Language.JAVA:
        return "null"
    if body.language is Language.CPP and b"nullptr" in body.parsed.code:
        return "nullptr"
    return "NULL" if b"NULL" in body.parsed.code else "0"


def mark_for(
    body: AnalysedBody, type: Type, exits: Sequence[tuple[Node, Node | Variable]], hidden: Sequence[str] = ()
) -> str | None:
    """Zero or null as the project spells it, if no exit has that value. Each exit is a jump and its value."""
    meaning = body.types.resolved(type)
    if body.c.is_status(type):
        are_errors = set(hidden) <= {NOT_OK} and all(_is_set(body, type, *each, []) for each in exits)
        return success_of(body.types, type) if are_errors else None
    is_enum = not meaning.layers and not meaning.is_arithmetic
    if (
        not body.types.is_scalar(type)
        or meaning.is_reference
        or meaning.base in ("float", "double", "long double")
    ):
        return None
    names: list[str] = []
    if not all(_is_set(body, type, jump, value, names) for jump, value in exits):
        return None
    is_int = meaning.unqualified() == Type("int")
    if not all(is_int if each == NOT_ZERO else _is_set_number(body, type, each, names) for each in hidden):
        return None
    if meaning.is_pointer or type.is_java:
        return null_of(body)
    if meaning.base in ("bool", "_Bool"):
        return "false" if body.language.traits.has_bool or b"false" in body.parsed.code else "0"
    zeros = [name for name in names if integer_value(body, name) == 0 and name.isidentifier()]
    zeros += (
        other for name in names for other, value in enumerators_beside(body, name).items() if value == 0
    )
    if body.language is Language.CPP and is_enum:
        return None
    return zeros[0] if zeros and (body.language is Language.C or zeros[0] in names) else "0"


def _is_set(body: AnalysedBody, type: Type, jump: Node, value: Node | Variable, names: list[str]) -> bool:
    """Whether the value is surely neither zero nor null. The constants that show it are added to `names`."""
    variable = value if isinstance(value, Variable) else body.scopes.variable_of(without_parentheses(value))
    if variable is None:
        return isinstance(value, Node) and _is_set_constant(body, type, without_parentheses(value), names)
    own = body.types.of_variable(variable)
    if own is None or (own.unqualified() != type and not type.is_java) or variable not in body.bit:
        return False
    if lasts(variable) or own.is_volatile or any(each.escapes for each in body.accesses_of[variable]):
        return False
    for node, reach in _facts_before(jump):
        if any(reach.start <= label < reach.end for _, label in body.flow.landings):
            return False
        if any(each.variable is variable and each.writes for each in body.accesses_in(reach)):
            return False
        if _shows_set(body, type, node, variable, names):
            return True
    return False


def _is_set_constant(body: AnalysedBody, type: Type, value: Node, names: list[str]) -> bool:
    if type.is_java:
        if value.type == "method_invocation":
            return (
                _JAVA_FACTORY.fullmatch(text_of(value).partition("(")[0]) is not None
                and value.children[0].type == "identifier"
            )
        if value.type == "field_access":
            owner = body.types.lookup.type_named(text_of(value.children[0]))
            fields = owner.symbol.fields if owner and owner.symbol.kind is ClassKind.ENUM else ()
            return any(
                each.name == text_of(value.children[-1]) and "enumerator" in each.modifiers for each in fields
            )
        return value.type in _NEVER_NULL or operator_of(value) == "+"
    if body.c.is_status(type):
        return value.type == "call_expression" and makes_error(text_of(value.children[0]))
    return value.type == "string_literal" or _is_set_number(
        body, type, fixed_result(body, value) or text_of(value), names
    )


def _is_set_number(body: AnalysedBody, type: Type, text: str, names: list[str]) -> bool:
    names.append(text.lstrip("-"))
    number = integer_value(body, text)
    limit = _FITS_INT if body.types.resolved(type).base in ("int", "long") else _SMALL
    return is_error_number(text) or 0 < abs(number or 0) < limit


def _facts_before(jump: Node) -> Iterator[tuple[Node, Span]]:
    """The statements and tests that lead straight to a jump, nearest first, each with the code after it."""
    node = jump
    while (parent := node.parent) is not None:
        if parent.type in ("compound_statement", "block"):
            for earlier in reversed(parent.named_children):
                if earlier.end_byte <= node.start_byte:
                    yield earlier, Span(earlier.end_byte, jump.start_byte)
        elif parent.type == "if_statement" and parent.child_by_field_name("consequence") == node:
            tests = [parent.child_by_field_name("condition") or parent]
            while tests:
                test = without_parentheses(tests.pop())
                if operator_of(test) == "&&":
                    tests += test.named_children
                else:
                    yield test, Span(test.end_byte, jump.start_byte)
        else:
            return
        node = parent


def _shows_set(body: AnalysedBody, type: Type, node: Node, variable: Variable, names: list[str]) -> bool:
    def is_variable(operand: Node) -> bool:
        operand = without_parentheses(operand)
        return (
            body.scopes.variable_of(operand.children[0] if operator_of(operand) == "=" else operand)
            is variable
        )

    if body.hazards.is_conditional(node.start_byte) or body.parsed.repairs_in(span_of(node)):
        return False
    if node.type == "expression_statement":
        change = node.children[0]
        is_assigned = operator_of(change) == "=" and is_variable(change)
        return is_assigned and _is_set_constant(body, type, change.children[-1], names)
    if body.c.is_status(type):
        return "".join(text_of(node).split()) == f"!{variable.name}.ok()"
    if is_variable(node):
        return not type.is_java
    operator = operator_of(node)
    if node.type != "binary_expression" or not is_variable(node.children[0]):
        return False
    other = text_of(node.children[-1])
    names.append(other)
    number = integer_value(body, other)
    if number is None or (type.is_java and other != "null"):
        return False
    return operator in ("!=", "<", ">") if number == 0 else operator == "==" and abs(number) < _SMALL
