"""What a model's own code must pass before it is even shown. Passing proves nothing about behaviour."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from refactorscore.llm.subject import Subject
from refactorscore.llm.tokens import tokens_of
from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.edit_checks import edit_problem
from refactorscore.smells.finding import Finding
from refactorscore.smells.registry import RULES
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.lexer import SUPPRESSION_MARK
from refactorscore.syntax.parse import ParsedFile, parse
from refactorscore.text.snapshot import Edit, Span

FindSmells = Callable[[ParsedFile], Sequence[Finding]]

_LITERAL = re.compile(rb"""\.?\d|["']|(?:true|false|null|nullptr|NULL)$""")
_CALLS = ("call_expression", "method_invocation", "object_creation_expression", "new_expression")
_JUMPS = ("throw_statement", "delete_expression", "synchronized_statement")
_PLUMBING = {"=", "unary *", "unary &", "unary !"}
"""Passing values to a helper, or turning a test around, needs these."""
_HIDDEN = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]|\\u+00")


def check_rewrite(subject: Subject, edit: Edit, find_smells: FindSmells) -> None:
    """Raises RefusedError."""
    before = subject.parsed
    if problem := edit_problem(before, [edit]):
        raise RefusedError(problem)
    after = parse(before.snapshot.apply([edit]), before.language, before)
    sides = (before, edit.span), (after, Span(edit.span.start, edit.span.start + len(edit.text.encode())))
    old_text, new_text = (parsed.text(span).replace("\r", "") for parsed, span in sides)
    if Counter(_HIDDEN.findall(new_text)) - Counter(_HIDDEN.findall(old_text)):
        raise RefusedError("The rewrite adds characters that a diff would not show")
    if len(SUPPRESSION_MARK.findall(new_text.encode())) > len(SUPPRESSION_MARK.findall(old_text.encode())):
        raise RefusedError("The rewrite adds a suppression comment")
    old_smells, new_smells = (
        Counter(each.rule for each in find_smells(parsed) if span.contains(each.span))
        for parsed, span in sides
    )
    if lost := _signatures(*sides[0]) - _signatures(*sides[1]):
        raise RefusedError(f"The rewrite changes the declaration of `{next(iter(lost))[0]}`")
    helpers = {each.name for each in after.units} - {each.name for each in before.units}
    # Merging copies makes everything in them rarer.
    merges = "duplicated-code" in old_smells
    for noun, read, may_add in (
        ("directive", _directives, set()),
        ("literal", _literals, set()),
        ("call", _calls, helpers),
        ("operator", _operators, _PLUMBING),
    ):
        old, new = (Counter(read(*side)) for side in sides)
        if dropped := [each for each in old - new if not ((merges or noun == "literal") and each in new)]:
            raise RefusedError(f"The rewrite drops the {noun} `{dropped[0][:40]}`")
        if added := [each for each in new - old if each not in may_add and not _is_constant(noun, each)]:
            raise RefusedError(f"The rewrite adds the {noun} `{added[0][:40]}`")
    if gained := new_smells - old_smells:
        raise RefusedError(f"The rewrite adds the smell {RULES[next(iter(gained))].title}")
    if old_smells and old_smells.keys() == new_smells.keys():
        raise RefusedError(f"The rewrite leaves the smell {RULES[next(iter(old_smells))].title}")


def _is_constant(noun: str, text: str) -> bool:
    return noun == "directive" and re.fullmatch(r"#define \w+ \(?-?\d[\w.]*\)?", text) is not None


def _signatures(parsed: ParsedFile, span: Span) -> Counter[tuple[str, tuple[bytes, ...]]]:
    heads = [(each.name, Span(each.span.start, each.body.start_byte)) for each in parsed.units]
    heads += ((each.name, each.span) for owner in parsed.classes for each in owner.fields)
    return Counter(
        (name, tuple(tokens_of(parsed.lexed, head).texts)) for name, head in heads if span.contains(head)
    )


def _directives(parsed: ParsedFile, span: Span) -> Iterator[str]:
    lines = parsed.lexed.uncommented[span.start : span.end].decode().splitlines()
    return (" ".join(line.split()) for line in lines if line.lstrip().startswith(("#", "%:")))


def _literals(parsed: ParsedFile, span: Span) -> Iterator[str]:
    return (text.decode() for text in tokens_of(parsed.lexed, span).texts if _LITERAL.match(text))


def _nodes(parsed: ParsedFile, span: Span) -> Iterator[Node]:
    pending = [parsed.tree.root_node]
    while pending:
        node = pending.pop()
        if span.start <= node.start_byte and node.end_byte <= span.end:
            yield node
        pending += (
            each for each in node.named_children if each.start_byte < span.end and span.start < each.end_byte
        )


def _calls(parsed: ParsedFile, span: Span) -> Iterator[str]:
    for node in _nodes(parsed, span):
        if node.type in _CALLS:
            callee = next(filter(None, map(node.child_by_field_name, ("name", "function", "type"))), node)
            yield text_of(callee.child_by_field_name("field") or callee)
        elif node.type in _JUMPS:
            yield node.type.partition("_")[0]


def _operators(parsed: ParsedFile, span: Span) -> Iterator[str]:
    for node in _nodes(parsed, span):
        if node.type == "update_expression":
            yield "prefix " * (not node.children[0].is_named) + next(
                each.type for each in node.children if not each.is_named
            )
        elif node.type != "field_expression" and (operator := node.child_by_field_name("operator")):
            yield "unary " * (node.type in ("unary_expression", "pointer_expression")) + operator.type
