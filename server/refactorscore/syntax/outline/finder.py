"""Finds the functions and classes of a tree without walking into function bodies."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.syntax.declarators import declared_name, modifiers_of, split_name, text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.syntax.metrics import complexity, inner_classes
from refactorscore.syntax.outline.members import bases_of, c_members, java_members, kind_of_routine
from refactorscore.syntax.outline.signatures import (
    c_signature,
    java_signature,
    lambda_signature,
    signature_from_text,
)
from refactorscore.syntax.recovery.guesses import PLACEHOLDER_NAME
from refactorscore.syntax.repairs import overlapping
from refactorscore.syntax.units import (
    Class,
    ClassKind,
    ClassShape,
    Code,
    Function,
    FunctionKind,
    FunctionShape,
    Scope,
    Shape,
    Signature,
    body_of,
    no_facts,
    shifted,
    span_of,
)
from refactorscore.text.snapshot import Span

_ANONYMOUS_CLASSES = ("object_creation_expression", "enum_constant")
_AROUND_NAMESPACES = frozenset(("namespace_definition", "linkage_specification", "declaration_list"))
_ANONYMOUS = "<anonymous>"
_READ_MEMBERS = {Language.C: c_members, Language.CPP: c_members, Language.JAVA: java_members}
_READ_SIGNATURE: dict[Language, Callable[[Node, Node | None], Signature | None]] = {
    Language.C: c_signature,
    Language.CPP: c_signature,
    Language.JAVA: lambda node, _: java_signature(node),
}
_NOT_BODIES = (";", "default_method_clause", "delete_method_clause", "pure_virtual_clause")


class Outline(NamedTuple):
    """Each shape with the start of its node, in source order."""

    functions: list[tuple[FunctionShape, int]]
    classes: list[tuple[ClassShape, int]]

    def units(self, code: Code) -> tuple[tuple[Function, ...], tuple[Class, ...]]:
        functions = tuple([Function(shape, start, code) for shape, start in self.functions])
        members = partial(_READ_MEMBERS[code.grammar.language], functions)
        return functions, tuple([Class(shape, start, code, members) for shape, start in self.classes])


class Text(NamedTuple):
    code: Code
    source: bytes
    skeleton: bytes
    """Without directives and inactive branches."""
    unparsed: Sequence[Span]

    def has_error(self, span: Span) -> bool:
        return bool(overlapping(self.unparsed, span))


def find_outline(
    text: Text, top: Node, scope: Scope, known: Iterable[Shape], window: Span | None = None
) -> Outline:
    """What lies at or under `top`, and overlaps `window`. An unchanged unit keeps its `known` shape."""
    finder = _Finder(text, scope.namespaces, known, window)
    finder.pending.append((top, scope))
    while finder.pending:
        finder.visit(*finder.pending.pop())
    return Outline(sorted(finder.functions, key=itemgetter(1)), sorted(finder.classes, key=itemgetter(1)))


def _needed_for(window: Span, nodes: list[Node]) -> list[Node]:
    """Those that overlap it, and earlier ones that may open a namespace, which its names can refer to."""
    first = bisect_right(nodes, window.start, key=attrgetter("end_byte"))
    last = bisect_left(nodes, window.end, key=attrgetter("start_byte"))
    return [each for each in nodes[:first] if each.type in _AROUND_NAMESPACES] + nodes[first:last]


class _Finder:
    def __init__(
        self, text: Text, namespaces: frozenset[str], known: Iterable[Shape], window: Span | None
    ) -> None:
        self.text = text
        self.window = window
        self.grammar = text.code.grammar
        self.is_java = self.grammar.language is Language.JAVA
        self.namespaces = namespaces
        self.known = {shape.key: shape for shape in known}
        self.functions: list[tuple[FunctionShape, int]] = []
        self.classes: list[tuple[ClassShape, int]] = []
        self.pending: list[tuple[Node, Scope]] = []

    def visit(self, node: Node, scope: Scope) -> None:
        kind = node.type
        if kind in self.grammar.functions or kind in self.grammar.lambdas or kind == "block":
            self._add_function(node, scope)
        elif kind in self.grammar.classes and (body := node.child_by_field_name("body")):
            self._add_class(node, body, scope)
        elif kind in _ANONYMOUS_CLASSES and node.children[-1].type == "class_body":
            self._add_class(node, node.children[-1], scope)
            self._look_into(node.children[:-1], scope)
        elif kind == "namespace_definition":
            names = [name.strip() for name in text_of(node.child_by_field_name("name")).split("::") if name]
            if not self.namespaces.issuperset(names):
                self.namespaces = self.namespaces.union(names)
            self._look_into(node.children[-1:], Scope((*scope.names, *names)))
        elif kind in ("template_declaration", "friend_declaration"):
            owner = scope.owner if kind == "template_declaration" else None
            prefix = scope.prefix or kind.removesuffix("_declaration")
            for inner in node.named_children[-1:]:
                lead = scope.lead + inner.start_byte - node.start_byte
                self._look_into([inner], Scope(scope.names, owner, prefix, lead))
        else:
            self._look_into(node.children, Scope(scope.names, scope.owner))

    def _look_into(self, nodes: list[Node], scope: Scope) -> None:
        """Only a node with a brace, or a Java arrow, can hold a function or a class."""
        find = self.text.code.text.find
        for node in reversed(_needed_for(self.window, nodes) if self.window else nodes):
            start, end = node.byte_range
            if find(b"{", start, end) >= 0 or (self.is_java and find(b"->", start, end) >= 0):
                self.pending.append((node, scope))

    def _span(self, node: Node, scope: Scope) -> Span:
        start, end = node.start_byte - scope.lead, node.end_byte
        if self.text.skeleton[end - 1 : end] != b"}":
            # The closing brace may be a repair, in white space or beyond the end of the file.
            end = start + len(self.text.skeleton[start:end].rstrip())
        return Span(start, end)

    def _key(self, node: Node, scope: Scope, span: Span) -> Hashable:
        text, within = self.text, slice(span.start, node.end_byte)
        views = text.source[within], text.skeleton[within], text.code.text[within]
        return hash((views, scope, self.namespaces, node.type, node.descendant_count, text.has_error(span)))

    def _add_function(self, node: Node, scope: Scope) -> None:
        body, start = body_of(node), node.start_byte
        if body.type in _NOT_BODIES:
            return
        span = self._span(node, scope)
        key = self._key(node, scope, span)
        # Taken out, so that two functions with one text never share a shape.
        shape = self.known.pop(key, None)
        if not isinstance(shape, FunctionShape):
            signature = self._signature(node, body)
            if signature is None:
                self._look_into(body.children, Scope(scope.names))
                return
            shape = self._function_shape(key, node, span, scope, signature)
        self.functions.append((shape, start))
        for inner, _ in shape.nested:
            class_body = body.named_descendant_for_byte_range(start + inner, start + inner + 1)
            if class_body and (definition := class_body.parent):
                names = self._names(node, shape.kind, scope, shape.signature)
                self._add_class(definition, class_body, Scope(names))

    def _signature(self, node: Node, body: Node) -> Signature | None:
        if node.type in self.grammar.lambdas:
            return lambda_signature(node)
        declarator = node.child_by_field_name("declarator")
        signature = _READ_SIGNATURE[self.grammar.language](node, declarator)
        if signature is None or signature.name == PLACEHOLDER_NAME:
            return signature_from_text(node, body, self.text.skeleton)
        return signature

    def _function_shape(
        self, key: Hashable, node: Node, span: Span, scope: Scope, signature: Signature
    ) -> FunctionShape:
        body, start, language = body_of(node), node.start_byte, self.grammar.language
        owner = scope.owner
        if signature.scope and signature.scope[-1] not in self.namespaces:
            owner = signature.scope[-1]
        kind = self._kind_of_function(node, signature, owner)
        holes = inner_classes(language, body, self.text.skeleton)
        return FunctionShape(
            key=key,
            node_type=node.type,
            node_end=node.end_byte - start,
            span=shifted(span, -start),
            body=Span(body.start_byte - start, body.end_byte - start),
            qualified_name=self.grammar.scope_separator.join(self._names(node, kind, scope, signature)),
            modifiers=signature.modifiers | {scope.prefix} if scope.prefix else signature.modifiers,
            has_error=self.text.has_error(span),
            facts=no_facts(),
            scope=Scope(*scope[:-1], self.namespaces),
            kind=kind,
            signature=signature,
            owner=owner,
            complexity=complexity(language, node, body, self.text.skeleton, holes),
            nested=tuple(shifted(each, -start) for each in holes),
        )

    def _names(self, node: Node, kind: FunctionKind, scope: Scope, signature: Signature) -> tuple[str, ...]:
        name = signature.name
        if kind is FunctionKind.MACRO:
            # With its strings, since those are the title in `TEST_CASE("adds numbers")`.
            written = self.text.source[node.start_byte + signature.name_span.start : body_of(node).start_byte]
            head = lex(written, Language.CPP).uncommented
            name = " ".join(head.decode(errors="replace").split())
        return (*scope.names, *signature.scope, name)

    def _kind_of_function(self, node: Node, signature: Signature, owner: str | None) -> FunctionKind:
        if node.type in self.grammar.lambdas:
            return FunctionKind.LAMBDA
        if node.type in ("block", "static_initializer"):
            return FunctionKind.INITIALIZER
        return kind_of_routine(signature, owner)

    def _add_class(self, node: Node, body: Node, scope: Scope) -> None:
        qualifiers: tuple[str, ...] = ()
        name, start = node.child_by_field_name("name"), node.start_byte
        if name is not None:
            qualifiers, name = split_name(name)
        elif (parent := node.parent) and parent.type == "type_definition":
            name = declared_name(parent.child_by_field_name("declarator"))
        names = (*scope.names, *qualifiers, text_of(name) or _ANONYMOUS)
        name_span = shifted(span_of(name or node.child_by_field_name("type") or node.children[0]), -start)
        span = self._span(node, scope)
        # A typedef's name stands outside the node.
        key = self._key(node, scope, span), names[-1], name_span
        shape = self.known.pop(key, None)
        if not isinstance(shape, ClassShape):
            shape = ClassShape(
                key=key,
                node_type=node.type,
                node_end=node.end_byte - start,
                span=shifted(span, -start),
                body=shifted(span_of(body), -start),
                qualified_name=self.grammar.scope_separator.join(names),
                modifiers=modifiers_of(node) | ({scope.prefix} if scope.prefix else set()),
                has_error=self.text.has_error(span),
                facts=no_facts(),
                name=text_of(name),
                kind=ClassKind(self.grammar.classes.get(node.type, ClassKind.ANONYMOUS)),
                name_span=name_span,
                bases=bases_of(node),
            )
        self.classes.append((shape, start))
        self._look_into(body.children[1:], Scope(names, text_of(name)))
