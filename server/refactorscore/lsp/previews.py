"""Shows what a refactoring would do before it is applied: its diff, and how it moves the grades."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from refactorscore.api.grade_changes import GradeChange, grade_changes
from refactorscore.api.readable_diff import readable_diff
from refactorscore.api.refactorings import Proposal
from refactorscore.lsp.connection import Json
from refactorscore.lsp.diff_files import open_file, save_diff
from refactorscore.lsp.refactoring import EditContext
from refactorscore.lsp.session import Session
from refactorscore.project.paths import relative_path
from refactorscore.text.quotes import with_plain_quotes
from refactorscore.text.snapshot import Span

CONFIRM = "refactorscore/confirm"
"""A request to the editor's plug-in."""

_UNVERIFIED = "Unverified: this is the LLM's own code, and it may behave differently."
_DISCARD = "Discard"


async def preview_of(
    session: Session, context: EditContext, proposal: Proposal, grades: Sequence[GradeChange] | None = None
) -> Json:
    """Without `grades`, the edited file is graded to find them."""
    if grades is None:
        grades = await _grades(session, context, proposal)
    notes = [with_plain_quotes(each) for each in getattr(proposal, "notes", ())]
    if len(proposal.steps) > 1:
        notes += [
            f"{number}. {with_plain_quotes(each.title)}" for number, each in enumerate(proposal.steps, 1)
        ]
    base = Path(os.path.commonpath([Path(each.path).parent for each in proposal.files] or [Path()]))
    diffs = await session.parser.run(
        lambda: [readable_diff(each, relative_path(Path(each.path), base)) for each in proposal.files]
    )
    return {
        "title": with_plain_quotes(proposal.title),
        "verified": proposal.is_verified,
        "notes": notes if proposal.is_verified else [_UNVERIFIED, *notes],
        "ranges": [
            session.client.plain_range(context.current.snapshot, each) for each in _spans(context, proposal)
        ],
        "grades": [str(each) for each in grades],
        "files": [
            {"name": Path(file.path).name, "diff": diff}
            for file, diff in zip(proposal.files, diffs, strict=True)
        ],
    }


def _spans(context: EditContext, proposal: Proposal) -> list[Span]:
    """The code in the current file that is moved or replaced."""
    own = (edit.span for file in proposal.files if file.path == context.path for edit in file.edits)
    return sorted(span for span in own if span.start < span.end)


async def _grades(session: Session, context: EditContext, proposal: Proposal) -> list[GradeChange]:
    document = await session.analysed(context.uri)
    report, scorer = document and document.current_report, await session.scorer()
    edited = next((each for each in proposal.files if each.path == context.path), None)
    if not (report and scorer and edited) or report.parsed.snapshot != edited.before.snapshot:
        return []
    return await session.analyst.run(grade_changes, report, edited.after, scorer)


async def confirm(session: Session, context: EditContext, proposals: Sequence[Proposal]) -> Proposal | None:
    """Shows the proposals, and waits until the user takes one or none."""
    client = session.client
    if not client.can.asks_choices and proposals[0].is_verified and len(proposals[0].files) == 1:
        return proposals[0]
    previews = [await preview_of(session, context, each) for each in proposals]
    chosen = await ask_about(session, context.uri, previews)
    return None if chosen is None else proposals[chosen]


async def ask_about(session: Session, uri: str, previews: list[Json]) -> int | None:
    """The position of the one that the user takes."""
    client, chosen = session.client, None
    if client.can.previews:
        with suppress(JsonRpcException):
            question = {"uri": uri, "previews": previews}
            chosen = await client.connection.protocol.send_request_async(CONFIRM, question)
    else:
        chosen = await _ask_with_a_diff_file(session, uri, previews)
    return chosen if type(chosen) is int and 0 <= chosen < len(previews) else None


async def _ask_with_a_diff_file(session: Session, uri: str, previews: list[Json]) -> int | None:
    """Editors cut long buttons short, so the plans go by number and their titles are in the diff."""
    client, first = session.client, previews[0]
    if len(previews) > 1:
        buttons = [f"Apply {number}" for number in range(1, len(previews) + 1)]
        headings = [f"{number}. {each['title']}" for number, each in enumerate(previews, 1)]
    else:
        buttons, headings = ["Apply" if first["verified"] else "Apply unverified"], [first["title"]]
    text = "\n".join(
        "".join(f"# {line}\n" for line in (heading, *each["grades"], *each["notes"]))
        + "".join(file["diff"] for file in each["files"])
        for heading, each in zip(headings, previews, strict=True)
    )
    saved = await session.parser.run(save_diff, "plan" if first["verified"] else "unverified", text)
    is_open = saved is not None and await open_file(client, saved)
    where = (
        "is open." if is_open else f"is in {saved}" if saved and first["verified"] else f"follows.\n{text}"
    )
    warning = "" if first["verified"] else f"{_UNVERIFIED} "
    answer = await client.choose(f"{warning}{'; '.join(headings)}. The diff {where}", [_DISCARD, *buttons])
    if is_open:
        # The diff may have taken the place of the code's tab, which closed the document.
        with suppress(TimeoutError, JsonRpcException):
            await client.ask(types.WINDOW_SHOW_DOCUMENT, types.ShowDocumentParams(uri, take_focus=True))
    return buttons.index(answer) if answer in buttons else None
