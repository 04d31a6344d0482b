"""The parentheses around an expression or a condition."""

from tree_sitter import Node

PARENTHESES = ("parenthesized_expression", "condition_clause")


def without_parentheses(node: Node) -> Node:
    while node.type in PARENTHESES and node.named_children:
        node = node.named_children[-1]
    return node
