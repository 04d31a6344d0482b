"""Runs tree-sitter within a budget of CPU time."""

from __future__ import annotations

from tree_sitter import Parser, Tree

from refactorscore.syntax.grammars import Grammar
from refactorscore.syntax.limits import Budget
from refactorscore.text.snapshot import Span

# `Node.text` reads through the same callback as the parser, so large chunks would slow it down.
_CHUNK = 512
_STEPS = 65536, 4096, 256, 16, 1


class BoundedParser:
    """All parses of one text share a budget."""

    def __init__(self, grammar: Grammar, size: int) -> None:
        self.grammar = grammar
        self._parser = Parser(grammar.tree_sitter)
        self.budget = Budget(size)

    def parse(self, code: bytes, edited: Tree | None = None) -> Tree:
        tree = self._run(code, edited, stop_at_error=False)
        assert tree is not None
        return tree

    def clean_tree(self, code: bytes) -> Tree | None:
        """None if the code has a syntax error."""
        tree = self._run(code, None, stop_at_error=True)
        return None if tree is None or tree.root_node.has_error else tree

    def _run(self, code: bytes, edited: Tree | None, stop_at_error: bool) -> Tree | None:
        def read(offset: int, _: object) -> bytes:
            return code[offset : offset + _CHUNK]

        def stop(_: int, has_error: bool) -> bool:
            return (stop_at_error and has_error) or self.budget.is_spent()

        tree = None
        try:
            if edited is None:
                tree = self._parser.parse(read, progress_callback=stop)
            else:
                tree = self._parser.parse(read, edited, progress_callback=stop)
        except ValueError:
            self._parser.reset()
        self.budget.check()
        return tree


def changed_span(old: bytes, new: bytes) -> Span:
    """The part of `new` between the start and the end that it shares with `old`."""
    start, end, growth = 0, len(new), len(new) - len(old)
    view = memoryview(new)
    for step in _STEPS:
        while start + step <= end and old.startswith(view[start : start + step], start):
            start += step
    for step in _STEPS:
        while end - step >= start + max(growth, 0) and old.endswith(view[end - step : end], 0, end - growth):
            end -= step
    return Span(start, end)


def edited_copy(tree: Tree, old: bytes, new: bytes, changed: Span) -> Tree:
    """`changed` is a span of `new` that covers every difference."""
    start, end = changed
    old_end = end + len(old) - len(new)
    tree = tree.copy()
    row = new.count(b"\n", 0, start)

    def point(text: bytes, offset: int) -> tuple[int, int]:
        return row + text.count(b"\n", start, offset), offset - text.rfind(b"\n", 0, offset) - 1

    tree.edit(start, old_end, end, point(new, start), point(old, old_end), point(new, end))
    return tree
