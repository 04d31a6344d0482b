"""The projects that open documents belong to: their configuration, kept current, and their index."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from refactorscore.analysis.config import Config
from refactorscore.analysis.config_format import ConfigError
from refactorscore.analysis.settings import FileSettings
from refactorscore.errors import UsageError
from refactorscore.lsp.client import Client
from refactorscore.lsp.documents import Document, Documents
from refactorscore.lsp.indexer import Indexer
from refactorscore.lsp.workers import Worker
from refactorscore.project.workspace.roots import CONFIG_NAME, Root, load_root, root_folder
from refactorscore.syntax.languages import SOURCE_SUFFIXES
from refactorscore.text.quotes import with_plain_quotes

_SECONDS_BETWEEN_CONFIG_CHECKS = 2
_SECONDS_TO_GATHER_CHANGES = 0.2
_END_OF_LINE = 10_000
"""The protocol takes a column beyond a line's end for that end."""


@dataclass(eq=False)
class Project:
    root: Root | None
    """None for a buffer with no file. After a mistake in the configuration, this is the last good one."""
    indexer: Indexer
    mistake: tuple[int, str] | None = None
    """The line of the configuration, from 1, and what is wrong there."""

    def settings_for(self, path: Path | None) -> FileSettings:
        return self.root.settings_for(path) if self.root and path else Config().settings_for("untitled")


class Projects:
    def __init__(
        self, client: Client, documents: Documents, folders: list[Path], on_change: Callable[[Document], None]
    ) -> None:
        self.folders = folders
        self._client = client
        self._documents = documents
        self._on_change = on_change
        self._worker = Worker("indexer")
        self._by_folder: dict[Path, Project] = {}
        self._by_document: dict[Document, Project] = {}
        self._changed_paths: set[Path] = set()
        self._catching_up: asyncio.TimerHandle | None = None

    def of(self, document: Document) -> Project:
        project = self._by_document.get(document)
        if project is None:
            project = self.at(document.path.parent) if document.path else self._create(None)
            # A request can outlive its document, which would then be analysed again at the next change.
            if self._documents.get(document.uri) is document:
                self._by_document[document] = project
        return project

    def at(self, folder: Path) -> Project:
        folder = root_folder(folder, self.workspace_folder(folder))
        if folder not in self._by_folder:
            self._by_folder[folder] = project = self._create(Root(folder, Config()))
            self._reload(project)
            if project.mistake:
                # Later mistakes are made with the file in view, but this one would go unseen.
                line, problem = project.mistake
                message = f"{CONFIG_NAME}:{line}: {problem} (the default settings are in use)"
                self._client.show(message, types.MessageType.Warning)
        return self._by_folder[folder]

    def workspace_folder(self, path: Path) -> Path | None:
        """The innermost one that holds `path`."""
        return max((folder for folder in self.folders if path.is_relative_to(folder)), default=None)

    def sync_index(self, project: Project) -> asyncio.Future[None] | None:
        """A stray file, such as a system header, does not make its folder a project to index."""
        root = project.root
        if not root or not (self.workspace_folder(root.folder) or _is_marked(root.folder)):
            return None
        return project.indexer.sync(root)

    def analysed(self, document: Document) -> None:
        """Indexing starts only now, so that it never delays the first diagnostics."""
        if not (project := self.of(document)).indexer.has_started:
            self.sync_index(project)

    def closed(self, document: Document) -> None:
        if project := self._by_document.pop(document, None):
            project.indexer.forget_buffer(document.index_key)
            if project.indexer.has_started:
                self.sync_index(project)

    def watch(self) -> None:
        if not self._client.can.watches_files:
            self._client.spawn(self._poll_configuration())
            return
        suffixes = ",".join(each[1:] for suffix in SOURCE_SUFFIXES for each in (suffix, suffix.upper()))
        patterns = (f"**/{CONFIG_NAME}", "**/.gitignore", f"**/*.{{{suffixes}}}")
        watchers = [types.FileSystemWatcher(pattern) for pattern in patterns]
        # Deleting a folder reports only the folder.
        watchers.append(types.FileSystemWatcher("**/*", types.WatchKind.Delete))
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        self._client.request(types.CLIENT_REGISTER_CAPABILITY, types.RegistrationParams([registration]))

    def files_changed(self, paths: list[Path]) -> None:
        """A checkout or a build sends thousands of these, so they are gathered."""
        self._changed_paths.update(paths)
        if self._catching_up is None:
            self._catching_up = asyncio.get_running_loop().call_later(
                _SECONDS_TO_GATHER_CHANGES, self.catch_up
            )

    def catch_up(self) -> None:
        """Deals with the changes gathered so far."""
        if self._catching_up is None:
            return
        self._catching_up.cancel()
        paths, self._changed_paths, self._catching_up = self._changed_paths, set(), None
        self.check_configuration()
        for folder, project in self._by_folder.items():
            if project.indexer.has_started and any(path.is_relative_to(folder) for path in paths):
                self.sync_index(project)

    def folders_changed(self, added: list[Path], removed: list[Path]) -> None:
        self.folders = [folder for folder in self.folders if folder not in removed] + added
        self.check_configuration()

    def check_configuration(self) -> None:
        """A configuration file that appears or goes away can also move a document to another project."""
        changed = [project for project in self._by_folder.values() if self._reload(project)]
        for document, project in list(self._by_document.items()):
            if document.path and self.at(document.path.parent) is not project:
                self.closed(document)
                document.revision.parse = None
                self._on_change(document)
            elif project in changed:
                self._on_change(document)
        for project in changed:
            if project.indexer.has_started:
                self.sync_index(project)

    async def _poll_configuration(self) -> None:
        """For editors that cannot watch files. It costs a few `stat` calls."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CONFIG_CHECKS)
            self.check_configuration()

    def _reload(self, project: Project) -> bool:
        assert project.root
        try:
            root = load_root(project.root.folder)
        except UsageError as error:
            cause = error.__cause__
            self._mark(
                project,
                (cause.line, cause.problem) if isinstance(cause, ConfigError) else (1, str(cause or error)),
            )
            return False
        self._mark(project, None)
        changed, project.root = root != project.root, root
        return changed

    def _mark(self, project: Project, mistake: tuple[int, str] | None) -> None:
        """It is pushed to every client, since none pulls diagnostics for a TOML file from this server."""
        if project.root is None or project.mistake == mistake:
            return
        project.mistake, diagnostics = mistake, []
        if mistake:
            line, problem = max(mistake[0], 1), with_plain_quotes(mistake[1])
            where = types.Range(types.Position(line - 1, 0), types.Position(line - 1, _END_OF_LINE))
            message = (
                f"{problem[:1].upper()}{problem[1:]}\nNo change to this file applies until this is fixed."
            )
            diagnostics = [
                types.Diagnostic(where, message, types.DiagnosticSeverity.Warning, source="refactorscore")
            ]
        uri = (project.root.folder / CONFIG_NAME).as_uri()
        self._client.connection.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics)
        )

    def _create(self, root: Root | None) -> Project:
        def reanalyse() -> None:
            for document in self._documents:
                if self._by_document.get(document) is project:
                    self._on_change(document)

        project = Project(root, Indexer(self._client, self._worker, reanalyse))
        return project


def _is_marked(folder: Path) -> bool:
    return (folder / CONFIG_NAME).exists() or (folder / ".git").exists()
