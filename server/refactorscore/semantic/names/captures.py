"""What a C++ lambda's captures do to the names inside it."""

from __future__ import annotations

from tree_sitter import Node

from refactorscore.syntax.declarators import text_of


def is_const_copy(use: Node, name: str, declared_at: int) -> bool:
    """Whether `use` means a lambda's own copy, which is `const` unless the lambda is `mutable`."""
    node = use
    while (parent := node.parent) is not None and parent.start_byte >= declared_at:
        if parent.type == "lambda_expression" and parent.child_by_field_name("body") == node:
            captures = "".join(text_of(parent.child_by_field_name("captures"))[1:-1].split()).split(",")
            if name in captures or ("=" in captures and name != "*this" and f"&{name}" not in captures):
                head = text_of(parent.child_by_field_name("declarator")).rpartition(")")[2]
                return "mutable" not in head and "mutable" not in map(text_of, parent.children)
        node = parent
    return False
