"""Where a parameter can take the place of a constant, and which type it needs there.

A constant can do more than a variable: it may size an array, label a case, narrow silently or be checked as
a format. So only the places listed here qualify, where nothing but its value counts.
"""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.semantic.constants import integer_value
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.sites import CAPTURED, CONSTANT, MEASURED
from refactorscore.semantic.names.standard_names import C_FUNCTIONS
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.types.written import Type, return_type, spelled_type
from refactorscore.syntax.declarators import declared_name, text_of
from refactorscore.syntax.expressions import arguments_of, operator_of, with_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of

_TEXT = Type("char", ("const",)).pointer()
_CPP_TEXTS = ("std::string", "std::string_view")
_COMPUTED = ("binary_expression", "unary_expression", "parenthesized_expression")
_CHOICES = ("conditional_expression", "ternary_expression")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_FIXED = ("const", "constexpr", "static", "final")
_JAVA_NARROW = ("byte", "short", "char", "character")
_UNSIGNED = re.compile(r"\bunsigned\b(?! (?:char|short))|\b(?:size|uint(?:32|64|ptr|max))_t")


def parameter_type(body: AnalysedBody, node: Node) -> Type | None:
    """None where the constant has to stay one."""
    type = _own_type(body, node)
    needs_constant = CONSTANT | MEASURED | CAPTURED * body.language.traits.has_pointers
    if type is None or body.sites.setting_of(node) & needs_constant or body.macros.enclosing_call(node):
        return None
    if body.parsed.repairs_in(span_of(node)):
        return None
    operand = with_parentheses(node)
    is_text = type == _TEXT or type.base == "String"
    while (
        is_text
        and operand.parent
        and operand.parent.type in _CHOICES
        and operand.parent.children[0] != operand
    ):
        operand = with_parentheses(operand.parent)
    if body.language is Language.JAVA:
        return type if _fits_java(body, operand, type) else None
    if is_text:
        return type if _fits_c_text(body, operand, body.parsed.text(node)) else None
    return _c_number_type(body, operand, type)


def _own_type(body: AnalysedBody, node: Node) -> Type | None:
    type = body.types.of(node)
    if node.type == "string_literal":
        is_plain = "\\0" not in body.parsed.text(node) and "\n" not in body.parsed.text(node)
        return type.decayed() if type and is_plain else None
    if node.type.endswith("_literal") or node.type in ("true", "false"):
        return type
    if isinstance(body.types, JavaInference):
        return type if _is_java_constant(body.types, node) else None
    name = text_of(node)
    if body.macros.definitions(name):
        return type if integer_value(body, name) is not None else None
    found = body.types.lookup.globals(name)
    if len(found) != 1 or "enumerator" not in found[0].symbol.modifiers or body.types.field(name):
        return None
    return Type("int") if body.language is Language.C else type


def _is_java_constant(types: JavaInference, node: Node) -> bool:
    """Another class's field is left alone unless it is an enum's, as reading it may start that class."""
    if node.type == "identifier":
        found = types.visible_field(text_of(node), node.start_byte)
        return found is not None and {"static", "final"} <= found[1].modifiers
    owner = types.class_of(types.receiver(node.children[0])) if types.names_class(node.children[0]) else None
    found = types.field_of(owner, text_of(node.children[-1])) if owner else None
    return found is not None and "enumerator" in found[1].modifiers


def _target(body: AnalysedBody, operand: Node) -> Type | None:
    """The type of what the value is assigned to, initialises or is returned as."""
    parent, written = operand.parent, None
    if parent is None or parent.children[0] == operand:
        return None
    if parent.type == "assignment_expression":
        written = body.types.of(parent.children[0])
    elif parent.type == "return_statement" and body.parsed.function_at(operand.start_byte) is body.function:
        written = return_type(body.parsed, body.function.node)
    elif parent.type in ("init_declarator", "variable_declarator"):
        name = declared_name(parent.children[0])
        variable = body.scopes.variable_of(name) if name else None
        written = body.types.declared(variable) if variable else None
        is_text = written is not None and written == _TEXT
        if variable and not variable.specifiers.isdisjoint(_FIXED[is_text:]):
            return None
    return body.types.resolved(written) if written and not written.is_deduced else None


def _whole_computation(operand: Node) -> Node:
    while operand.parent is not None and operand.parent.type in _COMPUTED:
        operand = operand.parent
    return operand


def _varies(body: AnalysedBody, node: Node) -> bool:
    """Whether the expression is no constant, even before one of its parts becomes a parameter."""
    span = span_of(node)
    return bool(body.sites.nodes(span, "method_invocation")) or any(
        each.variable.specifiers.isdisjoint(_FIXED) or each.variable.value is None
        for each in body.accesses_in(span)
        if not each.setting & MEASURED
    )


