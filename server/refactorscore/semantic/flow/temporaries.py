"""Finds the temporary objects of a C++ expression, including those that conversions make unseen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum

from tree_sitter import Node

from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.types.binding import signatures_of_list
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.signatures import STANDARD, TAKES_COPIES, Signature, operator_signatures
from refactorscore.semantic.types.written import Type, spelled_type
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language

_STORAGE = ("subscript_expression", "field_expression", "qualified_identifier", "identifier")
_RESULTS = (
    *("call_expression", "binary_expression", "unary_expression", "cast_expression"),
    *("conditional_expression", "compound_literal_expression", "lambda_expression", "user_defined_literal"),
)
_VIEWS = ("std::string_view", "std::span<")
_DEEPEST = 6


class Temporaries(IntEnum):
    NONE = 0
    QUIET = 1
    """Their destruction runs none of the user's code, but a pointer into them would dangle."""
    ANY = 2


def temporaries_in(types: CInference, expression: Node) -> Temporaries:
    """The worst of those that die with the statement."""
    return max(_each_temporary(types, expression), default=Temporaries.NONE)


def is_place(types: CInference, node: Node) -> bool | None:
    """Whether it is an lvalue. None where that is not known, and for a part of a temporary."""
    while node.type == "parenthesized_expression" or (
        node.type == "field_expression" and operator_of(node) == "."
    ):
        is_member, node = node.type == "field_expression", node.named_children[0]
        if is_member:
            return is_place(types, node) or None
    if node.type in ("call_expression", "cast_expression"):
        result = _result_of(types, node)
        meaning = types.resolved(result) if result else None
        if meaning is None or (meaning.is_reference and meaning.layers[0].kind == "&&"):
            return None
        return meaning.is_reference
    if node.type == "conditional_expression":
        arms = [is_place(types, arm) for arm in node.named_children[1:]]
        return False if False in arms else None
    if node.type in ("assignment_expression", "qualified_identifier") or (
        node.children[:1] and node.children[0].type in ("++", "--")
    ):
        return None
    return node.type in _STORAGE or (node.type == "pointer_expression" and operator_of(node) == "*")


def _result_of(types: CInference, node: Node) -> Type | None:
    return types.call_result(node) if node.type == "call_expression" else types.of(node)


def _each_temporary(types: CInference, expression: Node) -> Iterator[Temporaries]:
    for node in types.parsed.nodes(expression, _RESULTS):
        result = _result_of(types, node)
        meaning = types.resolved(result) if result else None
        if meaning is None and node.type in (
            "binary_expression",
            "unary_expression",
            "conditional_expression",
        ):
            # Arithmetic on unknown types, such as bit-fields and enumerators, is taken for what it seems.
            yield from (
                _of_type(types, type) for each in node.named_children if (type := _class_of(types, each))
            )
        elif meaning is None or not (meaning.is_reference or types.is_scalar(meaning)):
            yield _of_type(types, meaning)
        if node.type == "binary_expression":
            found = operator_signatures(types, operator_of(node), node.named_children)
            yield from _of_arguments(types, found, node.named_children)
    for arguments in types.parsed.nodes(expression, ("argument_list", "initializer_list")):
        yield from _of_arguments(types, signatures_of_list(types, arguments), arguments.named_children)


def _class_of(types: CInference, node: Node) -> Type | None:
    type = types.of(node)
    return type if type and types.is_scalar(type.decayed()) is False else None


def _of_arguments(
    types: CInference, signatures: Sequence[Signature] | None, arguments: Sequence[Node]
) -> Iterator[Temporaries]:
    if signatures is None:
        yield Temporaries.ANY
    for each in signatures or ():
        if each == STANDARD:
            yield Temporaries(any(not _is_index(types, argument) for argument in arguments))
            continue
        # A default argument is evaluated with the call.
        count = max(len(arguments), len(each.parameters) - each.is_variadic)
        for position in range(count) if each != TAKES_COPIES else ():
            if each.parameter(position) not in ("...", "auto &", "void"):
                yield _of_argument(
                    types, each, position, arguments[position] if arguments[position:] else None
                )


def _is_index(types: CInference, argument: Node) -> bool:
    """The standard functions whose results are known return no reference to an integer argument."""
    type = types.of(argument)
    return type is not None and types.resolved(type).is_arithmetic


def _of_argument(
    types: CInference, signature: Signature, position: int, argument: Node | None
) -> Temporaries:
    written, given = signature.type_at(position), types.of(argument)
    if written is None:
        return Temporaries.ANY
    parameter = types.resolved(written)
    value = parameter.without_reference().decayed()
    if signature.is_template and value.base.isidentifier() and not (value.layers or types.class_of(value)):
        value = types.resolved(given).decayed() if given and not value.is_arithmetic else value
    if not parameter.is_reference:
        return Temporaries.NONE if types.is_scalar(value) else _of_type(types, value)
    is_mutable = parameter.layers[0].kind == "&" and not parameter.without_reference().is_const
    is_direct = (
        argument and given and is_place(types, argument) and _is_a(types, types.resolved(given), value)
    )
    return Temporaries.NONE if is_mutable or is_direct else _of_type(types, value)


def _is_a(types: CInference, given: Type, wanted: Type) -> bool:
    found = types.class_of(given)
    ancestors = types.lookup.lineage(found)[0] if found else []
    return given.unqualified() == wanted.unqualified() or types.class_of(wanted) in ancestors


def _of_type(types: CInference, type: Type | None) -> Temporaries:
    return Temporaries.QUIET if type and _dies_quietly(types, type, _DEEPEST) else Temporaries.ANY


def _dies_quietly(types: CInference, written: Type, depth: int) -> bool:
    type = types.resolved(written)
    while type.is_array:
        type = type.element() or type
    if type.layers or types.is_scalar(type) or is_plain_value(type) or type.base.startswith(_VIEWS):
        return True
    found = types.class_of(type)
    known, unknown = types.lookup.lineage(found) if found else ([], [type.base])
    fields = [spelled_type(field.type, Language.CPP) for _, each in known for field in each.fields]
    has_destructor = any(method.name.startswith("~") for _, each in known for method in each.methods)
    return (
        depth > 0
        and not (unknown or has_destructor)
        and all(each and _dies_quietly(types, each, depth - 1) for each in fields)
    )
