"""Carries out a refactoring that was offered earlier. Nothing is kept between the two requests."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lsprotocol import types

from refactorscore.api.refactorings import Plan, Proposal, propose
from refactorscore.lsp.client import Client
from refactorscore.lsp.compiler_check import check_compiles
from refactorscore.lsp.connection import RequestFailedError
from refactorscore.lsp.documents import Document, Revision
from refactorscore.lsp.session import NotAnalysedError, Session
from refactorscore.lsp.workers import Worker
from refactorscore.project.workspace.sources import parse_saved
from refactorscore.refactor import catalog
from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.snapshot import Snapshot, Span

REFACTOR = "refactorscore.refactor"

_STALE = "The file changed since this refactoring was offered. Ask for it again."


@dataclass(frozen=True)
class _OpenFile:
    uri: str
    revision: Revision
    parsed: ParsedFile | None


@dataclass(frozen=True)
class EditContext:
    """The open documents at one moment, as the refactoring engine's workspace."""

    client: Client
    path: str
    current: ParsedFile
    index: WorkspaceIndex
    open_files: Mapping[str, _OpenFile]

    @classmethod
    async def capture(cls, session: Session, document: Document) -> EditContext:
        """Raises NotAnalysedError."""
        own = _OpenFile(document.uri, document.revision, await session.parsed(document))
        open_files = {document.index_key: own}
        project = session.projects.of(document)
        for other in session.documents:
            if other is not document and session.projects.of(other) is project:
                revision = other.revision
                try:
                    open_files[other.index_key] = _OpenFile(other.uri, revision, await session.parsed(other))
                except NotAnalysedError:
                    open_files[other.index_key] = _OpenFile(other.uri, revision, None)
        assert own.parsed
        return cls(session.client, document.index_key, own.parsed, project.indexer.index, open_files)

    @property
    def uri(self) -> str:
        return self.open_files[self.path].uri

    @property
    def digest(self) -> str:
        return digest_of(self.current.snapshot)

    def parsed(self, path: str) -> ParsedFile | None:
        return self.open_files[path].parsed if path in self.open_files else parse_saved(path)

    def uri_of(self, path: str) -> str:
        return self.open_files[path].uri if path in self.open_files else Path(path).as_uri()

    def is_current(self, session: Session) -> bool:
        documents = ((session.documents.get(file.uri), file.revision) for file in self.open_files.values())
        return all(document and document.revision is revision for document, revision in documents)

    def workspace_edit(self, files: Sequence[FileEdits]) -> types.WorkspaceEdit:
        edits: dict[str, list[types.TextEdit]] = {}
        versions: dict[str, int | None] = {}
        for file in files:
            opened = self.open_files.get(file.path)
            uri = self.uri_of(file.path)
            versions[uri] = opened.revision.version if opened else None
            edits[uri] = [
                types.TextEdit(self.client.range(file.before.snapshot, span), text)
                for span, text in file.edits
            ]
        if not self.client.can.versioned_edits:
            return types.WorkspaceEdit(changes=edits)
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, versions[uri]), own)
                for uri, own in edits.items()
            ]
        )


@dataclass(frozen=True)
class OfferedPlan:
    """A plan, and the version of the document that it is for. Clients pass it back unread."""

    uri: str
    digest: str
    plan: Plan

    @classmethod
    def of(cls, context: EditContext, plan: Plan) -> OfferedPlan:
        return cls(context.uri, context.digest, plan)

    @classmethod
    def from_json(cls, data: Any) -> OfferedPlan:
        try:
            plan = Plan(catalog.BY_LSP_KIND[data["kind"]], Span(*map(int, data["span"])), str(data["name"]))
            return cls(str(data["uri"]), str(data["digest"]), plan)
        except (KeyError, TypeError, ValueError) as error:
            raise RequestFailedError("That is not a refactoring which this server offered.") from error

    def to_json(self) -> dict[str, Any]:
        return {"uri": self.uri, "digest": self.digest, **vars(self.plan), "kind": self.plan.kind.lsp_kind}


