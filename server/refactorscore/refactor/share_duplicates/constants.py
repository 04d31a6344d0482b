"""Turns the constants in which copies differ into parameters."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.interface import Constant, Interface
from refactorscore.refactor.layout.style import file_style
from refactorscore.refactor.naming.checks import check_fresh, first_free
from refactorscore.refactor.naming.suggestions import check_hides_nothing, role_words
from refactorscore.refactor.share_duplicates.matching import Copy
from refactorscore.refactor.share_duplicates.places import parameter_type
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.expressions import TRUTH_OPERATORS, operator_of
from refactorscore.syntax.units import span_of

_MOST_CONSTANTS = 4
_QUALIFIED = ("field_access", "qualified_identifier")


def add_constants(copies: Sequence[Copy], interfaces: Sequence[Interface]) -> None:
    """Places that hold the same value within each copy get the same parameter."""
    groups: dict[tuple[Type, tuple[str, ...]], list[list[Node]]] = defaultdict(list)
    for nodes in _differences(copies, interfaces[0]):
        texts = tuple(map(copies[0].body.parsed.text, nodes))
        types = {parameter_type(copy.body, node) for copy, node in zip(copies, nodes, strict=True)}
        if len(types) > 1 or (type := types.pop()) is None:
            one, other = list(dict.fromkeys(texts))[:2]
            raise RefusedError(f"The copies differ in `{one}` and `{other}`, where no parameter can stand")
        groups[type, texts].append(nodes)
    if len(groups) > _MOST_CONSTANTS:
        raise RefusedError(f"The copies differ in {len(groups)} constants, which is too many to pass")
    for (type, texts), places in groups.items():
        name = _name(copies[0], interfaces[0], places[0][0], texts)
        for at, interface in enumerate(interfaces):
            interface.constants.append(Constant(name, type, tuple(span_of(nodes[at]) for nodes in places)))


def _differences(copies: Sequence[Copy], interface: Interface) -> Iterator[list[Node]]:
    """Leaves out `return -1;` where each caller makes that jump itself."""
    exits = interface.exits
    assert exits is not None
    callers_jumps = [span_of(jump) for way in exits.ways if not way.has_value for jump in way.jumps]
    for tokens in zip(*(each.tokens for each in copies), strict=True):
        first = tokens[0].node
        if len({each.text for each in tokens}) == 1 or copies[0].body.scopes.variable_of(first):
            continue
        if not any(each.contains(span_of(first)) for each in callers_jumps):
            yield [_with_qualifier(each.node) for each in tokens]


def _with_qualifier(node: Node) -> Node:
    while node.parent is not None and node.parent.type in _QUALIFIED and node.parent.children[-1] == node:
        node = node.parent
    return node


def _name(copy: Copy, interface: Interface, node: Node, texts: Sequence[str]) -> str:
    body = copy.body
    taken = {each.name for each in interface.constants} | {each.name for each in interface.results.outs}
    taken = taken.union(*(each.effects.names for each in body.hazards.hidden))

    def check(name: str) -> None:
        if name in taken:
            raise RefusedError(f"`{name}` is taken")
        check_fresh(name, body.parsed, body.workspace, copy.span)
        check_hides_nothing(body.types.lookup, name, copy.span.start)

    role = role_words(body.types.lookup, node)
    ideas = [role, ["new", *role]] if role and len("".join(role)) > 1 else []
    ideas += ([word] for word in _general_words(node, texts))
    return first_free(map(file_style(body.parsed).variable_case.join, ideas), check)


def _general_words(node: Node, texts: Sequence[str]) -> tuple[str, ...]:
    if texts[0].startswith('"'):
        return ("message", "text", "label") if re.search(r"\w \w", texts[0]) else ("name", "label", "text")
    if texts[0] in ("true", "false"):
        return "enabled", "flag"
    operator = operator_of(node.parent) if node.parent else ""
    if operator in ("&", "|", "&=", "|="):
        return "flag", "mask"
    if operator in TRUTH_OPERATORS:
        return ("expected", "wanted") if operator in ("==", "!=") else ("limit", "bound")
    return ("kind", "value") if texts[0][0].isalpha() else ("value", "amount", "number")
