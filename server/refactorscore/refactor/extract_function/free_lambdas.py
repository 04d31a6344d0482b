"""C++ lambdas outside any function or class, as in a table of commands. A helper goes before the table."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.syntax.declarators import declared_name, text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import Function, FunctionKind, span_of

_ON_THE_WAY_UP = (
    "argument_list",
    "initializer_list",
    "initializer_pair",
    "call_expression",
    "init_declarator",
)
# The lambda may then run at compile time, where it could not call an ordinary function.
_MAY_BE_CONSTANT = re.compile(rb"\b(?:auto|constexpr|constinit)\b")


def declaration_around(parsed: ParsedFile, function: Function) -> Node | None:
    """The declaration of the variable that the lambda helps to initialise, if a helper can precede it."""
    if function.kind is not FunctionKind.LAMBDA or parsed.language is not Language.CPP:
        return None
    lambda_, node = function.node, function.node.parent
    while node is not None and node.type in _ON_THE_WAY_UP:
        node = node.parent
    holder = node.parent if node and node.type == "declaration" else None
    if node is None or holder is None or holder.type not in ("translation_unit", "declaration_list"):
        return None
    declarators = node.children_by_field_name("declarator")
    name = declared_name(declarators[0]) if len(declarators) == 1 else None
    # The initialiser of a static member, whose name is qualified, sees the private part of its class.
    if name is None or name.type != "identifier" or parsed.repairs_in(span_of(node)):
        return None
    is_plain = text_of(lambda_.child_by_field_name("captures")) == "[]" and not lambda_.child_by_field_name(
        "template_parameters"
    )
    head = parsed.code[node.start_byte : name.start_byte]
    is_hidden = b"{" in head or is_spelled(text_of(name), parsed.lexed.skeleton, function.body_span)
    return node if is_plain and not is_hidden and not _MAY_BE_CONSTANT.search(head) else None
