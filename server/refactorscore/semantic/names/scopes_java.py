"""How Java declares and scopes names."""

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
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_JUMPS = tuple(f"{name}_statement" for name in ("return", "throw", "break", "continue", "yield"))
_LOOPS = ("while_statement", "for_statement", "do_statement")
_TYPES = tuple(f"{name}_declaration" for name in ("class", "interface", "enum", "record"))


def _modifiers(node: Node) -> frozenset[str]:
    first = node.child(0)
    if first is not None and first.type == "modifiers":
        return frozenset(child.type for child in first.children if not child.is_named)
    return frozenset(child.type for child in node.children if child.type == "final")


def _function(collector: Collector, node: Node, place: Place) -> None:
    inside = Place(node.end_byte, node)
    parameters = node.child_by_field_name("parameters")
    collector.visit_except(node, inside, parameters, node.child_by_field_name("name"))
    if parameters is not None:
        for parameter in [parameters] if parameters.type == "identifier" else parameters.named_children:
            _parameter(collector, parameter, inside, VariableKind.PARAMETER)


def _parameter(collector: Collector, node: Node, place: Place, kind: VariableKind) -> None:
    if node.type == "identifier":
        collector.declare(node, kind, node, place)
    elif node.type == "spread_parameter":
        _declarators(collector, node, place, kind)
    else:
        _named(collector, node, place, kind)


def _named(
    collector: Collector, node: Node, place: Place, kind: VariableKind, region: Span | None = None
) -> None:
    name = node.child_by_field_name("name")
    if name is not None:
        collector.declare(
            name,
            kind,
            node,
            place,
            regions=(region,) if region else None,
            value=node.child_by_field_name("value") if node.type == "resource" else None,
            specifiers=_modifiers(node),
        )
    collector.visit_except(node, place, name)


def _declarators(
    collector: Collector, node: Node, place: Place, kind: VariableKind, region: Span | None = None
) -> None:
    specifiers = _modifiers(node)
    for child in node.named_children:
        name = child.child_by_field_name("name") if child.type == "variable_declarator" else None
        if name is None:
            collector.visit((child,), place)
            continue
        value = child.child_by_field_name("value")
        regions = (region or Span(name.end_byte, place.end),)
        collector.declare(
            name, kind, node, place, regions=regions, declarator=child, value=value, specifiers=specifiers
        )
        collector.visit((value,), place)


def _local(collector: Collector, node: Node, place: Place) -> None:
    _declarators(collector, node, place, VariableKind.LOCAL)


def _field(collector: Collector, node: Node, place: Place) -> None:
    _declarators(collector, node, place, VariableKind.MEMBER, Span(place.owner.start_byte, place.end))


def _enum_constant(collector: Collector, node: Node, place: Place) -> None:
    _named(collector, node, place, VariableKind.MEMBER, Span(place.owner.start_byte, place.end))


def _single_local(collector: Collector, node: Node, place: Place) -> None:
    _named(collector, node, place, VariableKind.LOCAL)


def _for_each(collector: Collector, node: Node, place: Place) -> None:
    body = node.child_by_field_name("body") or node
    _named(collector, node, Place(node.end_byte, place.owner), VariableKind.LOCAL, span_of(body))


def _try_with_resources(collector: Collector, node: Node, place: Place) -> None:
    resources, body = node.child_by_field_name("resources"), node.child_by_field_name("body") or node
    collector.visit((resources,), Place(body.end_byte, place.owner))
    collector.visit_except(node, place, resources)


def _local_type(collector: Collector, node: Node, place: Place) -> None:
    name, components = node.child_by_field_name("name"), node.child_by_field_name("parameters")
    if name is not None:
        collector.declare(name, VariableKind.TYPE, node, place)
    for component in components.named_children if components else ():
        _parameter(collector, component, Place(node.end_byte, node), VariableKind.MEMBER)
    collector.visit_except(node, place, name, components)


def _class_body(collector: Collector, node: Node, place: Place) -> None:
    collector.doubt(node, "a local or anonymous class may inherit a field of the same name")
    collector.visit(node.named_children, Place(node.end_byte, node))


def _first_child_only(collector: Collector, node: Node, place: Place) -> None:
    collector.visit((node.named_child(0),), place)


def _labelled(collector: Collector, node: Node, place: Place) -> None:
    collector.visit(node.named_children[1:], place)


def _switch_label(collector: Collector, node: Node, place: Place) -> None:
    for child in node.named_children:
        if child.type == "identifier":
            collector.doubt(child, "a case label may name an enum constant")
    collector.visit(node.named_children, place)


