"""One function's code, scanned once for all the rules.

Regular expressions find the few tokens that matter, and the tree is asked about those alone: a query or
a walk costs several times as much.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.syntax.lexer import lex
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.patterns import WORDS_ONLY
from refactorscore.syntax.standard_lines import StandardLine, standard_lines
from refactorscore.syntax.tokens import WORD, tokens_of
from refactorscore.syntax.units import Function, FunctionKind
from refactorscore.text.snapshot import Span

_MARK = re.compile(
    rb"(?=[bcdefgiwsao?&|\]-])(?:&&|\|\||\?|->(?=\s*\{)|\](?=\s*[({])"
    rb"|(?<!%s)(?:if|else|for|while|do|switch|catch|goto|and|or|(?:break|continue)(?=\s+\w))(?!%s))"
    % (WORD, WORD)
)
_LABELS = re.compile(rb"\s*+(?>(?:(?:case\b(?>(?:::|(?!->)[^:])*)(?::|->)|\w++\s*+:(?!:)|else\b)\s*+)*)")
_NEITHER_WORD_NOR_NEWLINE = re.sub(rb"%s|\n" % WORD, b"", bytes(range(256)))
_LOGICAL = {"&&": "&&", "and": "&&", "||": "||", "or": "||"}
_DECLARATORS = frozenset((
    *("init_declarator", "pointer_declarator", "reference_declarator", "array_declarator"),
    *("variable_declarator", "structured_binding_declarator"),
))  # fmt: skip


class Mark(NamedTuple):
    """A keyword or operator of control flow, and the node that it belongs to."""

    token: bytes
    offset: int
    node: Node


class Body:
    def __init__(self, parsed: ParsedFile, function: Function) -> None:
        self.parsed = parsed
        self.function = function
        self.start, self.end = function.body_span

    @property
    def name(self) -> str:
        """For messages: `TEST(Suite, Case)` says more than `TEST`."""
        function = self.function
        if function.kind is FunctionKind.MACRO:
            return function.qualified_name[function.qualified_name.find(function.name) :]
        return function.name

    @cached_property
    def whole(self) -> bytes:
        """The text from `start` on, blank where it is a comment, a directive or the inside of a literal."""
        return bare_code(self.parsed, Span(self.start, self.end))

    @cached_property
    def own(self) -> bytes:
        """`whole`, blank too inside local and anonymous classes, whose methods are checked by themselves."""
        if not self.function.nested:
            return self.whole
        text = bytearray(self.whole)
        for start, end in self.function.nested:
            text[start - self.start + 1 : end - self.start - 1] = b" " * (end - start - 2)
        return bytes(text)

    @cached_property
    def tokens(self) -> list[bytes]:
        """Of `own`."""
        return tokens_of(self.own)

    @cached_property
    def marks(self) -> list[Mark]:
        return [
            Mark(found[0], self.start + found.start(), self.node_at(found.start()))
            for found in _MARK.finditer(self.own)
        ]

    def statements(self, *keywords: bytes) -> Iterator[Node]:
        """The statements and clauses that begin with one of these keywords."""
        for token, offset, node in self.marks:
            if token in keywords and node.start_byte == offset:
                yield node

    def statement_start(self, start: int, end: int) -> int:
        """Where the statement in this range of `own` begins, behind white space, labels and `else`."""
        labels = _LABELS.match(self.own, start, end)
        return labels.end() if labels else start

    def node_at(self, position: int) -> Node:
        """The smallest named node at this position of `own`."""
        offset = self.start + position
        return self.function.body.named_descendant_for_byte_range(offset, offset + 1) or self.function.body

    def declaration_of(self, name: bytes) -> tuple[Node, Node] | None:
        """The name and the declaration of the first local variable with this name."""
        position = -1
        while (position := self.own.find(name, position + 1)) >= 0:
            node = self.node_at(position)
            if node.type == "identifier" and node.text == name:
                # A variable is declared before it is used, so its first mention decides.
                if declaration := _declaration_around(node):
                    return node, declaration
                if self.own[position - 1 : position] != b".":
                    break
        return None


def own_lines(body: Body) -> list[StandardLine]:
    """The standard lines of `body.own`. The grade and Long Method both read them, so they are kept."""
    facts = body.function.shape.facts
    if own_lines not in facts:
        facts[own_lines] = standard_lines(body.own)
    return facts[own_lines]


def _declaration_around(name: Node) -> Node | None:
    node, parent = name, name.parent
    while parent is not None and parent.type in _DECLARATORS:
        if node in (parent.child_by_field_name("value"), parent.child_by_field_name("size")):
            return None
        node, parent = parent, parent.parent
    if parent is None:
        return None
    if parent.type == "inferred_parameters" or node == parent.child_by_field_name("parameters"):
        return parent
    is_named_here = parent.type != "method_invocation" and node == parent.child_by_field_name("name")
    if is_named_here and parent.type != "qualified_identifier":
        return parent
    return parent if node in parent.children_by_field_name("declarator") else None


def bare_code(parsed: ParsedFile, span: Span) -> bytes:
    if parsed.repairs_in(span):
        return lex(parsed.code[span.start : span.end], parsed.language).skeleton
    return parsed.lexed.skeleton[span.start : span.end]


def words_of(code: bytes) -> list[bytes]:
    return code.translate(WORDS_ONLY).split()


def count_lines(code: bytes) -> int:
    """Lines with a word on them, so that neither blank lines nor the placing of braces count."""
    return len(code.translate(None, _NEITHER_WORD_NOR_NEWLINE).split())


def count_statements(code: bytes) -> int:
    return code.count(b";") + code.count(b"{")


def logical_operator(node: Node | None) -> str | None:
    """`&&` or `||`, if the node is such an expression."""
    if node is None or node.type != "binary_expression":
        return None
    operator = node.child_by_field_name("operator")
    return _LOGICAL.get(operator.type) if operator else None
