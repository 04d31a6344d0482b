"""Local names, and the walk that gathers their declarations and mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span


class VariableKind(Enum):
    PARAMETER = auto()
    LOCAL = auto()
    PATTERN = auto()
    CAPTURE = auto()
    """A C++ capture with an initialiser."""
    MEMBER = auto()
    """A member of a local or anonymous class."""
    TYPE = auto()
    CONSTANT = auto()
    """An enumerator of a local enum."""
    FUNCTION = auto()
    """A prototype inside a function."""


@dataclass(eq=False)
class Variable:
    """Any name that a function declares."""

    name: str
    kind: VariableKind
    name_node: Node
    declaration: Node
    declarator: Node | None
    value: Node | None
    regions: tuple[Span, ...]
    """Where the name is visible. Only a Java pattern variable has more or fewer than one."""
    owner: Node
    """The function, lambda or local method that it belongs to."""
    specifiers: frozenset[str]
    uses: list[Node] = field(default_factory=list)

    @property
    def scope(self) -> Span:
        if not self.regions:
            return Span(self.name_node.end_byte, self.name_node.end_byte)
        return Span(self.regions[0].start, self.regions[-1].end)

    def is_visible_at(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.regions)


class Place(NamedTuple):
    """Where the walk stands: what is declared here lives until `end` and belongs to `owner`."""

    end: int
    owner: Node


Handler = Callable[["Collector", Node, Place], None]


class Collector:
    """Walks a function. A language's handlers deal with the nodes that declare, scope or hide names."""

    def __init__(self, source: bytes, handlers: Mapping[str, Handler]) -> None:
        self.variables: list[Variable] = []
        self.mentions: list[Node] = []
        """Names that may mean a variable."""
        self.type_mentions: list[Node] = []
        """Names that can only mean a type."""
        self.doubts: list[tuple[Span, str]] = []
        self._source = source
        self._handlers = handlers
        self._pending: list[tuple[Node, Place]] = []

    def walk(self, function: Node) -> None:
        pending, handlers = self._pending, self._handlers
        pending.append((function, Place(function.end_byte, function)))
        while pending:
            node, place = pending.pop()
            kind = node.type
            if kind == "identifier":
                self.mentions.append(node)
            elif handler := handlers.get(kind):
                handler(self, node, place)
            else:
                pending.extend([(child, place) for child in node.named_children])

    def visit(self, nodes: Iterable[Node | None], place: Place) -> None:
        self._pending.extend([(node, place) for node in nodes if node is not None])

    def visit_except(self, node: Node, place: Place, *skipped: Node | None) -> None:
        self.visit((child for child in node.named_children if child not in skipped), place)

    def text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def doubt(self, node: Node, reason: str) -> None:
        self.doubts.append((span_of(node), reason))

    def declare(
        self,
        name: Node,
        kind: VariableKind,
        declaration: Node,
        place: Place,
        *,
        regions: tuple[Span, ...] | None = None,
        declarator: Node | None = None,
        value: Node | None = None,
        specifiers: frozenset[str] = frozenset(),
    ) -> None:
        """Unless `regions` says otherwise, a name is visible from the end of its declarator."""
        if regions is None:
            regions = (Span((declarator or name).end_byte, place.end),)
        self.variables.append(
            Variable(
                self.text(name), kind, name, declaration, declarator, value, regions, place.owner, specifiers
            )
        )


def open_scope(collector: Collector, node: Node, place: Place) -> None:
    collector.visit(node.named_children, Place(node.end_byte, place.owner))


def skip(collector: Collector, node: Node, place: Place) -> None:
    """For nodes that hold no mention of a local name."""


def mention_type(collector: Collector, node: Node, place: Place) -> None:
    collector.type_mentions.append(node)


def unparsed(collector: Collector, node: Node, place: Place) -> None:
    collector.doubt(node, "some of the code could not be parsed")
    collector.visit(node.named_children, place)


def skipping(*fields: str) -> Handler:
    """A handler for nodes whose `fields` are names of something other than a variable."""

    def handle(collector: Collector, node: Node, place: Place) -> None:
        collector.visit_except(node, place, *map(node.child_by_field_name, fields))

    return handle
