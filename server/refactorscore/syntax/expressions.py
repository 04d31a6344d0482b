"""Reads the parts of an expression: its operator, its arguments, and what its parentheses hold."""

from tree_sitter import Node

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
