"""Reads the parts of an expression: its operator, its arguments, and what its parentheses hold."""

from tree_sitter import Node

CALLS = ("call_expression", "method_invocation")
SHORT_CIRCUITS = ("&&", "||", "and", "or")
TRUTH_OPERATORS = frozenset((*SHORT_CIRCUITS, "==", "!=", "<", ">", "<=", ">=", "!", "not", "not_eq"))
PARENTHESES = ("parenthesized_expression", "condition_clause")


def without_parentheses(node: Node) -> Node:
    while node.type in PARENTHESES and node.named_children:
        node = node.named_children[-1]
    return node


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return arguments.named_children if arguments else []


def with_parentheses(node: Node) -> Node:
    while (
        node.parent is not None and node.parent.type in PARENTHESES and node.parent.named_children[-1] == node
    ):
        node = node.parent
    return node
