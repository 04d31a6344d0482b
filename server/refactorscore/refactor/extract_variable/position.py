"""Whether an expression runs exactly once whenever its statement does, and what runs before it."""

from __future__ import annotations

from dataclasses import dataclass

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.syntax.declarators import modifiers_of, text_of
from refactorscore.syntax.expressions import SHORT_CIRCUITS, operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile

_CHOICES = ("conditional_expression", "ternary_expression")
_DECLARATIONS = ("declaration", "local_variable_declaration")
_SIMPLE_STATEMENTS = ("expression_statement", "return_statement", "throw_statement", "yield_statement")
_HEADED_STATEMENTS = {
    **dict.fromkeys(("if_statement", "switch_statement", "switch_expression"), ("condition",)),
    "for_statement": ("initializer", "init"),
    "for_range_loop": ("right",),
    "enhanced_for_statement": ("value",),
}
_OPERATIONS = frozenset((
    *("argument_list", "array_access", "array_creation_expression", "array_initializer"),
    *("assignment_expression", "binary_expression", "call_expression", "cast_expression"),
    *("compound_literal_expression", "condition_clause", "dimensions_expr", "field_access"),
    *("field_expression", "init_declarator", "initializer_list", "initializer_pair"),
    *("instanceof_expression", "method_invocation", "new_declarator", "new_expression"),
    *("object_creation_expression", "parenthesized_expression", "pointer_expression"),
    *("subscript_argument_list", "subscript_expression", "unary_expression", "update_expression"),
    *("variable_declarator", "comma_expression", *_CHOICES, *_DECLARATIONS),
))  # fmt: skip
_CASES = ("case_statement", "switch_block_statement_group")
_UNEVALUATED_CALLS = ("typeid", "noexcept", "typeof", "__typeof__", "__builtin_constant_p")


@dataclass(frozen=True)
class Position:
    statement: Node
    """The new declaration goes in front of it."""
    rivals: list[Node]
    """The operands that run, or may run, before the expression, and would now run after it."""


def position_of(parsed: ParsedFile, expression: Node) -> Position:
    rivals: list[Node] = []
    node = expression
    while (parent := node.parent) is not None:
        if _is_statement(parsed, node):
            return Position(node, rivals)
        _check_step(node, parent)
        rivals += _rivals(parsed.language, node, parent)
        node = parent
    raise RefusedError("The expression is not part of a statement")


def _is_statement(parsed: ParsedFile, node: Node) -> bool:
    parent = node.parent or node
    if node.type not in (*_SIMPLE_STATEMENTS, *_DECLARATIONS, *_HEADED_STATEMENTS):
        return False
    if parent.type in parsed.grammar.blocks or parent.type in _CASES:
        if (
            parent.parent or parent
        ).type == "parenthesized_expression" and parent.type == "compound_statement":
            raise RefusedError("The expression lies in a statement expression")
        return True
    if node.type in _DECLARATIONS:
        return False
    if parent.type == "else_clause" or parent.child_by_field_name("alternative") == node:
        raise RefusedError("The expression runs only when an earlier condition is false")
    raise RefusedError("The statement is not directly in a block, so there is no place for a declaration")


def _check_step(node: Node, parent: Node) -> None:
    kind, is_first = parent.type, parent.named_children[0] == node
    if kind == "binary_expression" and operator_of(parent) in SHORT_CIRCUITS and not is_first:
        raise RefusedError(f"The expression runs only if the left side of `{operator_of(parent)}` allows it")
    if kind in _CHOICES and not is_first:
        raise RefusedError("The expression runs only in one arm of `?:`")
    if kind in _DECLARATIONS and modifiers_of(parent) & {"static", "constexpr", "thread_local", "constinit"}:
        raise RefusedError("The expression initialises a variable only once")
    if kind == "call_expression" and text_of(parent.children[0]) in _UNEVALUATED_CALLS:
        raise RefusedError("The expression is not evaluated there")
    if kind in _OPERATIONS or kind in _SIMPLE_STATEMENTS:
        return
    if any(node in parent.children_by_field_name(field) for field in _HEADED_STATEMENTS.get(kind, ())):
        return
    if kind in ("while_statement", "do_statement", "for_statement"):
        raise RefusedError("The expression runs again on each pass of the loop")
    if kind == "lambda_expression":
        raise RefusedError("The expression belongs to a lambda")
    if kind in ("sizeof_expression", "decltype", "assert_statement", "generic_expression"):
        raise RefusedError("The expression may not be evaluated there")
    raise RefusedError("No declaration can go in front of this place")


def _rivals(language: Language, node: Node, parent: Node) -> list[Node]:
    """Java runs operands from left to right. C and C++ leave the order of most to the compiler."""
    others = [each for each in parent.named_children if each != node]
    is_ordered = (
        language is Language.JAVA
        or operator_of(parent) in SHORT_CIRCUITS
        or parent.type in ("comma_expression", *_CHOICES, *_DECLARATIONS, *_HEADED_STATEMENTS)
    )
    if is_ordered:
        others = [each for each in others if each.end_byte <= node.start_byte]
    if parent.type == "method_invocation":
        others = [each for each in others if each != parent.child_by_field_name("name")]
    return others
