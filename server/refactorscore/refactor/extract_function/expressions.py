"""Which expressions a call can stand for, and their types."""

from __future__ import annotations

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.lifetimes import compound_literals
from refactorscore.refactor.extract_function.truth import truth_of
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.sites import CAPTURED, CONSTANT, MEASURED
from refactorscore.semantic.flow.temporaries import Temporaries, temporaries_in
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.expressions import (
    PARENTHESES,
    SHORT_CIRCUITS,
    TRUTH_OPERATORS,
    operator_of,
    with_parentheses,
)
from refactorscore.syntax.units import span_of

_VALUES = ("binary_expression", "unary_expression", "cast_expression", "instanceof_expression")
_JAVA_VALUES = (
    *("method_invocation", "object_creation_expression", "array_creation_expression"),
    *("ternary_expression", "array_access", "field_access"),
)
_PLACES = (
    "call_expression",
    "conditional_expression",
    "field_expression",
    "subscript_expression",
    "pointer_expression",
)
EXTRACTABLE = frozenset((*_VALUES, *_JAVA_VALUES, *_PLACES))
_CALLS = ("call_expression", "method_invocation", "object_creation_expression", "new_expression")
_EFFECTS = frozenset((*_CALLS, "assignment_expression", "update_expression"))
_SEQUENCED = ("conditional_expression", "comma_expression", *PARENTHESES)


def is_condition(node: Node) -> bool:
    outer = with_parentheses(node)
    holder = outer.parent
    return (
        holder is not None
        and "switch" not in holder.type
        and holder.child_by_field_name("condition") == outer
    )


def is_truth(node: Node) -> bool:
    return operator_of(node) in TRUTH_OPERATORS or node.type == "instanceof_expression"


def value_type(body: AnalysedBody, node: Node) -> Type:
    """Refuses an expression that means more in its place than a value of this type would."""
    _check_place(body, node)
    type = truth_of(body).type if is_truth(node) and is_condition(node) else body.types.of(node)
    if type is None or type.is_void:
        raise RefusedError("The type of the expression is not known")
    if body.language.traits.has_pointers:
        _check_copy(body, node, type)
        _check_order(body, node)
    return type.unqualified()


def _check_place(body: AnalysedBody, node: Node) -> None:
    span = span_of(node)
    if macro := body.macros.enclosing_call(node):
        raise RefusedError(f"The expression is an argument of the macro `{macro}`")
    setting = body.sites.setting_of(node)
    if setting & CAPTURED:
        raise RefusedError("The expression lies in a lambda or a local class")
    if setting & MEASURED:
        raise RefusedError("Only the type of the expression is used here")
    holder = with_parentheses(node).parent
    is_fixed = holder is not None and any(each.type == "constexpr" for each in holder.children)
    if setting & CONSTANT or is_fixed or _is_constant(body, node):
        raise RefusedError("The expression is a constant, or has to be one")
    outer = with_parentheses(node)
    if holder is not None and (
        (holder.type in ("assignment_expression", "call_expression") and holder.children[0] == outer)
        or holder.type == "update_expression"
        or (holder.type == "pointer_expression" and operator_of(holder) == "&")
    ):
        raise RefusedError("The expression stands for a place, not only for a value")
    if body.parsed.repairs_in(span._replace(end=span.start + 1)):
        raise RefusedError("A macro stands before the code")


def _is_constant(body: AnalysedBody, node: Node) -> bool:
    span = span_of(node)
    if any(
        each.variable.specifiers.isdisjoint(("const", "constexpr", "final")) or each.variable.value is None
        for each in body.accesses_in(span)
    ):
        return False
    calls = body.sites.nodes(span, *_CALLS)
    if any(not body.macros.effects(body.parsed.text(each.children[0])) for each in calls):
        return False
    names = (body.parsed.text(each) for each in body.scopes.free if span.contains(span_of(each)))
    return "this" not in body.parsed.text(span) and not any(
        name[:1].islower() and name[:1] != "k" for name in names
    )


def _check_copy(body: AnalysedBody, node: Node, type: Type) -> None:
    if not body.types.is_scalar(type) or body.types.resolved(type).is_array:
        raise RefusedError(f"A function would have to return a copy of a `{type}`")
    if compound_literals(body, span_of(node)):
        raise RefusedError("A compound literal would end its life early")
    if not body.language.traits.has_references:
        return
    assert isinstance(body.types, CInference)
    # The temporaries of a whole condition die before its branch runs in any case.
    if not is_condition(node) and temporaries_in(body.types, node) is Temporaries.ANY:
        raise RefusedError("A temporary object in the expression would be destroyed earlier")
    if body.types.resolved(type).is_pointer and body.sites.nodes(span_of(node), "call_expression"):
        raise RefusedError("The result may point into a temporary object")
    holder = with_parentheses(node).parent
    is_read = is_condition(node) or (
        holder is not None
        and (
            holder.type in ("unary_expression", "assignment_expression")
            or operator_of(holder) in TRUTH_OPERATORS | set("+-*/%")
        )
    )
    is_reference_cast = node.type == "cast_expression" and "&" in body.parsed.text(node.children[1])
    if (node.type in _PLACES or is_reference_cast) and not is_read:
        raise RefusedError("A reference may be bound to the expression")


def _check_order(body: AnalysedBody, node: Node) -> None:
    """C and C++ leave the order of operands open, and a compiler may choose another one around a call."""
    holder = node.parent
    while holder is not None and holder.type.endswith(("_expression", "_list")):
        is_sequenced = holder.type in _SEQUENCED or operator_of(holder) in SHORT_CIRCUITS
        others = (each for each in holder.named_children if each != node)
        if not is_sequenced and any(body.parsed.nodes(each, _EFFECTS) for each in others):
            raise RefusedError("Another operand has side effects, and the order of the two is not fixed")
        node, holder = holder, holder.parent
