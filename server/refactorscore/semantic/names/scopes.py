"""Resolves every name in a function to its local declaration, if it has one."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache

from tree_sitter import Node

from refactorscore.semantic.names import scopes_c, scopes_java
from refactorscore.semantic.names.variables import Collector, Variable, VariableKind
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of

_HANDLERS = {
    Language.C: scopes_c.HANDLERS,
    Language.CPP: scopes_c.HANDLERS,
    Language.JAVA: scopes_java.HANDLERS,
}
_MEMBER_POINTER = re.compile(rb"\.\*")


class Scopes:
    """The local names of one function, lambdas and local classes included. Macros are not expanded."""

    def __init__(self, parsed: ParsedFile, function: Node) -> None:
        language = parsed.language
        collector = Collector(parsed.code, _HANDLERS[language])
        collector.walk(function)
        self.function = function
        self.variables = sorted(collector.variables, key=lambda variable: variable.name_node.start_byte)
        self.free: list[Node] = []
        """Mentions of fields, globals, functions, macros and enumerators."""
        self.free_types: list[Node] = []
        """Names written as types that are not local. In `Lock guard(mutex);`, `mutex` is one."""
        self.doubts = collector.doubts
        """Places where resolution may be wrong, each with the reason. See also `parsed.repairs`."""
        # The grammar takes the `member` of `object.*member` for the name of a field.
        for pointer in _MEMBER_POINTER.finditer(parsed.code, *span_of(function)):
            node = function.descendant_for_byte_range(*pointer.span())
            if node is not None and node.type == ".*":
                self.doubts.append((span_of(node.parent or node), "a pointer to a member is used"))
        self._language = language
        self._named: dict[str, list[Variable]] = defaultdict(list)
        self._at: dict[int, Variable] = {}
        for variable in self.variables:
            self._named[variable.name].append(variable)
            self._at[variable.name_node.start_byte] = variable
        for node in collector.type_mentions:
            self._bind(node, self._lookup_type(collector.text(node), node.start_byte), self.free_types)
        for node in collector.mentions:
            name, is_type = collector.text(node), node.type == "type_identifier"
            found = self.lookup(name, node.start_byte)
            self._bind(node, found, self.free_types if is_type else self.free)
            if is_type and found and found.kind is not VariableKind.TYPE and _starts_declaration(node):
                self.doubts.append((span_of(node.parent or node), f"`{name}` is read as a type"))
        for nodes in (self.free, self.free_types, *(variable.uses for variable in self.variables)):
            nodes.sort(key=lambda node: node.start_byte)

    def variable_of(self, node: Node) -> Variable | None:
        """What a use, or the declaring name itself, stands for."""
        return None if node.child_count else self._at.get(node.start_byte)

    def lookup(self, name: str, offset: int) -> Variable | None:
        """What `name` would mean at `offset`."""
        visible = [variable for variable in self._named.get(name, ()) if variable.is_visible_at(offset)]
        if self._language is Language.C:
            visible = [variable for variable in visible if not _is_tag(variable)]
        elif self._language is Language.JAVA:
            visible = [variable for variable in visible if variable.kind is not VariableKind.TYPE] or visible
        return max(visible, key=lambda variable: variable.scope.start, default=None)

    def _lookup_type(self, name: str, offset: int) -> Variable | None:
        for variable in reversed(self._named.get(name, ())):
            if variable.kind is VariableKind.TYPE and variable.is_visible_at(offset):
                return variable
        return None

    def _bind(self, node: Node, variable: Variable | None, unbound: list[Node]) -> None:
        if variable is None:
            unbound.append(node)
        else:
            variable.uses.append(node)
            self._at[node.start_byte] = variable


def _is_tag(variable: Variable) -> bool:
    """C keeps the names of structs, unions and enums apart from all others."""
    return variable.declaration.type.endswith("_specifier")


def _starts_declaration(node: Node) -> bool:
    """As `a` does when the grammar reads the product `a * b;` as a declaration."""
    return node.parent is not None and node.parent.type == "declaration"


@lru_cache(maxsize=4)
def scopes_of(parsed: ParsedFile, function: Node) -> Scopes:
    """`function` is an outermost function, lambda or initialiser."""
    return Scopes(parsed, function)


def scopes_around(parsed: ParsedFile, node: Node) -> Scopes:
    """Those of the function that holds `node`, or else of its declaration, such as a field's."""
    if function := parsed.outermost_function_at(node.start_byte):
        return scopes_of(parsed, function.node)
    while node.parent is not None and node.parent.type not in parsed.grammar.declaration_lists:
        node = node.parent
    return scopes_of(parsed, node)
