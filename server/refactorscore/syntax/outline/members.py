"""Reads the bases, fields and methods of a class."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter

from tree_sitter import Node

from refactorscore.syntax.declarators import (
    declared_name,
    declared_type,
    modifiers_of,
    text_of,
    without_type_arguments,
)
from refactorscore.syntax.outline.signatures import c_signature, java_parameters, java_signature, java_type
from refactorscore.syntax.units import (
    Access,
    Class,
    ClassKind,
    Field,
    Function,
    FunctionKind,
    Members,
    Method,
    Routine,
    Signature,
    span_of,
)

_BASE_LISTS = ("base_class_clause", "superclass", "super_interfaces", "extends_interfaces")
_JAVA_METHODS = frozenset((
    *("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
    "annotation_type_element_declaration",
))  # fmt: skip


def bases_of(node: Node) -> tuple[str, ...]:
    if node.type == "object_creation_expression":
        return (without_type_arguments(text_of(node.child_by_field_name("type"))),)
    bases = []
    for clause in node.children:
        if clause.type in _BASE_LISTS:
            for child in clause.named_children:
                bases += child.named_children if child.type == "type_list" else [child]
    return tuple(
        without_type_arguments(text_of(base))
        for base in bases
        if base.type not in ("access_specifier", "attribute_declaration")
    )


def kind_of_routine(signature: Signature, owner: str | None) -> FunctionKind:
    if signature.name.startswith("~"):
        return FunctionKind.DESTRUCTOR
    if signature.name == owner and not signature.return_type:
        return FunctionKind.CONSTRUCTOR
    if not signature.return_type and not signature.name.startswith("operator") and signature.name.isupper():
        return FunctionKind.MACRO
    return FunctionKind.FUNCTION if owner is None else FunctionKind.METHOD


def c_members(functions: Sequence[Function], owner: Class) -> Members:
    """`functions` are the file's, in source order."""
    fields: list[Field] = []
    methods: list[Method] = []
    access = Access.PRIVATE if owner.kind is ClassKind.CLASS else Access.PUBLIC
    pending = owner.body.named_children[::-1]
    while pending:
        member = node = pending.pop()
        while node.type == "template_declaration":
            node = node.named_children[-1]
        if node.type == "access_specifier":
            access = Access(text_of(node))
        elif node.type == "function_definition" and (function := _function_of(node, functions)):
            methods.append(Method(function, access))
        elif node.type in ("field_declaration", "declaration", "function_definition"):
            declarators = node.children_by_field_name("declarator")
            if not declarators:
                pending += _members_of_anonymous_union(node)[::-1]
            for declarator in declarators:
                signature = c_signature(node, declarator)
                if signature is None:
                    fields += _c_field(node, declarator, access)
                elif (kind := kind_of_routine(signature, owner.name)) is not FunctionKind.MACRO:
                    modifiers = signature.modifiers | ({"template"} if member != node else set())
                    methods.append(Method(Routine(node, span_of(member), kind, modifiers, signature), access))
    return Members(tuple(fields), tuple(methods))


def _members_of_anonymous_union(declaration: Node) -> list[Node]:
    specifier = declaration.child_by_field_name("type")
    if specifier is None or specifier.child_by_field_name("name"):
        return []
    body = specifier.child_by_field_name("body")
    return [each for each in body.named_children if each.type == "field_declaration"] if body else []


def _c_field(declaration: Node, declarator: Node, access: Access) -> Iterator[Field]:
    if name := declared_name(declarator):
        written_type = declared_type(declaration, declarator)
        modifiers = modifiers_of(declaration)
        if declarator.type == "pointer_declarator":
            modifiers = modifiers - {"const"} | modifiers_of(declarator)
        following = declarator.next_sibling
        if following is not None and following.type == "bitfield_clause":
            modifiers |= {"bitfield"}
        has_initializer = following is not None and following.type in ("=", "initializer_list")
        yield Field(
            text_of(name),
            span_of(name),
            span_of(declaration),
            written_type,
            access,
            modifiers,
            has_initializer,
        )


def _function_of(node: Node, functions: Sequence[Function]) -> Function | None:
    place = bisect_left(functions, node.start_byte, key=attrgetter("start"))
    return next((each for each in functions[place : place + 1] if each.start == node.start_byte), None)


def java_members(functions: Sequence[Function], owner: Class) -> Members:
    """`functions` are the file's, in source order. A record's components count as fields."""
    is_interface = owner.kind in (ClassKind.INTERFACE, ClassKind.ANNOTATION)
    default = Access.PUBLIC if is_interface else Access.PACKAGE
    fields = [
        Field(each.name, each.name_span, each.span, each.type, Access.PRIVATE, frozenset(("final",)), False)
        for each in java_parameters(owner.node.child_by_field_name("parameters"), origin=0)
    ]
    methods = []
    members = owner.body.named_children
    if members and members[-1].type == "enum_body_declarations":
        members = members[-1].named_children
    for node in members:
        if node.type in ("field_declaration", "constant_declaration"):
            modifiers = modifiers_of(node) | ({"static", "final"} if is_interface else set())
            fields += _java_fields(node, _java_access(modifiers, default), modifiers)
        elif node.type in _JAVA_METHODS and (function := _function_of(node, functions)):
            methods.append(Method(function, _java_access(function.modifiers, default)))
        elif node.type in _JAVA_METHODS:
            signature = java_signature(node)
            modifiers = signature.modifiers | ({"abstract"} if is_interface else set())
            declared = Routine(node, span_of(node), FunctionKind.METHOD, modifiers, signature)
            methods.append(Method(declared, _java_access(modifiers, default)))
    return Members(tuple(fields), tuple(methods))


def _java_fields(declaration: Node, access: Access, modifiers: frozenset[str]) -> Iterator[Field]:
    for declarator in declaration.children_by_field_name("declarator"):
        name = declarator.child_by_field_name("name") or declarator
        written_type = java_type(declaration, declarator)
        has_initializer = declarator.child_by_field_name("value") is not None
        yield Field(
            text_of(name),
            span_of(name),
            span_of(declaration),
            written_type,
            access,
            modifiers,
            has_initializer,
        )


def _java_access(modifiers: frozenset[str], default: Access) -> Access:
    return next((access for access in Access if access.value in modifiers), default)
