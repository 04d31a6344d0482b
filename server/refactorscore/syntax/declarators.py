"""Reads names, types and modifiers from declarations."""

from __future__ import annotations

import re
from functools import lru_cache

from tree_sitter import Node

_NAMES = frozenset((
    *("identifier", "field_identifier", "type_identifier", "primitive_type", "qualified_identifier"),
    *("destructor_name", "operator_name", "operator_cast", "template_function", "template_method"),
))  # fmt: skip
_TRANSPARENT = frozenset(
    ("parenthesized_declarator", "abstract_parenthesized_declarator", "attributed_declarator")
)
_UNNAMED_FIELD = _TRANSPARENT | {
    "reference_declarator",
    "abstract_reference_declarator",
    "variadic_declarator",
}
_DECORATIONS = frozenset(("ms_call_modifier", "attribute_specifier", "attribute_declaration"))
_SPECIFIERS = frozenset(("storage_class_specifier", "type_qualifier", "virtual_specifier", "virtual"))
_CLAUSES = {
    "explicit_function_specifier": "explicit",
    "noexcept": "noexcept",
    "type_parameters": "template",
    "default_method_clause": "default",
    "delete_method_clause": "delete",
    "pure_virtual_clause": "abstract",
}
_SPACE_IN_TYPE = re.compile(r"(?<=[<(\[:.*&]) | (?=[<>)\],:.])")
_BEFORE_DECLARATOR = re.compile(r"(?<=[\w>])(?=[*&\[])|(?<=,)(?=\S)")
_INNERMOST_ARGUMENTS = re.compile(r"<[^<>]*>")


def text_of(node: Node | None) -> str:
    """With each run of white space as one space."""
    return " ".join((node.text or b"").decode(errors="replace").split()) if node else ""


@lru_cache(maxsize=4096)
def normalized_type(text: str) -> str:
    """One spelling for each type: `const char *`, `Map<K, V>`, `int []`."""
    return _BEFORE_DECLARATOR.sub(" ", _SPACE_IN_TYPE.sub("", " ".join(text.split())))


def without_type_arguments(name: str) -> str:
    count = 1
    while count:
        name, count = _INNERMOST_ARGUMENTS.subn("", name)
    return name.replace(" ", "")


def inner_declarator(declarator: Node) -> Node | None:
    """The declarator that this one wraps."""
    if declarator.type in _UNNAMED_FIELD:
        return next((each for each in declarator.named_children if each.type not in _DECORATIONS), None)
    return declarator.child_by_field_name("declarator")


def declared_name(declarator: Node | None) -> Node | None:
    """The name inside a C or C++ declarator, qualified if it was written so."""
    while declarator is not None and declarator.type not in _NAMES:
        declarator = inner_declarator(declarator)
    return declarator


def function_declarator(declarator: Node | None) -> Node | None:
    """The part that holds the parameters, or None for a variable, even one that points to a function."""
    nearest = None
    while declarator is not None and declarator.type not in _NAMES:
        if declarator.type not in _TRANSPARENT:
            nearest = declarator
        declarator = inner_declarator(declarator)
    if declarator is not None and (name := split_name(declarator)[1]).type == "operator_cast":
        nearest = name.child_by_field_name("declarator")
        while nearest is not None and nearest.type != "abstract_function_declarator":
            nearest = nearest.named_children[-1] if nearest.named_children else None
        return nearest
    return nearest if nearest is not None and nearest.type == "function_declarator" else None


def split_name(name: Node) -> tuple[tuple[str, ...], Node]:
    """The qualifiers, without template arguments, and the last part."""
    scope = []
    while name.type == "qualified_identifier" and (last := name.child_by_field_name("name")):
        if qualifier := name.child_by_field_name("scope"):
            scope.append(text_of(qualifier.child_by_field_name("name") or qualifier))
        name = last
    if name.type in ("template_function", "template_method", "template_type"):
        name = name.child_by_field_name("name") or name
    return tuple(scope), name


def declared_type(declaration: Node, declarator: Node | None, omit: Node | None = None) -> str:
    """The type that a C or C++ declaration gives to one declarator, less its name or the part `omit`."""
    specifier = declaration.child_by_field_name("type")
    if specifier is None:
        return ""
    words = [
        word
        for child in declaration.children
        if child.type == "type_qualifier" and (word := text_of(child)) in ("const", "volatile", "_Atomic")
    ]
    if specifier.child_by_field_name("body"):
        words += (text_of(specifier.child(0)), text_of(specifier.child_by_field_name("name")))
    else:
        words.append(text_of(specifier))
    if declarator is not None and declarator.type == "init_declarator":
        declarator = declarator.child_by_field_name("declarator")
    if declarator is not None:
        text, start = declarator.text or b"", declarator.start_byte
        if omit := omit or declared_name(declarator):
            text = text[: omit.start_byte - start] + text[omit.end_byte - start :]
        words.append(text.decode(errors="replace"))
    return normalized_type(" ".join(words))


def type_parameters_of(node: Node) -> tuple[str, ...]:
    """The names that a generic or template class or function introduces."""
    declared = node.child_by_field_name("type_parameters")
    if declared is None and (parent := node.parent) and parent.type == "template_declaration":
        declared = parent.child_by_field_name("parameters")
    names = []
    for parameter in declared.named_children if declared else ():
        name = declared_name(parameter.child_by_field_name("declarator"))
        names.append(
            name or next((each for each in parameter.children if each.type == "type_identifier"), None)
        )
    return tuple(text_of(name) for name in names if name)


def modifiers_of(node: Node) -> frozenset[str]:
    """The keywords among a node's children; in Java also its annotations, as `@Override`."""
    found = []
    for child in node.children:
        kind = child.type
        if kind in _SPECIFIERS:
            found.append(text_of(child))
        elif kind in _CLAUSES:
            found.append(_CLAUSES[kind])
        elif kind == "modifiers":
            for each in child.children:
                name = each.child_by_field_name("name")
                found.append("@" + text_of(name).rpartition(".")[2] if name else each.type)
    return frozenset(found)


def is_in_unnamed_namespace(node: Node | None) -> bool:
    while node is not None and (node.type != "namespace_definition" or node.child_by_field_name("name")):
        node = node.parent
    return node is not None
