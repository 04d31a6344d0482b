"""Everything that is known about one version of one file."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeVar

from tree_sitter import Node, Tree

from refactorscore.syntax.directives import Directive
from refactorscore.syntax.grammars import Grammar, grammar_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.recovery.mending import Mended
from refactorscore.syntax.repairs import Repair
from refactorscore.syntax.units import Class, Function, span_of
from refactorscore.text.snapshot import Snapshot, Span

_Unit = TypeVar("_Unit", Function, Class)
_Extents = tuple[list[int], list[int]]
"""For each unit: its start, and the furthest end up to it."""


class Reusable(NamedTuple):
    """Work that the parse of a later version need not do again."""

    mended: Mended
    is_balanced: bool
    """Whether the braces needed no repair."""
    deepest: int
    """An upper bound on how deeply brackets nest."""


@dataclass(frozen=True, eq=False, repr=False)
class ParsedFile:
    snapshot: Snapshot
    language: Language
    lexed: Lexed
    functions: tuple[Function, ...]
    classes: tuple[Class, ...]
    directives: tuple[Directive, ...]
    repairs: tuple[Repair, ...]
    """In source order."""
    unparsed: tuple[Span, ...]
    """Code that is not analysed, in source order and without overlaps."""
    reusable: Reusable

    @property
    def code(self) -> bytes:
        """What the parser saw: the text without comments, and with `repairs` made."""
        return self.reusable.mended.code

    @property
    def tree(self) -> Tree:
        return self.reusable.mended.tree

    @property
    def grammar(self) -> Grammar:
        return grammar_of(self.language)

    @property
    def units(self) -> tuple[Function | Class, ...]:
        return (*self.classes, *self.functions)

    def function_at(self, offset: int) -> Function | None:
        """The innermost function that holds `offset`."""
        return _innermost(self.functions, self._function_extents, offset)

    def outermost_function_at(self, offset: int) -> Function | None:
        """Even inside a method of a local class, the function around that."""
        place = bisect_left(self._function_extents[1], offset)
        return next((each for each in self.functions[place : place + 1] if each.span.touches(offset)), None)

    def class_at(self, offset: int) -> Class | None:
        """The innermost class that holds `offset`."""
        return _innermost(self.classes, self._class_extents, offset)

    def repairs_in(self, span: Span) -> tuple[Repair, ...]:
        """The repairs that overlap `span`: places where the tree does not show what the user wrote."""
        first = bisect_right(self._furthest_repair_ends, span.start)
        last = bisect_left(self.repairs, span.end, key=lambda each: each.span.start)
        return tuple(each for each in self.repairs[first:last] if each.span.end > span.start)

    @cached_property
    def _function_extents(self) -> _Extents:
        return _extents(self.functions)

    @cached_property
    def _class_extents(self) -> _Extents:
        return _extents(self.classes)

    @cached_property
    def _furthest_repair_ends(self) -> list[int]:
        return list(accumulate((each.span.end for each in self.repairs), max))

    def text(self, where: Node | Span) -> str:
        """As the user wrote it."""
        return self.snapshot.text(where if isinstance(where, Span) else span_of(where))

    def nodes(self, node: Node, kinds: Collection[str]) -> list[Node]:
        """The nodes of these kinds at or under `node`, in source order, outer before inner."""
        found = []
        pending = [node]
        while pending:
            node = pending.pop()
            if node.type in kinds:
                found.append(node)
            if node.named_child_count:
                pending += reversed(node.named_children)
        return found


def _extents(units: Sequence[_Unit]) -> _Extents:
    starts = [each.start + each.shape.span.start for each in units]
    return starts, list(accumulate([each.start + each.shape.span.end for each in units], max))


def _innermost(units: Sequence[_Unit], extents: _Extents, offset: int) -> _Unit | None:
    starts, furthest_ends = extents
    place = bisect_right(starts, offset) - 1
    while place >= 0 and furthest_ends[place] >= offset:
        if units[place].start + units[place].shape.span.end >= offset:
            return units[place]
        place -= 1
    return None
