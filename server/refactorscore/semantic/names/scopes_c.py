"""How C and C++ declare and scope names."""

from __future__ import annotations

from tree_sitter import Node

from refactorscore.semantic.names.variables import (
    Collector,
    Handler,
    Place,
    VariableKind,
    mention_type,
    open_scope,
    skip,
    skipping,
    unparsed,
)
from refactorscore.syntax.declarators import inner_declarator
from refactorscore.text.snapshot import Span

_NAMES = ("identifier", "field_identifier", "type_identifier", "primitive_type")
_SPECIFIERS = ("storage_class_specifier", "type_qualifier")
_PARAMETERS = ("parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration")


def _declared_names(declarator: Node) -> list[Node]:
    """One name, several for a structured binding, or none for an abstract or qualified declarator."""
    current: Node | None = declarator
    while current is not None and current.type not in _NAMES:
        if current.type == "structured_binding_declarator":
            return current.named_children
        current = inner_declarator(current)
    return [current] if current else []


def _function(collector: Collector, node: Node, place: Place) -> None:
    inside = Place(node.end_byte, node)
    declarator = node.child_by_field_name("declarator")
    if node != place.owner and declarator is not None:
        region = (Span(place.owner.start_byte, place.end),)
        for name in _declared_names(declarator):
            collector.declare(name, VariableKind.MEMBER, node, place, regions=region)
    signature = None
    while declarator is not None:
        if declarator.type in ("function_declarator", "abstract_function_declarator"):
            signature = declarator
        declarator = inner_declarator(declarator)
    if signature is not None:
        _signature(collector, signature, inside)
    for child in node.named_children:
        if child.type == "declaration":  # The parameters of a K&R definition.
            _declare_all(collector, child, inside, VariableKind.PARAMETER)
        elif child != node.child_by_field_name("declarator"):
            collector.visit((child,), inside)


def _signature(collector: Collector, signature: Node, place: Place) -> None:
    parameters = signature.child_by_field_name("parameters")
    collector.visit_except(signature, place, parameters, signature.child_by_field_name("declarator"))
    for parameter in parameters.named_children if parameters else ():
        if parameter.type in _PARAMETERS:
            _declare_all(collector, parameter, place, VariableKind.PARAMETER)
        elif parameter.type == "identifier":
            collector.doubt(parameter, "the function has old-style parameters")
        else:
            collector.visit((parameter,), place)


def _lambda(collector: Collector, node: Node, place: Place) -> None:
    inside = Place(node.end_byte, node)
    captures, signature = node.child_by_field_name("captures"), node.child_by_field_name("declarator")
    for capture in captures.named_children if captures else ():
        name, value = capture.child_by_field_name("left"), capture.child_by_field_name("right")
        if captures and capture.type == "lambda_capture_initializer" and name:
            region = (Span(captures.end_byte, node.end_byte),)
            collector.declare(name, VariableKind.CAPTURE, capture, inside, regions=region, value=value)
            collector.visit((value,), place)
        else:
            collector.visit((capture,), place)
    if signature is not None:
        _signature(collector, signature, inside)
    collector.visit_except(node, inside, captures, signature)


def _declare_all(
    collector: Collector, node: Node, place: Place, kind: VariableKind, region: Span | None = None
) -> None:
    declarators = node.children_by_field_name("declarator")
    children = node.named_children
    specifiers = frozenset(collector.text(child) for child in children if child.type in _SPECIFIERS)
    collector.visit([child for child in children if child not in declarators], place)
    for whole in declarators:
        declarator, value = whole, node.child_by_field_name("value")
        if whole.type == "init_declarator":
            declarator, value = inner_declarator(whole) or whole, whole.child_by_field_name("value")
            collector.visit((value,), place)
        names = _declared_names(declarator)
        for name in names:
            is_prototype = kind is VariableKind.LOCAL and _is_prototype(name, specifiers)
            collector.declare(
                name,
                VariableKind.FUNCTION if is_prototype else kind,
                node,
                place,
                regions=(region,) if region else None,
                declarator=declarator,
                value=value,
                specifiers=specifiers,
            )
        if not names and kind is VariableKind.LOCAL:
            collector.doubt(whole, "a declaration is not understood")
        _visit_declarator(collector, declarator, place, names)


def _is_prototype(name: Node, specifiers: frozenset[str]) -> bool:
    """`Lock guard(mutex);` has the same shape, but none of its "parameters" has a name or a built-in type."""
    if name.parent is None or name.parent.type != "function_declarator":
        return False
    parameters = name.parent.child_by_field_name("parameters")
    if parameters is None or not parameters.named_children or "extern" in specifiers:
        return True
    for parameter in parameters.named_children:
        written, declarator = map(parameter.child_by_field_name, ("type", "declarator"))
        if written and written.type not in ("type_identifier", "qualified_identifier", "template_type"):
            return True
        if declarator and declarator.type == "identifier":
            return True
    return False


def _visit_declarator(collector: Collector, declarator: Node, place: Place, names: list[Node]) -> None:
    """Array sizes and parameter lists may mention other names."""
    current: Node | None = declarator
    while current is not None and current not in names:
        inner = inner_declarator(current)
        collector.visit_except(current, place, inner, *names)
        current = inner


def _inner_parameter(collector: Collector, node: Node, place: Place) -> None:
    """A parameter of a function type, or a constructor's argument that the grammar took for one."""
    declarator = node.child_by_field_name("declarator")
    collector.visit_except(node, place, declarator)
    if declarator is None:
        return
    # In `Size area(w * h);` the name `h` is a mention; in `void (*done)(Job *h);` it is not.
    signature = node.parent.parent if node.parent else None
    owner = signature.child_by_field_name("declarator") if signature else None
    is_argument = owner is not None and owner.type == "identifier" and not _is_prototype(owner, frozenset())
    names = _declared_names(declarator)
    if is_argument and names:
        collector.doubt(node, "a declaration could be a function or a variable")
        collector.mentions += names
    _visit_declarator(collector, declarator, place, names)


