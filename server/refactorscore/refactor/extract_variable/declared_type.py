"""Chooses a declaration under which a variable acts exactly like the expression that it replaces."""

from __future__ import annotations

import re
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.temporaries import Temporaries, is_place, temporaries_in
from refactorscore.semantic.types.binding import Binding, binding_of
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.types.object_layout import may_be_packed
from refactorscore.semantic.types.signatures import call_signatures
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled

_NULL = re.compile(r"(?:\(\s*void\s*\*\s*\)\s*)?[0xXuUlL]+|NULL")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_ARITHMETIC = ("+", "-", "*", "/", "%", "&", "|", "<<", ">>")
_SIGNED = re.compile(r"(?!.*\b(?:unsigned|u_?int\w*|size_t)\b)")
_NEVER_CONSTANT = (
    *("method_invocation", "array_access", "object_creation_expression", "array_creation_expression"),
    *("instanceof_expression", "update_expression", "this", "class_literal", "null_literal"),
)


class Declared(NamedTuple):
    type: Type
    use: str = "{}"
    """What replaces the expression, with `{}` for the variable's name."""


def declare_variable(body: AnalysedBody, expression: Node, whole: Node) -> Declared:
    """`whole` is the expression with its parentheses."""
    user = whole.parent or whole
    is_target = user.type == "update_expression" or (
        user.type == "assignment_expression" and user.children[0] == whole
    )
    if is_target or (user.type == "pointer_expression" and operator_of(user) == "&"):
        raise RefusedError("The statement needs the place itself, not a copy of its value")
    type = body.types.of(expression)
    if type is None or type.is_void or type.is_function:
        raise RefusedError("The type of the expression cannot be determined")
    if not isinstance(body.types, CInference):
        return Declared(type)
    if body.types.resolved(type).is_volatile:
        raise RefusedError("The value is volatile")
    if _NULL.fullmatch(text_of(expression)):
        raise RefusedError("A zero may stand for a null pointer, which a variable cannot")
    own = body.index.file(body.types.lookup.path)
    needs_header = type.base == "ptrdiff_t" or (type.base in ("size_t", "bool") and own and not own.imports)
    is_keyword = type.base == "bool" and body.language.traits.has_bool
    if needs_header and not is_keyword and not is_spelled(type.base, body.parsed.code):
        raise RefusedError(f"The type is `{type.base}`, which this file may not have declared")
    _check_sign(body.types, expression, type, whole)
    if body.language is Language.C:
        return Declared(_c_type(body.types, expression, type, whole))
    return _cpp_variable(body, body.types, expression, type, whole)


def _check_sign(types: CInference, expression: Node, type: Type, whole: Node) -> None:
    """A compiler keeps quiet about a signed operand only while it can see that it is not negative."""
    is_constant = not any(map(types.scopes.variable_of, types.parsed.nodes(expression, ("identifier",))))
    user, meaning = whole.parent or whole, types.resolved(type)
    while user.parent and (user.type == "parenthesized_expression" or operator_of(user) in _ARITHMETIC):
        whole, user = user, user.parent
    if operator_of(user) not in _COMPARISONS or not meaning.is_arithmetic or not _SIGNED.match(meaning.base):
        return
    other = types.of(next(each for each in user.named_children if each != whole))
    is_unsigned = (
        other and types.resolved(other).is_arithmetic and not _SIGNED.match(types.resolved(other).base)
    )
    if types.parsed.language is Language.C:
        is_unsigned = is_unsigned or (other is None and is_constant)
    elif is_constant:
        return
    is_unsigned_sum = (total := types.of(whole)) and not _SIGNED.match(types.resolved(total).base)
    if (
        is_unsigned
        and not is_unsigned_sum
        and meaning.base not in ("float", "double")
        and not is_place(types, expression)
    ):
        raise RefusedError(
            "A signed variable would be compared with an unsigned value, which draws a warning"
        )


def _c_type(types: CInference, expression: Node, type: Type, whole: Node) -> Type:
    meaning, user = types.resolved(type), whole.parent or whole
    if expression.type in ("string_literal", "concatenated_string") or (
        meaning.is_pointer
        and _is_literal_choice(types, expression)
        and not _takes_text(types, expression, whole)
    ):
        raise RefusedError("A string literal is an array, and may initialise one or be a format")
    members = (
        each for each in types.parsed.nodes(expression, ("field_expression",)) if operator_of(each) == "."
    )
    if meaning.layers and any(not is_place(types, each) for each in members):
        raise RefusedError("The value may point into a temporary struct, which would be gone")
    if meaning.is_array:
        return (type if type.is_array else meaning).decayed()
    if not types.is_scalar(type) and (
        user.type == "field_expression" or (types.is_scalar(type) is None and user.type == "argument_list")
    ):
        raise RefusedError("The statement may need the object itself, not a copy")
    return type.unqualified()