async def sync_for_renaming(session: Session, document: Document) -> None:
    """Not every editor reports changes on disk, and a use that the index missed would keep the old name."""
    if sync := session.projects.sync_index(session.projects.of(document)):
        await sync


async def _plan_of(session: Session, offered: OfferedPlan, name: str | None) -> Plan:
    if offered.plan.kind.searches_workspace and (document := session.documents.get(offered.uri)):
        await sync_for_renaming(session, document)
    return offered.plan if name is None else replace(offered.plan, name=name)


async def proposal_of(session: Session, offered: OfferedPlan, name: str) -> tuple[EditContext, Proposal]:
    plan = await _plan_of(session, offered, name)
    context = await _unchanged_context(session, offered.uri, offered.digest)
    try:
        return context, await session.parser.run(propose, context.current, plan, context)
    except RefusedError as error:
        raise RequestFailedError(f"{error}.") from error


async def build_edit(session: Session, offered: OfferedPlan, name: str | None = None) -> types.WorkspaceEdit:
    plan = await _plan_of(session, offered, name)
    return await edit_for_version(
        session,
        offered.uri,
        offered.digest,
        lambda context: propose(context.current, plan, context).files,
        session.parser,
    )


async def edit_for_version(
    session: Session,
    uri: str,
    digest: str,
    make: Callable[[EditContext], Sequence[FileEdits]],
    worker: Worker,
) -> types.WorkspaceEdit:
    """Fails unless the document has this digest, and no open file changes while the edits are made."""
    context = await _unchanged_context(session, uri, digest)
    try:
        files = await worker.run(make, context)
    except RefusedError as error:
        raise RequestFailedError(f"{error}.") from error
    if document := session.documents.get(uri):
        opened = {path: each.parsed for path, each in context.open_files.items()}
        await check_compiles(session, document, files, opened)
    if not context.is_current(session):
        raise RequestFailedError(_STALE)
    return context.workspace_edit(files)


async def edit_of(session: Session, earlier: EditContext, proposal: Proposal) -> types.WorkspaceEdit:
    """For edits that cannot be made again. Fails if a file has changed since they were made."""
    context = await _unchanged_context(session, earlier.uri, earlier.digest)

    def is_fresh(file: FileEdits) -> bool:
        now = context.parsed(file.path)
        return now is not None and now.snapshot == file.before.snapshot

    if not await session.parser.run(all, map(is_fresh, proposal.files)) or not context.is_current(session):
        raise RequestFailedError(_STALE)
    return context.workspace_edit(proposal.files)


async def _unchanged_context(session: Session, uri: str, digest: str) -> EditContext:
    """It goes by the text, so a document that was closed and opened again will do."""
    document = session.documents.get(uri)
    if document is None or digest_of(document.revision.snapshot) != digest:
        raise RequestFailedError(_STALE)
    try:
        return await EditContext.capture(session, document)
    except NotAnalysedError as error:
        raise RequestFailedError(_STALE) from error


async def resolve(session: Session, action: types.CodeAction) -> types.CodeAction:
    if action.data is not None:
        action.edit = await build_edit(session, OfferedPlan.from_json(action.data))
    return action


async def apply_edit(client: Client, edit: types.WorkspaceEdit, label: str) -> None:
    if not client.can.applies_edits:
        raise RequestFailedError("This editor does not let a server apply edits (workspace.applyEdit).")
    params = types.ApplyWorkspaceEditParams(edit, label)
    result = await client.connection.workspace_apply_edit_async(params)
    if not result.applied:
        raise RequestFailedError(
            f"The editor did not apply the edit: {result.failure_reason or 'no reason given'}"
        )


def digest_of(snapshot: Snapshot) -> str:
    return hashlib.sha256(snapshot.data).hexdigest()[:16]