def _instanceof(collector: Collector, node: Node, place: Place) -> None:
    name = node.child_by_field_name("name")
    if name is not None:
        regions = _where_matched(collector, node, place)
        collector.declare(
            name, VariableKind.PATTERN, node, place, regions=regions, specifiers=_modifiers(node)
        )
    collector.visit_except(node, place, name)


def _pattern(collector: Collector, node: Node, place: Place) -> None:
    name = node.named_children[-1]
    test: Node | None = node
    while test is not None and test.type not in ("instanceof_expression", "switch_label"):
        test = test.parent
    if test is None or name.type != "identifier":
        return
    if test.type == "switch_label":
        regions: tuple[Span, ...] = (Span(name.end_byte, (test.parent or test).end_byte),)
    else:
        regions = _where_matched(collector, test, place)
    collector.declare(name, VariableKind.PATTERN, node, place, regions=regions)
    collector.visit_except(node, place, name)


def _where_matched(collector: Collector, test: Node, place: Place) -> tuple[Span, ...]:
    """The code that runs only after `test` has matched (JLS 6.3.1 and 6.3.2)."""
    regions: list[Span] = []
    node, when_true = test, True
    while (parent := node.parent) is not None:
        operator = parent.child_by_field_name("operator")
        symbol = operator.type if operator else ""
        if parent.type == "unary_expression" and symbol == "!":
            when_true = not when_true
        elif parent.type == "binary_expression" and symbol == ("&&" if when_true else "||"):
            regions.append(Span(node.end_byte, parent.end_byte))
        elif parent.type != "parenthesized_expression":
            if parent.child_by_field_name("condition") == node:
                regions += _guarded_by(collector, parent, when_true, place)
            break
        node = parent
    return tuple(region for region in regions if region.start < region.end)


def _guarded_by(collector: Collector, choice: Node, when_true: bool, place: Place) -> list[Span]:
    afterwards = Span(choice.end_byte, (choice.parent or choice).end_byte)
    if choice.type in _LOOPS:
        condition = choice.child_by_field_name("condition") or choice
        if when_true:
            return [Span(condition.end_byte, choice.end_byte)]
        collector.doubt(choice, "a pattern variable may outlive its loop")
        return [afterwards]
    taken, other = map(choice.child_by_field_name, ("consequence", "alternative"))
    if not when_true:
        taken, other = other, taken
    regions = [span_of(taken)] if taken else []
    if choice.type == "if_statement":
        leaves = False if _always_leaves(taken) else _always_leaves(other)
        if leaves is None:
            collector.doubt(choice, "a pattern variable may outlive its if statement")
        if leaves is not False:
            regions.append(afterwards)
    return regions


def _always_leaves(statement: Node | None) -> bool | None:
    """None where it takes flow analysis to tell."""
    while statement is not None and statement.type == "block":
        statement = statement.named_children[-1] if statement.named_children else None
    if statement is None or statement.type in ("expression_statement", "local_variable_declaration"):
        return False
    if statement.type == "if_statement":
        answers = set()
        while statement is not None and statement.type == "if_statement":
            answers.add(_always_leaves(statement.child_by_field_name("consequence")))
            statement = statement.child_by_field_name("alternative")
        answers.add(_always_leaves(statement))
        return False if False in answers else None if None in answers else True
    return True if statement.type in _JUMPS else None


_FUNCTIONS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
_BLOCKS = ("block", "constructor_body", "for_statement", "switch_block", "catch_clause")

HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*_FUNCTIONS, "lambda_expression"), _function),
    **dict.fromkeys(_BLOCKS, open_scope),
    **dict.fromkeys(_TYPES, _local_type),
    **dict.fromkeys(("class_body", "enum_body", "interface_body"), _class_body),
    **dict.fromkeys(("field_declaration", "constant_declaration"), _field),
    **dict.fromkeys(("resource", "catch_formal_parameter"), _single_local),
    **dict.fromkeys(("type_pattern", "record_pattern_component"), _pattern),
    **dict.fromkeys(("method_reference", "scoped_type_identifier"), _first_child_only),
    **dict.fromkeys(("break_statement", "continue_statement", "marker_annotation", "string_literal"), skip),
    "ERROR": unparsed,
    "annotation": skipping("name"),
    "element_value_pair": skipping("key"),
    "enhanced_for_statement": _for_each,
    "enum_constant": _enum_constant,
    "field_access": skipping("field"),
    "instanceof_expression": _instanceof,
    "labeled_statement": _labelled,
    "local_variable_declaration": _local,
    "method_invocation": skipping("name"),
    "record_pattern": _labelled,
    "switch_label": _switch_label,
    "try_with_resources_statement": _try_with_resources,
    "type_identifier": mention_type,
}
