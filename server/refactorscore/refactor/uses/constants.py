"""The places where the language demands a constant, or a literal itself."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.syntax.declarators import modifiers_of, text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile

_ONLY_NEGATIVE = re.compile(r"2147483648|9223372036854775808[lL]")
_CONSTANT_PLACES = (
    *("initializer_list", "template_argument_list", "static_assert_declaration", "array_declarator"),
    *("enumerator", "bitfield_clause", "alignas_qualifier"),
)


def check_stands_alone(parsed: ParsedFile, text: str) -> None:
    """Java's least `int` and `long` are only legal behind their minus."""
    if parsed.language is Language.JAVA and _ONLY_NEGATIVE.fullmatch(text.replace("_", "")):
        raise RefusedError("The number is too large without its minus")


def may_need_constant(expression: Node) -> bool:
    """In C++, where braces also narrow a constant but not a variable, and `const` may make a constant."""
    node = expression
    while (parent := node.parent) is not None and parent.type != "compound_statement":
        if parent.type in _CONSTANT_PLACES:
            return True
        if parent.type == "case_statement":
            return parent.child_by_field_name("value") == node
        if parent.type == "declaration":
            is_floating = text_of(parent.child_by_field_name("type")) in ("float", "double")
            return "constexpr" in modifiers_of(parent) or (
                "const" in modifiers_of(parent) and not is_floating
            )
        if parent.type == "if_statement":
            return any(each.type == "constexpr" for each in parent.children)
        node = parent
    return False
