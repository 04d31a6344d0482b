"""Functions, classes and their parts."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

from tree_sitter import Node

from refactorscore.syntax.grammars import Grammar
from refactorscore.syntax.metrics import deepest_statement
from refactorscore.text.snapshot import Span

_Fact = TypeVar("_Fact")


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def shifted(span: Span, distance: int) -> Span:
    # Each edit moves thousands, and this takes a third less time than calling the class.
    return tuple.__new__(Span, (span[0] + distance, span[1] + distance))


class FunctionKind(StrEnum):
    FUNCTION = "function"
    METHOD = "method"
    CONSTRUCTOR = "constructor"
    DESTRUCTOR = "destructor"
    LAMBDA = "lambda"
    INITIALIZER = "initializer"
    MACRO = "macro"
    """A body under a macro's head, as in `TEST(Suite, Name) { }`."""


class ClassKind(StrEnum):
    CLASS = "class"
    STRUCT = "struct"
    UNION = "union"
    INTERFACE = "interface"
    ENUM = "enum"
    RECORD = "record"
    ANNOTATION = "annotation"
    ANONYMOUS = "anonymous"


class Access(StrEnum):
    PUBLIC = "public"
    PROTECTED = "protected"
    PACKAGE = "package"
    PRIVATE = "private"


class Parameter(NamedTuple):
    name: str
    name_span: Span
    """The whole parameter if it has no name."""
    span: Span
    type: str
    is_variadic: bool = False
    has_default: bool = False

    def shifted(self, distance: int) -> Parameter:
        return self._replace(name_span=shifted(self.name_span, distance), span=shifted(self.span, distance))


@dataclass(frozen=True)
class Field:
    name: str
    name_span: Span
    span: Span
    """The whole declaration, which may declare several fields."""
    type: str
    access: Access
    modifiers: frozenset[str]
    has_initializer: bool


class Signature(NamedTuple):
    """Offsets count from the start of the declaration's node, so this survives edits elsewhere."""

    name: str
    name_span: Span
    scope: tuple[str, ...] = ()
    """The qualifiers written before the name."""
    parameters: tuple[Parameter, ...] = ()
    return_type: str = ""
    modifiers: frozenset[str] = frozenset()


class Scope(NamedTuple):
    """What a declaration stands in."""

    names: tuple[str, ...] = ()
    owner: str | None = None
    prefix: str = ""
    """`template` or `friend`, if it stands behind one."""
    lead: int = 0
    """The distance from that word to the declaration's node."""
    namespaces: frozenset[str] = frozenset()
    """The namespaces that the file has opened before this point."""


class Facts(Protocol):
    """A dictionary of cached results. Each key is the function or class that makes its value."""

    def __contains__(self, maker: object, /) -> bool: ...

    def __getitem__(self, maker: Callable[..., _Fact], /) -> _Fact: ...

    def __setitem__(self, maker: Callable[..., _Fact], fact: _Fact, /) -> None: ...

    def get(self, maker: Callable[..., _Fact], /) -> _Fact | None: ...


def no_facts() -> Facts:
    empty: dict[Any, Any] = {}
    return empty


@dataclass(eq=False, slots=True)
class Shape:
    """All that stays true of a function or class while text elsewhere changes, and so outlives a parse.

    Offsets count from the start of the unit's node.
    """

    key: Hashable
    """A hash of the unit's text and scope, by which a later parse recognises it."""
    node_type: str
    node_end: int
    span: Span
    body: Span
    qualified_name: str
    modifiers: frozenset[str]
    has_error: bool
    facts: Facts
    """What higher layers computed from this unit alone. It is plain data, with no absolute offsets."""


@dataclass(eq=False, slots=True)
class FunctionShape(Shape):
    scope: Scope
    kind: FunctionKind
    signature: Signature
    owner: str | None
    complexity: int
    nested: tuple[Span, ...]


@dataclass(eq=False, slots=True)
class ClassShape(Shape):
    name: str
    kind: ClassKind
    name_span: Span
    bases: tuple[str, ...]


