"""Finds the ranges near a refused one where the same refactoring works."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations_with_replacement

from tree_sitter import Node

from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, RefactoringKind, RefusedError
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_MOST_ATTEMPTS = 200
_MOST_CUTS = 30


def nearest_action(
    parsed: ParsedFile, kind: RefactoringKind, refused: Span, workspace: Workspace
) -> Action | None:
    """It overlaps the refused range, and its ends are as near to that range's as can be."""
    refused = refused.trimmed(parsed.code)
    candidates = {each for each in _candidates(parsed, refused) if each.overlaps(refused)} - {refused}

    def distance(span: Span) -> tuple[int, Span]:
        return abs(span.start - refused.start) + abs(span.end - refused.end), span

    for span in heapq.nsmallest(_MOST_ATTEMPTS, candidates, key=distance):
        action = catalog.plan(parsed, kind, span, workspace)
        if isinstance(action, Action) and action.span.overlaps(refused):
            with suppress(RefusedError):
                action.edits()
                return action
    return None


def _candidates(parsed: ParsedFile, refused: Span) -> Iterator[Span]:
    """Runs of statements or members. Expressions count too, unless several statements were asked for."""
    grammar = parsed.grammar
    wants_expressions = parsed.code.count(b";", refused.start, refused.end - 1) == 0
    pending = [parsed.tree.root_node]
    while pending:
        node = pending.pop()
        children = node.named_children
        pending += (each for each in children if span_of(each).overlaps(refused))
        if any(
            node.type in holders for holders in (grammar.blocks, grammar.cases, grammar.declaration_lists)
        ):
            yield from _runs(children, refused)
        if wants_expressions or node.type.endswith("_statement"):
            yield span_of(node)


def _runs(siblings: list[Node], refused: Span) -> Iterator[Span]:
    def distance(node: Node) -> int:
        return min(abs(node.start_byte - refused.start), abs(node.end_byte - refused.end))

    cuts = sorted(map(span_of, heapq.nsmallest(_MOST_CUTS, siblings, key=distance)))
    return (Span(first.start, last.end) for first, last in combinations_with_replacement(cuts, 2))
