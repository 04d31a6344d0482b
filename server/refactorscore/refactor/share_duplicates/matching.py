"""Finds the runs of statements in a file that differ only in their variables and constants."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.extract_function.offer import statements_between
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.sites import SPELLED
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_LITERAL = re.compile(r"(?:number|char|character|string|\w+_integer|\w+_floating_point)_literal|true|false")
_NAMED_CONSTANT = re.compile(rb"[A-Z][A-Z\d_]+|k[A-Z]\w*")
_ANY_VALUE = rb"""(?:[-+]?[\w.$]*+(?:"[^"]*+"|'[^']*+')?)"""
_SEARCHED_TOKENS = 48

BodyAt = Callable[[Span], AnalysedBody | None]


class Token(NamedTuple):
    node: Node
    kind: str
    """`literal`, or else the node's type."""
    text: bytes
    hidden: bytes
    """What stands before it that the parser did not see, such as a macro or a directive."""


@dataclass(frozen=True, eq=False)
class Copy:
    body: AnalysedBody
    statements: Sequence[Node]

    @property
    def span(self) -> Span:
        return Span(self.statements[0].start_byte, self.statements[-1].end_byte)

    @cached_property
    def tokens(self) -> list[Token]:
        return _tokens(self.body.parsed, self.statements)

    @cached_property
    def variables(self) -> list[Variable]:
        """In the order of their first mention, so that equal positions correspond between copies."""
        written = (self.body.scopes.variable_of(each.node) for each in self.tokens)
        hidden = sorted(_hidden_variables(self), key=lambda each: each.name)
        return list(dict.fromkeys((*filter(None, written), *hidden)))


def copies_of(chosen: Copy, body_at: BodyAt) -> list[Copy]:
    """The chosen statements and their copies, in source order. None overlaps another."""
    parsed, found = chosen.body.parsed, [chosen]
    for match in _beginning(chosen).finditer(parsed.lexed.skeleton):
        start = match.start()
        if any(each.span.start <= start < each.span.end for each in found):
            continue
        siblings = _siblings_like(parsed, start, chosen.statements)
        if not siblings or [each.kind for each in _tokens(parsed, siblings)] != [
            each.kind for each in chosen.tokens
        ]:
            continue
        span = Span(start, siblings[-1].end_byte)
        body = None if span.overlaps(chosen.span) else body_at(span)
        if body and (statements := statements_between(body, span)):
            other = Copy(body.compiled_at(start), statements)
            found += [other] if _is_copy(chosen, other) else []
    return sorted(found, key=lambda each: each.span)


def _tokens(parsed: ParsedFile, statements: Sequence[Node]) -> list[Token]:
    source, tokens = parsed.lexed.uncommented, []
    pending, end = list(reversed(statements)), statements[0].start_byte
    while pending:
        node = pending.pop()
        is_literal = _LITERAL.fullmatch(node.type) is not None
        if (
            node.child_count
            and not is_literal
            and "literal" not in node.type.removeprefix("compound_literal")
        ):
            pending += reversed(node.children)
            continue
        hidden = source[end : node.start_byte].strip()
        end = node.end_byte
        tokens.append(
            Token(node, "literal" if is_literal else node.type, source[node.start_byte : end], hidden)
        )
    return tokens


def _beginning(copy: Copy) -> re.Pattern[bytes]:
    """Matches wherever a copy may start, which spares the analysis of all other functions."""
    parts = []
    for node, kind, text, hidden in copy.tokens[:_SEARCHED_TOKENS]:
        if hidden or (copy.body.parsed.lexed.skeleton[slice(*span_of(node))] != text and kind != "literal"):
            break
        may_differ = (
            kind == "literal" or copy.body.scopes.variable_of(node) or _NAMED_CONSTANT.fullmatch(text)
        )
        parts.append(_ANY_VALUE if may_differ else re.escape(text))
    return re.compile(rb"(?<=[\s;{}:)])(?=\S)(?=%b)" % rb"\s*+".join(parts))


def _siblings_like(parsed: ParsedFile, start: int, statements: Sequence[Node]) -> list[Node]:
    """The statements from `start` on, if they are of the same kinds."""
    node = parsed.tree.root_node.descendant_for_byte_range(start, start + 1)
    while node is not None and node.start_byte == start and node.type != statements[0].type:
        node = node.parent
    siblings: list[Node] = []
    for each in statements:
        if node is None or node.type != each.type or node.start_byte < start:
            return []
        siblings.append(node)
        node = node.next_named_sibling
    return siblings


def _hidden_variables(copy: Copy) -> Iterator[Variable]:
    """Those that a macro names, or whose name it prints."""
    accesses = copy.body.accesses_in(copy.span)
    return (each.variable for each in accesses if each.node is None or each.setting & SPELLED)


def _is_copy(one: Copy, other: Copy) -> bool:
    if len(one.variables) != len(other.variables) or len(one.tokens) != len(other.tokens):
        return False
    twins = dict(zip(one.variables, other.variables, strict=True))
    if {(twins[each], each.name) for each in _hidden_variables(one)} != {
        (each, each.name) for each in _hidden_variables(other)
    }:
        return False
    for mine, theirs in zip(one.tokens, other.tokens, strict=True):
        variable = one.body.scopes.variable_of(mine.node)
        if mine.hidden != theirs.hidden or other.body.scopes.variable_of(theirs.node) is not (
            variable and twins[variable]
        ):
            return False
        are_constants = mine.kind == "literal" or all(
            _NAMED_CONSTANT.fullmatch(each.text) for each in (mine, theirs)
        )
        if mine.text != theirs.text and not variable and not are_constants:
            return False
    return True
