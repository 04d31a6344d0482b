"""Reads a function's name, parameters and return type."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.syntax.declarators import (
    declared_name,
    declared_type,
    function_declarator,
    modifiers_of,
    normalized_type,
    split_name,
    text_of,
)
from refactorscore.syntax.patterns import pattern
from refactorscore.syntax.units import Parameter, Signature, shifted, span_of
from refactorscore.text.snapshot import Span

_SPACE_IN_NAME = re.compile(r" (?!\w)|(?<!\w) ")
_CALLED = pattern(r"(?<![\w@])(?P<scope>(?>(?:\w++::)*))(?P<name>~?%(NAME)s)\s*+(?:%(PARENS)s|\()")
_C_PARAMETERS = ("parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration")


def c_signature(declaration: Node, declarator: Node | None) -> Signature | None:
    """None unless this declarator of a C or C++ declaration declares a function."""
    function = function_declarator(declarator)
    written_name = declared_name(declarator)
    if function is None or written_name is None:
        return None
    start = declaration.start_byte
    scope, name = split_name(written_name)
    name_span, name_text = span_of(name), text_of(name)
    if name.type == "operator_cast":
        name_text = name_text.partition("(")[0].rstrip()
        name_span = Span(name.start_byte, name.start_byte + len(b"operator"))
    return_type = declared_type(declaration, declarator, omit=function)
    for child in function.children:
        if child.type == "trailing_return_type":
            return_type = normalized_type(text_of(child.named_child(0)))
    modifiers = modifiers_of(declaration) - {"const", "volatile"} | modifiers_of(function)
    if declaration.child_by_field_name("default_value"):
        modifiers |= {"abstract"}
    parameters = _c_parameters(function.child_by_field_name("parameters"), declaration)
    return Signature(
        _SPACE_IN_NAME.sub("", name_text),
        shifted(name_span, -start),
        scope,
        parameters,
        return_type,
        modifiers,
    )


def _span_from(origin: int, node: Node) -> Span:
    return Span(node.start_byte - origin, node.end_byte - origin)


def _c_parameters(parameter_list: Node | None, definition: Node) -> tuple[Parameter, ...]:
    origin = definition.start_byte
    parameters = []
    for node in parameter_list.children if parameter_list else ():
        if node.type in ("(", ",", ")"):
            continue
        span = _span_from(origin, node)
        if node.type in ("variadic_parameter", "..."):
            parameters.append(Parameter("", span, span, "...", is_variadic=True))
        elif node.type == "identifier":
            parameters.append(Parameter(text_of(node), span, span, _old_style_type(definition, node)))
        elif node.type in _C_PARAMETERS:
            declarator = node.child_by_field_name("declarator")
            name = declared_name(declarator)
            parameters.append(
                Parameter(
                    text_of(name),
                    _span_from(origin, name or node),
                    span,
                    declared_type(node, declarator),
                    is_variadic=node.type == "variadic_parameter_declaration",
                    has_default=node.type == "optional_parameter_declaration",
                )
            )
    return () if parameters and parameters[0].type == "void" else tuple(parameters)


def _old_style_type(definition: Node, parameter: Node) -> str:
    for declaration in definition.children:
        if declaration.type == "declaration":
            for declarator in declaration.children_by_field_name("declarator"):
                if (name := declared_name(declarator)) and name.text == parameter.text:
                    return declared_type(declaration, declarator)
    return "int"


def java_signature(node: Node) -> Signature:
    """Reads the signature of a method, a constructor or an initializer block."""
    start = node.start_byte
    name = node.child_by_field_name("name")
    if name is None:
        if node.type == "static_initializer":
            return Signature(
                "<static initializer>", Span(0, len(b"static")), modifiers=frozenset(("static",))
            )
        return Signature("<initializer>", Span(0, 1))
    return Signature(
        text_of(name),
        _span_from(start, name),
        (),
        java_parameters(node.child_by_field_name("parameters"), start),
        java_type(node, node),
        modifiers_of(node),
    )


def java_type(declaration: Node, declarator: Node) -> str:
    brackets = declarator.child_by_field_name("dimensions")
    return normalized_type(text_of(declaration.child_by_field_name("type")) + text_of(brackets))


def java_parameters(parameter_list: Node | None, origin: int) -> tuple[Parameter, ...]:
    """Reads the parameters, with offsets that count from `origin`."""
    if parameter_list is None:
        return ()
    parameters = []
    for node in parameter_list.named_children or [parameter_list]:
        span = _span_from(origin, node)
        if node.type == "identifier":
            parameters.append(Parameter(text_of(node), span, span, ""))
        elif node.type == "formal_parameter":
            name = node.child_by_field_name("name") or node
            parameters.append(Parameter(text_of(name), _span_from(origin, name), span, java_type(node, node)))
        elif node.type == "spread_parameter":
            name = node.named_children[-1]
            element = next(each for each in node.named_children if each.type != "modifiers")
            array = normalized_type(text_of(element) + "[]")
            parameters.append(
                Parameter(text_of(name), _span_from(origin, name), span, array, is_variadic=True)
            )
    return tuple(parameters)


def signature_from_text(node: Node, body: Node, skeleton: bytes) -> Signature | None:
    """For a head that the tree does not show as a function's: a macro's, or one that does not parse."""
    names = list(_CALLED.finditer(skeleton, node.start_byte, body.start_byte))
    name = next((each for each in names if not each["name"].isupper()), names[0] if names else None)
    if name is None:
        return None
    scope = name["scope"].decode(errors="replace").split("::")[:-1]
    name_span = shifted(Span(*name.span("name")), -node.start_byte)
    return Signature(name["name"].decode(errors="replace"), name_span, tuple(scope))


def lambda_signature(node: Node) -> Signature:
    """A lambda takes the name of the variable that it initializes."""
    start = node.start_byte
    if declarator := node.child_by_field_name("declarator"):
        parameters = _c_parameters(declarator.child_by_field_name("parameters"), node)
    else:
        parameters = java_parameters(node.child_by_field_name("parameters"), start)
    name = None
    holder = node.parent
    if holder is not None and holder.type in ("init_declarator", "field_declaration", "variable_declarator"):
        name = holder.child_by_field_name("name") or declared_name(holder.child_by_field_name("declarator"))
    return Signature(
        text_of(name) or "<lambda>",
        _span_from(start, name or node.child(0) or node),
        parameters=parameters,
    )
