"""Works out which plans a model's rewritten code stands for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from refactorscore.fixes import Plan
from refactorscore.llm.plans import class_plans, rename_plans, value_plan
from refactorscore.llm.subject import Subject
from refactorscore.llm.tokens import tokens_of
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

_LEAST_LIKENESS = 0.6

_Pairs = Counter[tuple[bytes, bytes]]


def plans_behind(subject: Subject, rewrite: ParsedFile) -> list[Plan]:
    """They need not explain all of the rewrite: only the plans are ever carried out."""
    parsed = subject.parsed
    if moved := list(_moved_members(subject, rewrite)):
        return moved
    known = {tuple(_texts(parsed, each.span)) for each in parsed.functions}
    changed = [each for each in rewrite.functions if tuple(_texts(rewrite, each.span)) not in known]
    successors = {old: new for old in subject.functions if (new := _successor(parsed, old, rewrite, changed))}
    helpers = [each for each in changed if each not in successors.values()]
    plans: list[Plan] = []
    for old, new in successors.items():
        before, after = _texts(parsed, old.span), _texts(rewrite, new.span)
        called = [
            each for each in helpers if after.count(each.name.encode()) > before.count(each.name.encode())
        ]
        plans += (plan for helper in called if (plan := _extraction(parsed, old, rewrite, helper)))
        plans += _values(subject, old, rewrite, new)
        for old_name, new_name in (_renamed(before, after) or {}).items():
            plans += [*rename_plans(subject, old.span, old_name.decode(), new_name.decode())][:1]
    return list(dict.fromkeys(plans))


def _texts(parsed: ParsedFile, span: Span) -> list[bytes]:
    return tokens_of(parsed.lexed, span).texts


def _moved_members(subject: Subject, rewrite: ParsedFile) -> Iterator[Plan]:
    known = {each.name for each in subject.parsed.classes}
    for new in (each for each in rewrite.classes if each.name and each.name not in known):
        for owner in subject.classes:
            yield from class_plans(owner, [each.name for each in new.members], new.name)


def _successor(
    parsed: ParsedFile, old: Function, rewrite: ParsedFile, changed: Sequence[Function]
) -> Function | None:
    types = [each.type for each in old.parameters]
    namesakes = (
        each for each in changed if each.name == old.name and [p.type for p in each.parameters] == types
    )
    is_gone = all(each.name != old.name for each in rewrite.functions)
    renamed = (
        each for each in changed if is_gone and _renamed(_texts(parsed, old.span), _texts(rewrite, each.span))
    )
    return next(namesakes, None) or next(renamed, None)


def _renamed(before: Sequence[bytes], after: Sequence[bytes]) -> dict[bytes, bytes] | None:
    """None if more than names differ."""
    if len(before) != len(after):
        return None
    differing = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    return (
        dict(differing) if all(each.decode().isidentifier() for pair in differing for each in pair) else None
    )


def _values(subject: Subject, old: Function, rewrite: ParsedFile, new: Function) -> Iterator[Plan]:
    """New variables, and constants from outside the function, whose value the old code spelled out."""
    body = tokens_of(subject.parsed.lexed, old.body_span)
    variables = scopes_of(subject.parsed, old.node).variables
    # A variable that only changed its name has the value of one that is gone.
    used = set(_texts(rewrite, new.span))
    gone = {span_of(each.value) for each in variables if each.value and each.name.encode() not in used}
    values = {
        each.name: _texts(rewrite, span_of(each.value))
        for each in scopes_of(rewrite, new.node).variables
        if each.value and all(each.name != variable.name for variable in variables)
    }
    everything, own = tokens_of(rewrite.lexed).texts, set(tokens_of(subject.parsed.lexed).texts)
    for lead, name, following, value in zip(
        everything, everything[1:], everything[2:], [*everything[3:], b""], strict=False
    ):
        number = value if following == b"=" else following if lead == b"define" else b""
        if name in used and name not in own and number[:1].isdigit():
            values.setdefault(name.decode(), [number])
    for new_name, value_texts in values.items():
        if (spans := list(body.find(value_texts))) and gone.isdisjoint(spans):
            yield value_plan(subject, spans[0], new_name)


def _extraction(parsed: ParsedFile, old: Function, rewrite: ParsedFile, helper: Function) -> Plan | None:
    """The statements or the expression of the old function that the helper's body is most like."""
    body = _texts(rewrite, helper.body_span)[1:-1]
    statements, value = Counter(pairwise(body)), Counter(pairwise(body[body[:1] == [b"return"] : -1]))
    best: tuple[float, Span | None] = _LEAST_LIKENESS, None
    pending = [old.body]
    while pending:
        node = pending.pop()
        pending += reversed(node.named_children)
        candidates: Iterator[tuple[float, Span]] = iter(())
        if node.type in parsed.grammar.blocks or node.type in parsed.grammar.cases:
            candidates = _runs(parsed, node.named_children, statements)
        elif body.count(b";") == 1 and node.type.endswith(("_expression", "_invocation")):
            candidates = iter(
                [(_likeness(Counter(pairwise(_texts(parsed, span_of(node)))), value), span_of(node))]
            )
        best = max((best, *candidates), key=lambda candidate: candidate[0])
    return Plan(EXTRACT_FUNCTION, best[1], helper.name) if best[1] else None


def _runs(parsed: ParsedFile, statements: Sequence[Node], wanted: _Pairs) -> Iterator[tuple[float, Span]]:
    pairs = [Counter(pairwise(_texts(parsed, span_of(each)))) for each in statements]
    for first, opening in enumerate(statements):
        run: _Pairs = Counter()
        for last in range(first, len(statements)):
            run += pairs[last]
            if run.total() > 3 * wanted.total():
                break
            yield _likeness(run, wanted), Span(opening.start_byte, statements[last].end_byte)


def _likeness(one: _Pairs, other: _Pairs) -> float:
    return 2 * (one & other).total() / max(one.total() + other.total(), 1)