class Code(NamedTuple):
    """One version of a file, as the parser saw it."""

    grammar: Grammar
    text: bytes
    root: Node

    def node_at(self, start: int, length: int, node_type: str) -> Node:
        node = self.root.descendant_for_byte_range(start, start + length)
        while node is not None and node.type != node_type:
            node = node.parent
        return node or self.root


def body_of(node: Node) -> Node:
    return node.child_by_field_name("body") or (node if node.type == "block" else node.children[-1])


class _Placed:
    """A shape in its place. Each edit makes all of a file's anew, so nodes are found only when asked for."""

    shape: Shape
    start: int
    """The offset at which the node starts."""
    _code: Code

    @cached_property
    def node(self) -> Node:
        return self._code.node_at(self.start, self.shape.node_end, self.shape.node_type)

    @cached_property
    def body(self) -> Node:
        return body_of(self.node)

    @cached_property
    def span(self) -> Span:
        return shifted(self.shape.span, self.start)

    @property
    def body_span(self) -> Span:
        return shifted(self.shape.body, self.start)


class Routine:
    """What a function's declaration says, whether or not a body follows."""

    def __init__(
        self, node: Node, span: Span, kind: FunctionKind, modifiers: frozenset[str], signature: Signature
    ) -> None:
        self._place = node, span
        self.start = node.start_byte
        """The offset at which the node starts."""
        self.kind = kind
        self.modifiers = modifiers
        self.signature = signature

    @property
    def node(self) -> Node:
        return self._place[0]

    @property
    def span(self) -> Span:
        return self._place[1]

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def name_span(self) -> Span:
        return shifted(self.signature.name_span, self.start)

    @property
    def return_type(self) -> str:
        return self.signature.return_type

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(each.shifted(self.start) for each in self.signature.parameters)


class Function(_Placed, Routine):
    shape: FunctionShape

    def __init__(self, shape: FunctionShape, start: int, code: Code) -> None:
        self.shape = shape
        self.start = start
        self._code = code
        self.kind = shape.kind
        self.modifiers = shape.modifiers
        self.signature = shape.signature

    @property
    def qualified_name(self) -> str:
        return self.shape.qualified_name

    @property
    def owner(self) -> str | None:
        return self.shape.owner

    @property
    def has_error(self) -> bool:
        return self.shape.has_error

    @property
    def complexity(self) -> int:
        return self.shape.complexity

    @property
    def nested(self) -> tuple[Span, ...]:
        """Bodies of local and anonymous classes, whose methods are functions of their own."""
        return tuple(shifted(each, self.start) for each in self.shape.nested)

    @cached_property
    def _nesting(self) -> tuple[int, Span | None]:
        return deepest_statement(self._code.grammar, self.node, self._code.text, self.nested)

    @property
    def max_depth(self) -> int:
        return self._nesting[0]

    @property
    def deepest(self) -> Span | None:
        """The first control statement at `max_depth`."""
        return self._nesting[1]


class Method(Routine):
    def __init__(self, routine: Routine, access: Access) -> None:
        super().__init__(routine.node, routine.span, routine.kind, routine.modifiers, routine.signature)
        self.access = access
        self.function = routine if isinstance(routine, Function) else None
        """None if the class only declares the method."""


class Members(NamedTuple):
    fields: tuple[Field, ...]
    methods: tuple[Method, ...]


class Class(_Placed):
    shape: ClassShape

    def __init__(
        self, shape: ClassShape, start: int, code: Code, read_members: Callable[[Class], Members]
    ) -> None:
        self.shape = shape
        self.start = start
        self._code = code
        self._read_members = read_members
        self.name = shape.name
        self.qualified_name = shape.qualified_name
        self.kind = shape.kind
        self.bases = shape.bases
        self.modifiers = shape.modifiers
        self.has_error = shape.has_error

    @property
    def name_span(self) -> Span:
        return shifted(self.shape.name_span, self.start)

    @cached_property
    def _members(self) -> Members:
        return self._read_members(self)

    @property
    def fields(self) -> tuple[Field, ...]:
        return self._members.fields

    @property
    def methods(self) -> tuple[Method, ...]:
        return self._members.methods

    @property
    def members(self) -> tuple[Field | Method, ...]:
        return (*self.fields, *self.methods)
