"""The project around a file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.parse import ParsedFile


class Workspace(Protocol):
    """The project around the file at hand. Paths are the index's keys."""

    @property
    def path(self) -> str:
        """The file at hand."""

    @property
    def index(self) -> WorkspaceIndex:
        """Holds at least the file at hand, in its current version."""

    def parsed(self, path: str) -> ParsedFile | None:
        """Another file as it is now, unsaved changes included. None if it cannot be read or parsed."""


@dataclass(frozen=True)
class SeenFrom:
    """A workspace as the file at `path` sees it."""

    path: str
    index: WorkspaceIndex
    parsed: Callable[[str], ParsedFile | None] = field(compare=False)
