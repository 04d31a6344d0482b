"""Lists where a function can be flattened, and picks the places that fix a finding."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.model.ranges.ranked import Ranking
from refactorscore.refactor.action import (
    Action,
    FileEdits,
    Offer,
    RefactoringKind,
    RefusedError,
    Search,
)
from refactorscore.refactor.flatten.branches import If, if_at
from refactorscore.semantic.flow.body import AnalysedBody, analysed_body
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Edit, Span

_MOST_FIXES = 2
_LEAST_CONTROLS_LIFTED = 2


class Change(NamedTuple):
    title: str
    lifted: Span
    """The code that ends up one level less deep."""
    edits: Sequence[Edit]


class Place(NamedTuple):
    action: Action
    lifted: Span


class Flattening:
    """Turns a function that rewrites one `if` into a refactoring's offer and search."""

    def __init__(
        self, rewrite: Callable[[AnalysedBody, If], Change | None], kind: Callable[[], RefactoringKind]
    ) -> None:
        self._rewrite = rewrite
        self._kind = kind
        self.offer: Offer = self._offer
        self.search: Search = self._search

    def places(self, parsed: ParsedFile, function: Function, workspace: Workspace) -> Iterator[Place]:
        """Every place in the function where it is safe, outermost first."""
        return self._places_among(_controls(parsed, function), parsed, function, workspace)

    def _places_among(
        self, controls: Iterable[Node], parsed: ParsedFile, function: Function, workspace: Workspace
    ) -> Iterator[Place]:
        body = analysed_body(parsed, function, workspace)
        for node in (each for each in controls if each.type == "if_statement"):
            statement = If.of(parsed, node) if parsed.function_at(node.start_byte) is function else None
            with suppress(RefusedError):
                if statement and (place := self._place(body, statement, workspace)):
                    yield place

    def _place(self, body: AnalysedBody, statement: If, workspace: Workspace) -> Place | None:
        change = self._rewrite(body, statement)
        if change is None:
            return None
        files = [FileEdits(workspace.path, body.parsed, tuple(change.edits))]
        action = Action(self._kind(), change.title, span_of(statement.node), "", lambda _: files)
        return Place(action, change.lifted)

    def _offer(self, parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
        found = if_at(parsed, selection, workspace)
        place = self._place(found[1], found[0], workspace) if found else None
        return place.action if place else None

    def _search(
        self, parsed: ParsedFile, rule: str, span: Span, _: Ranking, workspace: Workspace
    ) -> list[Action]:
        """Deep Nesting needs its deepest statement lifted. Complex Method needs several decisions lifted."""
        function = parsed.function_at(span.start)
        if function is None:
            return []
        controls, deepest = _controls(parsed, function), (function.deepest or span).start
        starts = [each.start_byte for each in controls]

        def gain(lifted: Span) -> int:
            return bisect_right(starts, lifted.end) - bisect_left(starts, lifted.start)

        def helps(lifted: Span) -> bool:
            return (
                lifted.touches(deepest) if rule == "deep-nesting" else gain(lifted) >= _LEAST_CONTROLS_LIFTED
            )

        # What is lifted lies inside the `if`, so most of them need no closer look.
        promising = (each for each in controls if helps(Span(each.start_byte + 1, each.end_byte)))
        places = self._places_among(promising, parsed, function, workspace)
        helpful = sorted((each for each in places if helps(each.lifted)), key=lambda each: -gain(each.lifted))
        return [each.action for each in helpful[:_MOST_FIXES]]


@lru_cache(maxsize=1)
def _controls(parsed: ParsedFile, function: Function) -> list[Node]:
    """Each kind of flattening asks for them, for each finding."""
    return parsed.nodes(function.body, parsed.grammar.nesting)
