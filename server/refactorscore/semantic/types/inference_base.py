"""What type inference does alike in every language."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping

from tree_sitter import Node

from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.names.scopes import Scopes
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.library_calls import Call
from refactorscore.semantic.types.written import Type, described_type
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parse import ParsedFile

_DEEPEST = 40


class Inference(ABC):
    """Infers types inside one function. An answer of None always means that the type is unknown."""

    def __init__(self, parsed: ParsedFile, scopes: Scopes, workspace: Workspace) -> None:
        self.parsed = parsed
        self.scopes = scopes
        self.lookup = Lookup(parsed, workspace)
        self._rules = self.rules()
        self._known: dict[Node, Type | None] = {}
        self._depth = 0

    @abstractmethod
    def rules(self) -> Mapping[str, Callable[[Node], Type | None]]:
        """The function that infers the type of each kind of expression."""

    @abstractmethod
    def declared(self, variable: Variable) -> Type | None:
        """The variable's type as it is written, so `auto` and `var` stay."""

    @abstractmethod
    def of_variable(self, variable: Variable) -> Type | None:
        """The variable's type, with `auto` and `var` replaced where that is certain."""

    @abstractmethod
    def resolved(self, type: Type) -> Type:
        """The same type, with typedefs and aliases expanded."""

    @abstractmethod
    def is_scalar(self, type: Type) -> bool | None:
        """Whether a copy is cheap and runs no code."""

    @abstractmethod
    def field(self, name: str, offset: int | None = None) -> Type | None:
        """A field that needs no qualifier at `offset`, or in the function's body."""

    @abstractmethod
    def library_call(self, call: Node) -> Call | None:
        """What is known of a call into the standard library."""

    def of(self, node: Node | None) -> Type | None:
        """The type of an expression, spelled so that it is valid in this function."""
        if node is None or self._depth > _DEEPEST:
            return None
        if node not in self._known:
            self._known[node] = None  # `auto x = x;` must end.
            rule = self._rules.get(node.type)
            self._depth += 1
            self._known[node] = rule(node) if rule else None
            self._depth -= 1
        return self._known[node]

    def of_part(self, node: Node, field: str) -> Type | None:
        return self.of(node.child_by_field_name(field))

    def cast(self, node: Node) -> Type | None:
        written = node.children_by_field_name("type")
        return described_type(self.parsed, written[0]) if len(written) == 1 else None

    def last_operand(self, node: Node) -> Type | None:
        return self.of(node.named_children[-1]) if node.named_children else None


def agreed(types: Iterable[Type | None]) -> Type | None:
    distinct = set(types)
    return distinct.pop() if len(distinct) == 1 else None


def type_arguments(base: str) -> list[str]:
    """`K` and `List<V>` for `Map<K, List<V>>`."""
    arguments, depth = [""], 0
    for character in base.partition("<")[2][:-1] if base.endswith(">") else "":
        depth += (character in "<(") - (character in ">)")
        if depth < 0:
            return []
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return [argument.strip() for argument in arguments if argument]