def _declaration(collector: Collector, node: Node, place: Place) -> None:
    _declare_all(collector, node, place, VariableKind.LOCAL)


def _typedef(collector: Collector, node: Node, place: Place) -> None:
    _declare_all(collector, node, place, VariableKind.TYPE)


def _field(collector: Collector, node: Node, place: Place) -> None:
    _declare_all(collector, node, place, VariableKind.MEMBER, Span(place.owner.start_byte, place.end))


def _range_for(collector: Collector, node: Node, place: Place) -> None:
    body = node.child_by_field_name("body") or node
    inside = Place(node.end_byte, place.owner)
    _declare_all(collector, node, inside, VariableKind.LOCAL, Span(body.start_byte, node.end_byte))


def _catch(collector: Collector, node: Node, place: Place) -> None:
    inside = Place(node.end_byte, place.owner)
    parameters = node.child_by_field_name("parameters")
    for parameter in parameters.named_children if parameters else ():
        declarator = parameter.child_by_field_name("declarator")
        if declarator and _declared_names(declarator):
            _declare_all(collector, parameter, inside, VariableKind.LOCAL)
        else:
            collector.visit((parameter,), inside)
    collector.visit_except(node, inside, parameters)


def _alias(collector: Collector, node: Node, place: Place) -> None:
    name = node.child_by_field_name("name")
    if name is not None:
        collector.declare(name, VariableKind.TYPE, node, place)
    collector.visit_except(node, place, name)


def _tagged_type(collector: Collector, node: Node, place: Place) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is not None and name.type == "type_identifier":
        if body is None:
            collector.type_mentions.append(name)
        else:
            collector.declare(name, VariableKind.TYPE, node, place)
    collector.visit_except(node, place, name, body)
    if body is None:
        return
    if node.type == "enum_specifier":
        is_scoped = any(child.type in ("class", "struct") for child in node.children)
        collector.visit((body,), Place(body.end_byte, place.owner) if is_scoped else place)
        return
    if any(child.type == "base_class_clause" for child in node.children):
        collector.doubt(body, "a local class may inherit a member of the same name")
    if name is None and node.parent and not node.parent.child_by_field_name("declarator"):
        collector.doubt(node, "the function has an anonymous union")
    collector.visit((body,), Place(body.end_byte, body))


def _enumerator(collector: Collector, node: Node, place: Place) -> None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name is not None:
        region = (Span(node.end_byte, place.end),)
        collector.declare(name, VariableKind.CONSTANT, node, place, regions=region, value=value)
    collector.visit((value,), place)


def _qualified(collector: Collector, node: Node, place: Place) -> None:
    """Only the first scope of `a::b::c<d>` and its template arguments can be local."""
    first = node.child_by_field_name("scope")
    if first is not None and first.type == "namespace_identifier":
        collector.type_mentions.append(first)
    parts = node.named_children
    while parts:
        part = parts.pop()
        if part.type in ("template_argument_list", "decltype"):
            collector.visit((part,), place)
        else:
            parts += part.named_children


def _ambiguous_type(collector: Collector, node: Node, place: Place) -> None:
    """The grammar cannot tell a variable from a type in `array<int, n>` or `Lock guard(mutex)`."""
    collector.mentions.append(node)


def _call(collector: Collector, node: Node, place: Place) -> None:
    callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if callee and arguments and callee.type == "primitive_type" and collector.text(arguments)[1:2] in "&*":
        parent = node.parent
        if parent and parent.type in ("subscript_expression", "call_expression"):  # `int (&row)[3] = ...`
            collector.doubt(node, "a declaration is not understood")
    collector.visit(node.named_children, place)


def _macro_type(collector: Collector, node: Node, place: Place) -> None:
    """The C grammar reads `show(area(w * h));` as a type, in which `h` would be a parameter's name."""
    collector.visit(node.named_children, place)
    parts = node.named_children if node.next_sibling and node.next_sibling.type == ";" else []
    while parts:
        part = parts.pop()
        parts += part.named_children
        if part.type in _PARAMETERS and (declarator := part.child_by_field_name("declarator")):
            collector.doubt(node, "a call could be a declaration")
            collector.mentions += _declared_names(declarator)


def _using(collector: Collector, node: Node, place: Place) -> None:
    collector.doubt(node, "the function has a using declaration")


_BLOCKS = ("compound", "for", "if", "while", "switch")

HANDLERS: dict[str, Handler] = {
    **{f"{name}_statement": open_scope for name in _BLOCKS},
    **{f"{name}_specifier": _tagged_type for name in ("struct", "union", "class", "enum")},
    **dict.fromkeys(_PARAMETERS, _inner_parameter),
    **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), skip),
    "ERROR": unparsed,
    "alias_declaration": _alias,
    "attribute": skipping("prefix", "name"),
    "call_expression": _call,
    "catch_clause": _catch,
    "declaration": _declaration,
    "destructor_name": skip,
    "enumerator": _enumerator,
    "field_declaration": _field,
    "for_range_loop": _range_for,
    "function_definition": _function,
    "gnu_asm_goto_list": skip,
    "gnu_asm_input_operand": skipping("symbol"),
    "gnu_asm_output_operand": skipping("symbol"),
    "lambda_expression": _lambda,
    "macro_type_specifier": _macro_type,
    "namespace_alias_definition": _using,
    "namespace_identifier": mention_type,
    "qualified_identifier": _qualified,
    "type_definition": _typedef,
    "type_identifier": _ambiguous_type,
    "using_declaration": _using,
}
