"""One file on disk, for a front end that has no editor's buffers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.report import FileReport
from refactorscore.errors import UsageError
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checking import scorer_for
from refactorscore.project.paths import absolute
from refactorscore.project.runner.cache import open_cache
from refactorscore.project.user import bundle_folder
from refactorscore.project.workspace.discovery import root_of
from refactorscore.project.workspace.disk import DiskWorkspace
from refactorscore.project.workspace.indexing import project_index
from refactorscore.project.workspace.roots import Root, encoding_for
from refactorscore.project.workspace.sources import parse_content
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.parse import ParsedFile, parse
from refactorscore.text.files import UnreadableSourceError, read_bytes
from refactorscore.text.places import Place
from refactorscore.text.snapshot import Span

if TYPE_CHECKING:
    from refactorscore.fixes import Proposal
    from refactorscore.model.scorer import Scorer


@dataclass(frozen=True)
class SavedFile:
    """Each part is made on first use and then kept, so make a new one after the file changes."""

    path: Path
    model: str | Path | None = None

    @cached_property
    def parsed(self) -> ParsedFile:
        try:
            return parse_content(self.path.suffix, read_bytes(self.path), encoding_for(self.path))
        except UnreadableSourceError as error:
            raise UsageError(f"{self.path}: {error}") from error

    @cached_property
    def root(self) -> Root:
        return root_of(self.path)

    @cached_property
    def workspace(self) -> DiskWorkspace:
        index = project_index(self.root, open_cache())
        return DiskWorkspace(index).around(str(absolute(self.path)), self.parsed)

    @cached_property
    def report(self) -> FileReport:
        return self._analyse(self.parsed, self.workspace.index)

    def report_alone(self) -> FileReport:
        """Does not index the project, so it lacks the findings that depend on other files."""
        return self._analyse(self.parsed, None)

    def report_after(self, proposal: Proposal) -> FileReport:
        """What the report would be with the proposal applied."""
        own = (each.after for each in proposal.files if each.path == self.workspace.path)
        changed = parse(next(own, self.parsed.snapshot), self.parsed.language, self.parsed)
        return self._analyse(changed, self.workspace.index)

    def line(self, number: int) -> Span:
        """Lines count from 1."""
        return self.span(Place(number))

    def span(self, place: Place) -> Span:
        try:
            return place.span_in(self.parsed.snapshot)
        except UsageError as error:
            raise UsageError(f"{self.path} {error}") from error

    @cached_property
    def scorer(self) -> Scorer:
        return scorer_for(load_bundle(bundle_folder(self.model)))

    def _analyse(self, parsed: ParsedFile, index: WorkspaceIndex | None) -> FileReport:
        return analyse(parsed, self.root.settings_for(self.path), self.scorer, index)