def _is_literal_choice(types: CInference, expression: Node) -> bool:
    return expression.type != "call_expression" and bool(types.parsed.nodes(expression, ("string_literal",)))


def _takes_text(types: CInference, expression: Node, whole: Node) -> bool:
    """In C a literal is not `const`, and the variable would be."""
    user = whole.parent or whole
    if user.type != "argument_list" or user.parent is None or "%" in text_of(expression):
        return False
    position, found = user.named_children.index(whole), call_signatures(types, user.parent)
    return bool(found) and all(each.parameter(position).startswith(("const ", "...")) for each in found or ())


def _cpp_variable(
    body: AnalysedBody, types: CInference, expression: Node, type: Type, whole: Node
) -> Declared:
    """A value becomes `const`, so that it binds as a temporary does. A place becomes a reference."""
    meaning, user = types.resolved(type), whole.parent or whole
    is_scalar, is_lvalue = types.is_scalar(type), is_place(types, expression)
    if meaning.is_array:
        raise RefusedError("The expression is an array")
    if is_lvalue is None:
        raise RefusedError("It is not certain whether the expression is a temporary")
    is_string = meaning.base == "std::string" and not meaning.layers
    may_point = is_lvalue or not (is_string or (is_scalar and not meaning.layers))
    temporaries = temporaries_in(types, expression)
    if temporaries is Temporaries.ANY or (temporaries is Temporaries.QUIET and may_point):
        raise RefusedError("A temporary object in the expression would be destroyed earlier")
    binding = binding_of(types, whole)
    if is_lvalue and not (is_scalar and binding is Binding.COPY):
        _check_has_address(body, types, expression)
        return Declared(type.reference())
    if not is_scalar and (not is_string or user.type in ("field_expression", "subscript_expression")):
        raise RefusedError("The temporary object would live longer")
    if user.type == "for_range_loop":
        return Declared(type)
    if is_string and Binding.TEMPORARY in binding:
        is_moved_anyway = user.type == "return_statement"
        return Declared(type.unqualified(), "{}" if is_moved_anyway else "std::move({})")
    if binding.needs_temporary:
        return Declared(type.with_const(), f"static_cast<{type.unqualified()}>({{}})")
    return Declared(type.with_const())


def _check_has_address(body: AnalysedBody, types: CInference, place: Node) -> None:
    """No reference can be bound to a packed field, or to a static constant that is never defined."""
    while place.type in ("field_expression", "subscript_expression", "parenthesized_expression"):
        receiver = types.receiver(place) if place.type == "field_expression" else None
        owner = types.class_of(receiver) if receiver else None
        for path, each in types.lookup.lineage(owner)[0] if owner else ():
            for field in each.fields:
                if field.name != text_of(place.children[-1]):
                    continue
                if "static" in field.modifiers and field.modifiers & {"const", "constexpr"}:
                    raise RefusedError(f"`{field.name}` is a static constant, which may have no address")
                if may_be_packed(body.index, path):
                    raise RefusedError(f"`{field.name}` may be a packed field, which takes no reference")
        if operator_of(place) == "->":
            return
        place = place.named_children[0]


def is_java_constant(body: AnalysedBody, expression: Node) -> bool:
    """Whether it may be a constant expression, which narrows, labels a case and is interned if `final`."""
    types = body.types
    type = types.of(expression)
    if (
        not isinstance(types, JavaInference)
        or type is None
        or not (type.is_arithmetic or str(type) == "String")
    ):
        return False
    if body.parsed.nodes(expression, _NEVER_CONSTANT):
        return False
    for node in body.parsed.nodes(expression, ("identifier",)):
        variable = body.scopes.variable_of(node)
        found = None if variable else types.visible_field(text_of(node), node.start_byte)
        modifiers = variable.specifiers if variable else found[1].modifiers if found else None
        if text_of(node) == "length" or (modifiers is not None and "final" not in modifiers):
            return False
    return True
