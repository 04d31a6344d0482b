"""Chooses a declaration under which a variable acts exactly like the expression that it replaces."""

from __future__ import annotations

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled

_STORAGE = ("subscript_expression", "field_expression", "qualified_identifier", "identifier")
_VALUE_USERS = ("binary_expression", "unary_expression", "subscript_argument_list", "condition_clause")
_NEVER_CONSTANT = (
    *("method_invocation", "array_access", "object_creation_expression", "array_creation_expression"),
    *("instanceof_expression", "update_expression", "this", "class_literal", "null_literal"),
)


def variable_type(body: AnalysedBody, expression: Node, whole: Node) -> Type:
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
        return type
    if body.types.resolved(type).is_volatile:
        raise RefusedError("The value is volatile")
    if text_of(expression).strip("0xXuUlL") == "" or text_of(expression) == "NULL":
        raise RefusedError("A zero may stand for a null pointer, which a variable cannot")
    own = body.index.file(body.types.lookup.path)
    needs_header = type.base == "ptrdiff_t" or (type.base in ("size_t", "bool") and own and not own.imports)
    is_keyword = type.base == "bool" and body.language.traits.has_bool
    if needs_header and not is_keyword and not is_spelled(type.base, body.parsed.code):
        raise RefusedError(f"The type is `{type.base}`, which this file may not have declared")
    if body.language is Language.C:
        return _c_type(body.types, expression, type, user)
    return _cpp_type(body.types, expression, type, whole)


def _c_type(types: CInference, expression: Node, type: Type, user: Node) -> Type:
    meaning = types.resolved(type)
    if expression.type in ("string_literal", "concatenated_string"):
        raise RefusedError("A string literal is an array, and may initialise one or be a format")
    if meaning.is_array:
        return (type if type.is_array else meaning).decayed()
    if not types.is_scalar(type) and (
        user.type == "field_expression" or (types.is_scalar(type) is None and user.type == "argument_list")
    ):
        raise RefusedError("The statement may need the object itself, not a copy")
    return type.unqualified()


def _cpp_type(types: CInference, expression: Node, type: Type, whole: Node) -> Type:
    """A value becomes `const`, so that it binds as a temporary does. A place becomes a reference."""
    is_scalar, user = types.is_scalar(type), whole.parent or whole
    if types.resolved(type).is_array:
        raise RefusedError("The expression is an array")
    is_place = _is_place(types, expression)
    if is_place is None:
        raise RefusedError("It is not certain whether the expression is a temporary")
    _check_temporaries(types, expression, may_point=is_place or not types.resolved(type).is_arithmetic)
    if is_place and not (is_scalar and _takes_value(types, whole)):
        return type.reference()
    if not is_scalar and (types.resolved(type).base != "std::string" or user.type == "field_expression"):
        raise RefusedError("The temporary object would live longer")
    return type.with_const()


def _is_place(types: CInference, node: Node) -> bool | None:
    """Whether it is an lvalue. None where that is not known, and for a part of a temporary."""
    while node.type == "parenthesized_expression" or (
        node.type == "field_expression" and operator_of(node) == "."
    ):
        is_member, node = node.type == "field_expression", node.named_children[0]
        if is_member:
            return _is_place(types, node) or None
    if node.type in ("call_expression", "cast_expression"):
        result = types.call_result(node) if node.type == "call_expression" else types.cast(node)
        meaning = types.resolved(result) if result else None
        if meaning is None or (meaning.is_reference and meaning.layers[0].kind == "&&"):
            return None
        return meaning.is_reference
    if node.type == "conditional_expression":
        arms = [_is_place(types, arm) for arm in node.named_children[1:]]
        return False if False in arms else None
    if node.type in ("assignment_expression", "qualified_identifier") or (
        node.children[:1] and node.children[0].type in ("++", "--")
    ):
        return None
    return node.type in _STORAGE or (node.type == "pointer_expression" and operator_of(node) == "*")


def _takes_value(types: CInference, operand: Node) -> bool:
    """Whether only a copy of this scalar is used."""
    user = operand.parent or operand
    if user.type == "binary_expression" and operator_of(user) in (">>", "<<", "&"):
        left = types.of(user.children[0])
        return bool(left and types.is_scalar(left))
    if user.type in ("assignment_expression", "init_declarator"):
        target = types.of(user.children[0])
        variable = types.scopes.variable_of(user.children[0]) if user.type == "init_declarator" else None
        return bool(target and types.is_scalar(target)) and (
            variable is not None or user.type != "init_declarator"
        )
    return user.type in _VALUE_USERS or operator_of(user) in ("->", "*")


def _check_temporaries(types: CInference, expression: Node, may_point: bool) -> None:
    """The temporaries of a statement live to its end, and those of the new declaration would not."""
    kinds = ("call_expression", "compound_literal_expression", "lambda_expression", "binary_expression")
    for node in types.parsed.nodes(expression, kinds):
        result = types.call_result(node) if node.type == "call_expression" else types.of(node)
        meaning = types.resolved(result) if result else None
        if meaning is None and node.type == "binary_expression" and not may_point:
            continue
        if meaning and (meaning.is_reference or types.is_scalar(meaning)):
            continue
        whole = types.of(expression)
        is_string = meaning is not None and meaning.base == "std::string"
        if not is_string or (
            may_point and (whole is None or whole.base != "std::string" or _is_place(types, expression))
        ):
            raise RefusedError("A temporary object in the expression would be destroyed earlier")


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
