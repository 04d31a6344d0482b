"""A private version of the project, on which steps are tried."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from refactorscore.refactor.action import FileEdits
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.extract import file_symbols
from refactorscore.symbols.index import OverlayIndex, WorkspaceIndex
from refactorscore.syntax.parse import ParsedFile, parse
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Edit, Snapshot, Span


class FunctionKey(NamedTuple):
    """Finds a function again after edits."""

    qualified_name: str
    overload: int

    @classmethod
    def of(cls, parsed: ParsedFile, function: Function) -> FunctionKey:
        return cls(function.qualified_name, _namesakes(parsed, function.qualified_name).index(function))

    def find(self, parsed: ParsedFile) -> Function:
        return _namesakes(parsed, self.qualified_name)[self.overload]


@dataclass(frozen=True, eq=False)
class Draft:
    """It is the workspace of the next step. Making a step gives a new draft, so dropping one is free."""

    base: Workspace
    current: ParsedFile
    originals: Mapping[str, ParsedFile] = field(default_factory=dict)
    changed: Mapping[str, ParsedFile] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return self.base.path

    @cached_property
    def index(self) -> WorkspaceIndex:
        if not self.changed:
            return self.base.index
        index = OverlayIndex(self.base.index)
        for path, parsed in self.changed.items():
            index.update(path, file_symbols(parsed))
        return index

    def parsed(self, path: str) -> ParsedFile | None:
        return self.current if path == self.path else self.changed.get(path) or self.base.parsed(path)

    def after(self, files: Sequence[FileEdits]) -> Draft:
        parsed = {each.path: parse(each.after, each.before.language, each.before) for each in files}
        originals = {each.path: each.before for each in files} | dict(self.originals)
        return Draft(self.base, parsed.get(self.path, self.current), originals, {**self.changed, **parsed})

    def edits(self) -> tuple[FileEdits, ...]:
        """From the project as it is to this draft, in one step."""
        return tuple(
            FileEdits(path, before, tuple(_line_edits(before.snapshot, parsed.snapshot)))
            for path, parsed in self.changed.items()
            if (before := self.originals[path])
        )


def _namesakes(parsed: ParsedFile, qualified_name: str) -> list[Function]:
    return [each for each in parsed.functions if each.qualified_name == qualified_name]


def _line_edits(before: Snapshot, after: Snapshot) -> Iterator[Edit]:
    old, new = (each.data.splitlines(keepends=True) for each in (before, after))
    starts = [*before.line_starts, len(before.data)]
    for tag, first, end, new_first, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield Edit(Span(starts[first], starts[end]), b"".join(new[new_first:new_end]).decode())