def _fits_java(body: AnalysedBody, operand: Node, type: Type) -> bool:
    parent = operand.parent
    if parent is None or parent.type in ("argument_list", "array_access"):
        return parent is not None
    if parent.type == "method_invocation":
        return True
    if parent.type in _COMPUTED:
        whole = _whole_computation(operand)
        is_passed = whole.parent is not None and whole.parent.type == "argument_list"
        # Java interns a string that `+` makes of constants, and `==` can tell.
        is_compared = re.search(
            rb'".*[=!]=|[=!]=.*"', body.parsed.lexed.skeleton[slice(*span_of(whole))], re.S
        )
        return type.base != "boolean" and not is_compared and (_varies(body, whole) or is_passed)
    target = _target(body, operand)
    return target is not None and (target == type or target.base.lower() not in _JAVA_NARROW)


def _c_number_type(body: AnalysedBody, operand: Node, type: Type) -> Type | None:
    parent = operand.parent
    if parent is None:
        return None
    if parent.type == "argument_list":
        return type if _takes_number(body, parent, operand) else None
    if parent.type == "subscript_expression" and parent.children[0] != operand:
        return type
    if parent.type not in _COMPUTED:
        target = _target(body, operand)
        return type if target and not target.layers and body.types.is_scalar(target) else None
    if not _varies(body, _whole_computation(operand)):
        return None
    node = operand
    while node.parent is not None and node.parent.type in _COMPUTED:
        others = [body.types.of(each) for each in node.parent.named_children if each != node]
        if not all(each and body.types.is_scalar(each) for each in others):
            return None
        if operator_of(node.parent) in _COMPARISONS and others[0]:
            return _compared_type(body, operand, type, others[0], is_direct=node == operand)
        node = node.parent
    # A constant is known to fit where braces forbid narrowing, and to match the other arm's sign.
    return None if node.parent is None or node.parent.type in ("initializer_list", *_CHOICES) else type


def _compared_type(
    body: AnalysedBody, operand: Node, type: Type, other: Type, is_direct: bool
) -> Type | None:
    """A signed variable that is compared with an unsigned one draws a warning, and a constant does not."""
    meaning = body.types.resolved(other)
    if meaning.is_arithmetic and not _UNSIGNED.search(meaning.base):
        return type
    value = integer_value(body, text_of(operand))
    is_small = value is not None and 0 <= value < 2**31
    if not is_direct or meaning.layers:
        return None
    return other.unqualified() if is_small and type == Type("int") else type if type == other else None


def _takes_number(body: AnalysedBody, arguments: Node, operand: Node) -> bool:
    call = arguments.parent
    if call is None or call.type != "call_expression":
        return False
    if body.language is Language.CPP:
        return body.c.takes_copy(call, arguments.named_children.index(operand))
    name = text_of(call.children[0])
    return name in C_FUNCTIONS or body.macros.is_declared(name) or call.children[0].type != "identifier"


def _fits_c_text(body: AnalysedBody, operand: Node, text: str) -> bool:
    parent = operand.parent
    if parent is None:
        return False
    if parent.type == "argument_list":
        call = parent.parent
        return (
            "%" not in text
            and call is not None
            and _takes_text(body, call, parent.named_children.index(operand))
        )
    if parent.type == "binary_expression" and body.language is Language.CPP:
        others = (body.types.of(each) for each in parent.named_children if each != operand)
        return operator_of(parent) == "<<" or all(
            each and _holds_text(body, each, _CPP_TEXTS) for each in others
        )
    target = _target(body, operand)
    return target is not None and _holds_text(body, target)


def _holds_text(body: AnalysedBody, type: Type, classes: tuple[str, ...] = ()) -> bool:
    """With `classes`, only those count, and a pointer does not."""
    meaning = body.types.resolved(type).without_reference().unqualified()
    if meaning.layers:
        return meaning == _TEXT and not classes
    if meaning.base in _CPP_TEXTS or classes:
        return meaning.base in _CPP_TEXTS
    constructors = body.types.lookup.possible_methods(meaning.base, meaning.base)
    taken = [
        spelled_type(each.parameter_types[0], Language.CPP) for each in constructors if each.parameter_types
    ]
    return _TEXT in taken and not any("template" in each.modifiers for each in constructors)


def _takes_text(body: AnalysedBody, call: Node, position: int) -> bool:
    """The last fixed parameter of a variadic function is taken for a format, which has to stay a literal."""
    if call.type != "call_expression":
        return False
    name = text_of(call.children[0]).removeprefix("std::")
    if name in C_FUNCTIONS and not body.types.lookup.functions(name):
        is_formatted = re.search("printf|scanf|syslog", name) is not None
        earlier = (body.parsed.text(each) for each in arguments_of(call)[:position])
        return not is_formatted or any(each.startswith('"') and "%" in each for each in earlier)
    callees = body.c.callees(call)
    if any("template" in each.modifiers for each in callees):
        return False
    if any(each.is_variadic for each in callees):
        return all(each.is_variadic and position >= each.required_parameters for each in callees)
    types = [spelled_type(each, Language.CPP) for each in body.c.parameter_types(call, position)]
    if not types and call.children[0].type == "field_expression":
        receiver = body.types.of_part(call.children[0], "argument")
        return receiver is not None and _holds_text(body, receiver, _CPP_TEXTS)
    return bool(types) and all(each and _holds_text(body, each) for each in types)
