"""Start-up, and the notifications that change a session's state."""

from __future__ import annotations

import asyncio
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from refactorscore import __version__
from refactorscore.collector import collect_less_often
from refactorscore.lsp import actions, cleanup, commands, diagnostics, hover, lenses, llm, refactoring
from refactorscore.lsp.client import Capabilities, Client
from refactorscore.lsp.connection import Connection, end_process, end_with_editor
from refactorscore.lsp.documents import Document, Revision, path_of
from refactorscore.lsp.rehearsal import rehearse_soon
from refactorscore.lsp.repository_watch import watch_folders, watch_repositories
from refactorscore.lsp.session import Session
from refactorscore.lsp.settings import SECTION, own_section, read_settings
from refactorscore.refactor.catalog import BY_LSP_KIND

_SECONDS_TO_GATHER_REFRESHES = 0.05


def serve(source: BinaryIO, output: BinaryIO) -> NoReturn:
    # The default of 5 ms would hold up every answer while a worker runs.
    sys.setswitchinterval(0.001)
    connection = Connection(output)
    collect_less_often()
    connection.handlers[types.INITIALIZE] = lambda params: _Server(connection, params).initialize(params)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        asyncio.new_event_loop().run_until_complete(connection.listen(source))
    end_process(1)


class _Server:
    def __init__(self, connection: Connection, params: types.InitializeParams) -> None:
        self.client = Client(connection, Capabilities.of(params.capabilities))
        uris = [folder.uri for folder in params.workspace_folders or ()] or [params.root_uri or ""]
        self.session = Session(self.client, _paths(uris), self._announce)
        self._initial_settings = own_section(params.initialization_options)
        self._announced: dict[Document, tuple[Revision, object]] = {}
        self._refresh: asyncio.Task[None] | None = None

    def initialize(self, params: types.InitializeParams) -> types.InitializeResult:
        session, can = self.session, self.client.can
        self._configure(None)
        if params.process_id and params.process_id > 0:
            self.client.spawn(end_with_editor(params.process_id))
        self.client.connection.handlers |= {
            types.INITIALIZED: self._initialized,
            types.TEXT_DOCUMENT_DID_OPEN: self._open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._change,
            types.TEXT_DOCUMENT_DID_SAVE: self._save,
            types.TEXT_DOCUMENT_DID_CLOSE: self._close,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._configuration_changed,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._files_changed,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._folders_changed,
            types.WINDOW_WORK_DONE_PROGRESS_CANCEL: self.client.cancel_progress,
            types.TEXT_DOCUMENT_DIAGNOSTIC: partial(diagnostics.pull, session),
            types.TEXT_DOCUMENT_HOVER: partial(hover.hover, session),
            types.TEXT_DOCUMENT_CODE_LENS: partial(lenses.lenses, session),
            types.TEXT_DOCUMENT_CODE_ACTION: partial(actions.code_actions, session),
            types.CODE_ACTION_RESOLVE: partial(refactoring.resolve, session),
            types.WORKSPACE_EXECUTE_COMMAND: partial(commands.execute, session),
        }
        kinds = [types.CodeActionKind.QuickFix.value, cleanup.KIND, *BY_LSP_KIND, llm.KIND]
        pulled = types.DiagnosticOptions(False, False, identifier=diagnostics.SOURCE)
        folders = types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
        capabilities = types.ServerCapabilities(
            position_encoding=can.column_unit.value,
            text_document_sync=types.TextDocumentSyncOptions(
                True, types.TextDocumentSyncKind.Incremental, save=True
            ),
            hover_provider=True,
            code_lens_provider=types.CodeLensOptions(resolve_provider=False),
            code_action_provider=types.CodeActionOptions(kinds, resolve_provider=True),
            diagnostic_provider=pulled if can.pulls_diagnostics else None,
            execute_command_provider=types.ExecuteCommandOptions(
                list(commands.COMMANDS), work_done_progress=True
            ),
            workspace=types.WorkspaceOptions(workspace_folders=folders),
        )
        return types.InitializeResult(capabilities, types.ServerInfo("refactorscore", __version__))

    def _initialized(self, _: types.InitializedParams) -> None:
        self.session.projects.watch()
        self.client.spawn(watch_repositories(self.session))
        if self.client.can.previews:
            self.client.spawn(watch_folders(self.session))
        self.client.spawn(self._pull_configuration())

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._forget(params.text_document.uri)
        self.session.schedule(self.session.documents.open(params.text_document))

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.session.documents.get(params.text_document.uri):
            document.change(params.text_document.version, params.content_changes, self.client)
            self.session.schedule(document, edited=True)

    def _save(self, params: types.DidSaveTextDocumentParams) -> None:
        if not self.client.can.watches_files:
            self.session.projects.files_changed(_paths([params.text_document.uri]))

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._forget(params.text_document.uri):
            diagnostics.publish(self.session, document, closed=True)

    def _forget(self, uri: str) -> Document | None:
        if document := self.session.documents.close(uri):
            self.session.close(document)
            self._announced.pop(document, None)
        return document

    def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        self.session.projects.files_changed(_paths([change.uri for change in params.changes]))

    def _folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = (
            [folder.uri for folder in each] for each in (params.event.added, params.event.removed)
        )
        self.session.projects.folders_changed(_paths(added), _paths(removed))

    def _configuration_changed(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            self._configure(params.settings)
        else:
            self.client.spawn(self._pull_configuration())

    async def _pull_configuration(self) -> None:
        if self.client.can.configuration:
            with suppress(TimeoutError, JsonRpcException):
                wanted = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
                for section in await self.client.ask(types.WORKSPACE_CONFIGURATION, wanted) or ():
                    if section is not None:
                        self._configure(section)

    def _configure(self, stated: Any) -> None:
        settings, problems = read_settings(self._initial_settings | own_section(stated))
        self.client.set_problem("settings", " ".join(problems) or None)
        if settings != self.session.settings:
            if settings.llm != self.session.settings.llm:
                self.session.llm.release()
            self.session.settings = settings
            for document in self.session.documents:
                self.session.schedule(document)

    def _announce(self, document: Document) -> None:
        """A client asks again by itself after its own edits; of any other change it has to be told."""
        rehearse_soon(self.session, document)
        report = document.current_report
        shown = report and (report.findings, report.settings, report.origin, report.grades is None)
        pending = report.grades.pending if report and report.grades else 0
        before, now = (
            self._announced.get(document),
            (shown, pending, document.opinions, document.repository_version, self.session.settings),
        )
        self._announced[document] = document.revision, now
        if before == (document.revision, now):
            return
        diagnostics.publish(self.session, document)
        if before and before[0] is document.revision and (self._refresh is None or self._refresh.done()):
            self._refresh = self.client.spawn(self._ask_for_refresh())

    async def _ask_for_refresh(self) -> None:
        await asyncio.sleep(_SECONDS_TO_GATHER_REFRESHES)
        if self.client.can.pulls_diagnostics:
            self.client.request(types.WORKSPACE_DIAGNOSTIC_REFRESH)
        if self.client.can.refreshes_lenses:
            self.client.request(types.WORKSPACE_CODE_LENS_REFRESH)


def _paths(uris: list[str]) -> list[Path]:
    return [path for uri in uris if (path := path_of(uri))]
