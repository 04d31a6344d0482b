"""Reads the arms of a `switch`, or of an `if` with its chain of `else if`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import is_bare_jump
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span


class Arm(NamedTuple):
    choice: Node
    """The `switch`, or the chain's first `if`."""
    labels: tuple[str, ...]
    """The values of its cases."""
    condition: Node | None
    """With neither labels nor a condition, it is the `default` or the last `else`."""
    start: int
    """Of its first label, its condition or its `else`."""
    statements: tuple[Node, ...]
    """Without the braces around them, and without a jump at their end."""

    @property
    def span(self) -> Span:
        return Span(self.statements[0].start_byte, self.statements[-1].end_byte)

    @property
    def head(self) -> str:
        """How a message refers to it."""
        if self.condition is not None:
            return "if " + " ".join(text_of(self.condition).split())
        if self.labels:
            return f"case {self.labels[0]}"
        return "else" if self.choice.type == "if_statement" else "default"


@lru_cache(maxsize=32)
def arms_of(parsed: ParsedFile, choice: Node) -> tuple[Arm, ...]:
    """Those that do something."""
    arms = _links(parsed, choice) if choice.type == "if_statement" else _cases(parsed, choice)
    return tuple(each for each in arms if each.statements)


def arm_holding(parsed: ParsedFile, statement: Node) -> Arm | None:
    """The arm that has it among its own statements."""
    node = statement.parent
    while node is not None and node.type != "if_statement" and node.type not in parsed.grammar.switches:
        node = None if node.type in parsed.grammar.loops else node.parent
    if node is None:
        return None
    return next((each for each in arms_of(parsed, chain_start(node)) if statement in each.statements), None)


def most_cases(parsed: ParsedFile, function: Function) -> int:
    """The number of labels in its widest `switch`."""
    blocks = (
        each.child_by_field_name("body") for each in parsed.nodes(function.body, parsed.grammar.switches)
    )
    return max((sum(map(_labels_of, each.named_children)) for each in blocks if each), default=0)


def _labels_of(case: Node) -> int:
    labels = (each for each in case.named_children if each.type == "switch_label")
    return (case.child_by_field_name("value") is not None) + sum(bool(each.named_children) for each in labels)


def chain_start(node: Node) -> Node:
    """The first `if` of the chain that an `else if` belongs to. Any other node is its own."""
    while node.type == "if_statement":
        above = node.parent
        above = above.parent if above is not None and above.type == "else_clause" else above
        if above is None or above.type != "if_statement" or _alternative(above) != node:
            break
        node = above
    return node


def _alternative(link: Node) -> Node | None:
    rest = link.child_by_field_name("alternative")
    return rest.named_children[-1] if rest is not None and rest.type == "else_clause" else rest


def _links(parsed: ParsedFile, choice: Node) -> Iterator[Arm]:
    link: Node | None = choice
    end = choice.start_byte
    while link is not None and link.type == "if_statement":
        branch = link.child_by_field_name("consequence") or link
        yield Arm(choice, (), link.child_by_field_name("condition"), link.start_byte, _own(parsed, [branch]))
        link, end = _alternative(link), branch.end_byte
    if link is not None:
        yield Arm(choice, (), None, parsed.code.find(b"else", end), _own(parsed, [link]))


def _cases(parsed: ParsedFile, choice: Node) -> Iterator[Arm]:
    block = choice.child_by_field_name("body")
    values: list[Node | None] = []
    start = 0
    for case in block.named_children if block else ():
        if case.type not in parsed.grammar.cases:
            continue
        start = start if values else case.start_byte
        value = case.child_by_field_name("value")
        labels = [each for each in case.named_children if each.type == "switch_label"]
        values += [each for label in labels for each in label.named_children] or [value]
        if statements := [each for each in case.named_children if each != value and each not in labels]:
            texts = () if None in values else tuple(map(text_of, values))
            yield Arm(choice, texts, None, start, _own(parsed, statements))
            values = []


def _own(parsed: ParsedFile, statements: Sequence[Node]) -> tuple[Node, ...]:
    own = list(statements)
    while own and is_bare_jump(own[-1]):
        own.pop()
    if len(own) == 1 and own[0].type in parsed.grammar.blocks:
        return _own(parsed, own[0].named_children)
    return tuple(own)
