"""How the code around a C++ expression takes its value, which decides what may stand in for it."""

from __future__ import annotations

from enum import Flag, auto

from tree_sitter import Node

from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.signatures import (
    STANDARD,
    Signature,
    call_signatures,
    constructor_signatures,
    operator_signatures,
)
from refactorscore.semantic.types.written import Type, return_type, written_type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of

_OPERATIONS = ("binary_expression", "unary_expression", "assignment_expression")
_READERS = (
    *("condition_clause", "conditional_expression", "pointer_expression", "case_statement", "enumerator"),
    *("array_declarator", "new_declarator", "template_argument_list", "static_assert_declaration"),
    *("sizeof_expression", "bitfield_clause", "throw_statement", "expression_statement"),
    *("for_statement", "do_statement"),
)


class Binding(Flag):
    """Each way that some overload may take. With none of them, the value is only copied."""

    COPY = 0
    REFERENCE = auto()
    """A reference may be bound to it."""
    TEMPORARY = auto()
    """It is known to matter whether it is a temporary, as with `T &&`."""
    UNKNOWN = auto()

    @property
    def needs_temporary(self) -> bool:
        return bool(self & (Binding.TEMPORARY | Binding.UNKNOWN))


def binding_of(types: CInference, operand: Node) -> Binding:
    user = operand.parent or operand
    kind, siblings = user.type, user.named_children
    is_arm = kind == "conditional_expression" and siblings[0] != operand
    if kind in ("parenthesized_expression", "comma_expression") or is_arm:
        # One temporary arm makes the whole a temporary.
        is_literal = is_arm and any(each.type == "number_literal" for each in siblings[1:] if each != operand)
        return Binding.COPY if is_literal else binding_of(types, user)
    if kind in ("argument_list", "initializer_list"):
        return _through(types, signatures_of_list(types, user), siblings.index(operand))
    if kind == "subscript_argument_list":
        sequence = (user.parent or user).children[0]
        return _through(types, operator_signatures(types, "[]", [sequence, operand]), 1)
    if kind in _OPERATIONS:
        found = operator_signatures(types, operator_of(user), siblings)
        return _through(types, found, siblings.index(operand))
    if kind in ("init_declarator", "declaration", "return_statement", "cast_expression"):
        return _initialising(types, _target_of(types, user))
    if kind in _READERS or operator_of(user) == "->":
        return Binding.COPY
    if kind == "subscript_expression":
        return Binding.COPY if (type := types.of(operand)) and types.is_scalar(type) else Binding.REFERENCE
    return (
        Binding.REFERENCE
        if kind in ("field_expression", "for_range_loop", "initializer_pair")
        else Binding.UNKNOWN
    )


def signatures_of_list(types: CInference, arguments: Node) -> list[Signature] | None:
    """Those of the function or constructor that gets these arguments, in parentheses or braces."""
    user = arguments.parent or arguments
    if user.type == "call_expression":
        return call_signatures(types, user)
    inner = arguments
    while user.type == "initializer_list":
        inner, user = user, user.parent or user
    target = _target_of(types, user)
    if inner != arguments:
        # The elements of nested braces are followed only where all are numbers or in standard containers.
        base = types.resolved(target).base if target else ""
        return [STANDARD] if Type(base).is_arithmetic or base.startswith("std::") else None
    return constructor_signatures(types, target, arguments.named_child_count) if target else None


def _target_of(types: CInference, user: Node) -> Type | None:
    """The type of what `user` initialises."""
    if user.type == "return_statement":
        function: Node | None = user
        while function is not None and function.type not in ("function_definition", "lambda_expression"):
            function = function.parent
        return (return_type(types.parsed, function) if function else None) or Type("auto")
    if user.type == "assignment_expression":
        return types.of(user.children[0])
    if user.type == "cast_expression":
        return types.cast(user)
    if user.type in ("new_expression", "compound_literal_expression"):
        written = user.child_by_field_name("type")
        return Type(text_of(written)) if written else None
    declaration = (user.parent or user) if user.type == "init_declarator" else user
    if declaration.type != "declaration":
        return None
    return written_type(types.parsed, declaration, user.child_by_field_name("declarator"))


def _through(
    types: CInference, signatures: list[Signature] | None, position: int, converts: bool = True
) -> Binding:
    if signatures is None:
        return Binding.UNKNOWN
    binding = Binding.COPY
    for each in signatures:
        written, type = each.parameter(position), each.type_at(position)
        if "&&" in written or (each.is_template and type and type.is_reference and not type.is_const):
            # The object of a member operator is no parameter.
            binding |= Binding.REFERENCE if written == "auto &" and position == 0 else Binding.TEMPORARY
        elif written != "...":
            is_deduced = each.is_template and type is not None and types.is_scalar(type) is None
            binding |= _initialising(types, type, converts and not is_deduced)
    return binding


def _initialising(types: CInference, written: Type | None, converts: bool = True) -> Binding:
    """`converts` says whether a constructor may take the value first. C++ allows one such step."""
    if written is None or written.base.startswith("decltype"):
        return Binding.UNKNOWN
    type = types.resolved(written)
    if type.is_reference and (type.layers[0].kind == "&&" or not type.is_const) and written.base != "auto":
        return Binding.TEMPORARY if type.layers[0].kind == "&&" else Binding.REFERENCE
    if type.is_deduced and type.is_reference:
        return Binding.TEMPORARY if type.layers[0].kind == "&&" else Binding.REFERENCE
    binding = Binding.REFERENCE if type.is_reference else Binding.COPY
    value = type.without_reference().decayed()
    if not converts or type.is_deduced or types.is_scalar(value) or value.base.endswith("_t"):
        return binding
    found = constructor_signatures(types, value, 1)
    own_name = value.base.rpartition(" ")[2].rpartition("::")[2]
    others = found and [each for each in found if (each.type_at(0) or value).base != own_name]
    return binding | _through(types, others, 0, converts=False)
