"""The LLM's two commands. Only they and `llmCleanUp` send code to a model."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.errors import UsageError
from refactorscore.llm.backend import LlmError
from refactorscore.llm.opinions import placed
from refactorscore.llm.pipeline import Pipeline
from refactorscore.llm.settings import HOW_TO_SET_UP, is_set_up
from refactorscore.llm.subject import Subject, subject_at, unit_at
from refactorscore.lsp.connection import RequestFailedError
from refactorscore.lsp.documents import Document, Revision
from refactorscore.lsp.previews import confirm
from refactorscore.lsp.refactoring import (
    EditContext,
    OfferedPlan,
    apply_edit,
    build_edit,
    edit_of,
    sync_for_renaming,
)
from refactorscore.lsp.session import NotAnalysedError, Session
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.plurals import counted

REVIEW, REFACTOR = "refactorscore.llmReview", "refactorscore.llmRefactor"
KIND = "refactor.llm"
_TITLES = {REVIEW: "Review smells with the LLM", REFACTOR: "Refactor with the LLM"}
_EDITED = "The file changed while the LLM's answer was awaited, so the answer was dropped."

_Result = TypeVar("_Result")


def llm_actions(session: Session, uri: str, parsed: ParsedFile, offset: int) -> Iterator[types.CodeAction]:
    if unit_at(parsed, offset) is None:
        return
    line, character = parsed.snapshot.position(offset, session.client.can.column_unit)
    for command, title in _TITLES.items():
        if session.client.can.disabled_actions and not is_set_up(session.settings.llm):
            yield types.CodeAction(title, KIND, disabled=types.CodeActionDisabled(HOW_TO_SET_UP))
        elif command == REVIEW or session.client.can.applies_edits:
            yield types.CodeAction(
                title, KIND, command=types.Command(title, command, arguments=[uri, line, character])
            )


@dataclass(frozen=True)
class _Request:
    document: Document
    revision: Revision
    report: FileReport
    subject: Subject
    pipeline: Pipeline

    async def unless_edited(self, work: Awaitable[_Result]) -> _Result:
        task, edited = asyncio.ensure_future(work), asyncio.ensure_future(self.revision.replaced.wait())
        try:
            await asyncio.wait([task, edited], return_when=asyncio.FIRST_COMPLETED)
            if self.revision.replaced.is_set():
                raise LlmError(_EDITED)
            return task.result()
        finally:
            task.cancel()
            edited.cancel()


@asynccontextmanager
async def _request(
    session: Session, command: str, uri: str, position: types.Position, token: types.ProgressToken | None
) -> AsyncIterator[_Request]:
    if not (document := session.documents.get(uri)):
        raise RequestFailedError("That file is not open.")
    revision = document.revision
    try:
        settings, backend = session.llm.current(session.settings.llm)
        async with session.client.progress(_TITLES[command], token, cancellable=True) as progress:
            await session.analysed(uri, partly=True)
            if revision.replaced.is_set():
                raise LlmError(_EDITED)
            if not (report := document.current_report):
                raise LlmError(f"The file is not analysed: {document.outcome and document.outcome.reason}.")
            subject = subject_at(
                report.parsed, session.client.offset(revision.snapshot, position), command == REVIEW
            )
            pipeline = Pipeline(settings, backend, session.parser.run, progress.say)
            yield _Request(document, revision, report, subject, pipeline)
    except (UsageError, NotAnalysedError) as error:
        raise RequestFailedError(str(error)) from None


async def review(
    session: Session, uri: str, position: types.Position, token: types.ProgressToken | None
) -> None:
    async with _request(session, REVIEW, uri, position, token) as request:
        opinions, cut = await request.unless_edited(request.pipeline.review(request.subject))
    document, subject = request.document, request.subject
    others = [
        each
        for each, unit in placed(document.opinions, subject.parsed)
        if not subject.span.contains(unit.span)
    ]
    document.opinions = (*others, *opinions)
    session.announce(document)
    found = counted(len(opinions), "smell") if opinions else "no smell"
    session.client.show(
        f"The LLM sees {found} in {subject.unit.name}." + (f" Its answer is not whole: {cut}." if cut else "")
    )


async def refactor(
    session: Session, uri: str, position: types.Position, token: types.ProgressToken | None
) -> None:
    async with _request(session, REFACTOR, uri, position, token) as request:
        document = request.document
        await sync_for_renaming(session, document)
        context, root = await EditContext.capture(session, document), session.projects.of(document).root
        verdict = await request.unless_edited(
            request.pipeline.refactor(
                request.subject, request.report, document.opinions, context, root.folder if root else None
            )
        )
    if not verdict.proposals:
        session.client.show(f"The LLM sees nothing to refactor in {request.subject.unit.name}.")
        return
    best = verdict.proposals[0]
    proposal = await confirm(session, context, verdict.proposals if best.is_verified else [best])
    if proposal is None:
        return
    if plan := proposal.plan:
        # The wait was long, and other files may have changed in it.
        edit = await build_edit(session, OfferedPlan.of(context, plan))
    else:
        edit = await edit_of(session, context, proposal)
    await apply_edit(session.client, edit, proposal.title)
    left_out = "".join(f" Left out: {each}." for each in verdict.refusals)
    session.client.show(f"{proposal.title}: done.{left_out}")
