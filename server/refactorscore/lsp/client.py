"""The editor: what it supports, and what we tell it."""

from __future__ import annotations

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from refactorscore.lsp.connection import Connection, Json
from refactorscore.text.links import without_links
from refactorscore.text.quotes import with_plain_quotes
from refactorscore.text.snapshot import ColumnUnit, Snapshot, Span

_SECONDS_FOR_AN_ANSWER = 10
_SECONDS_BETWEEN_COUNTS = 0.25
_SIGNS_OF_LITERALS = ("code_action_literal_support", "data_support", "disabled_support", "resolve_support")
_log = logging.getLogger(__name__)


class ReportProgress:
    def __init__(self, send: Callable[[object], None]) -> None:
        self._send = send
        self._percentage = 0
        self._said: tuple[float, str] = 0, ""

    def __call__(self, done: int, total: int) -> None:
        if (percentage := 100 * done // max(total, 1)) > self._percentage:
            self._percentage = percentage
            self._send(types.WorkDoneProgressReport(message=f"{done} of {total}", percentage=percentage))

    def say(self, message: str) -> None:
        """For work of unknown length. A message that only counts on is sent a few times a second at most."""
        now, wording = time.monotonic(), message.lstrip("0123456789,")
        if wording != self._said[1] or now - self._said[0] > _SECONDS_BETWEEN_COUNTS:
            self._said = now, wording
            self._send(types.WorkDoneProgressReport(message=message))


@dataclass(frozen=True)
class Capabilities:
    column_unit: ColumnUnit
    pulls_diagnostics: bool
    refreshes_lenses: bool
    markdown: bool
    progress: bool
    configuration: bool
    watches_files: bool
    resolves_edits: bool
    disabled_actions: bool
    versioned_edits: bool
    asks_name: bool
    shows_documents: bool
    asks_choices: bool
    action_literals: bool
    """Whether a code action may be more than a command."""
    applies_edits: bool
    previews: bool

    @classmethod
    def of(cls, stated: types.ClientCapabilities) -> Capabilities:
        def get(path: str) -> Any:
            found: object = stated
            for name in path.split("."):
                found = getattr(found, name, None)
            return found

        known = {unit.value for unit in ColumnUnit}
        units = [unit for unit in get("general.position_encodings") or () if unit in known]
        ours = stated.experimental.get("refactorscore") if isinstance(stated.experimental, dict) else None
        ours = ours if isinstance(ours, dict) else {}
        asks_name, previews = ours.get("askName") is True, ours.get("preview") is True
        actions, applies_edits = get("text_document.code_action"), get("workspace.apply_edit")
        # A script that says nothing about either gets both, which is all that could be of use to it.
        has_both = asks_name or previews or (actions is None and applies_edits is None)
        resolved = get("text_document.code_action.resolve_support.properties") or ()
        refreshes_diagnostics = bool(get("workspace.diagnostics.refresh_support"))
        return cls(
            column_unit=ColumnUnit(units[0]) if units else ColumnUnit.UTF16,
            # A client that cannot be told to pull again would miss all changes but its own edits.
            pulls_diagnostics=get("text_document.diagnostic") is not None and refreshes_diagnostics,
            refreshes_lenses=bool(get("workspace.code_lens.refresh_support")),
            markdown=types.MarkupKind.Markdown in (get("text_document.hover.content_format") or ()),
            progress=bool(get("window.work_done_progress")),
            configuration=bool(get("workspace.configuration")),
            watches_files=bool(get("workspace.did_change_watched_files.dynamic_registration")),
            resolves_edits="edit" in resolved and bool(actions.data_support),
            disabled_actions=bool(get("text_document.code_action.disabled_support")),
            versioned_edits=bool(get("workspace.workspace_edit.document_changes")),
            asks_name=asks_name,
            shows_documents=bool(get("window.show_document.support")),
            asks_choices=previews or get("window.show_message") is not None,
            action_literals=has_both or any(getattr(actions, name, None) for name in _SIGNS_OF_LITERALS),
            applies_edits=bool(applies_edits or (has_both and applies_edits is None)),
            previews=previews,
        )


class Client:
    def __init__(self, connection: Connection, capabilities: Capabilities) -> None:
        self.connection = connection
        self.can = capabilities
        self._tasks: set[asyncio.Task[Any]] = set()
        self._problems: dict[Hashable, str] = {}
        self._cancellable: dict[types.ProgressToken, asyncio.Task[Any] | None] = {}

    def range(self, snapshot: Snapshot, span: Span) -> types.Range:
        start, end = (types.Position(*snapshot.position(offset, self.can.column_unit)) for offset in span)
        return types.Range(start, end)

    def plain_range(self, snapshot: Snapshot, span: Span) -> Json:
        first, start = snapshot.position(span.start, self.can.column_unit)
        last, end = snapshot.position(span.end, self.can.column_unit)
        return {"start": {"line": first, "character": start}, "end": {"line": last, "character": end}}

    def offset(self, snapshot: Snapshot, position: types.Position) -> int:
        return snapshot.offset(position.line, position.character, self.can.column_unit)

    def span(self, snapshot: Snapshot, where: types.Range) -> Span:
        return Span(*sorted((self.offset(snapshot, where.start), self.offset(snapshot, where.end))))

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Keeps the task alive, and logs its failure."""

        def finish(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                _log.error("background work failed", exc_info=task.exception())

        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(finish)
        return task

    async def ask(self, method: str, params: Any = None) -> Any:
        """Raises TimeoutError, or JsonRpcException with the editor's error."""
        answer = self.connection.protocol.send_request_async(method, params)
        return await asyncio.wait_for(answer, _SECONDS_FOR_AN_ANSWER)

    def request(self, method: str, params: Any = None) -> None:
        """For a request whose answer changes nothing."""

        async def send() -> None:
            with suppress(TimeoutError, JsonRpcException):
                await self.ask(method, params)

        self.spawn(send())

    def show(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.connection.window_show_message(
            types.ShowMessageParams(kind, without_links(with_plain_quotes(message)))
        )

    async def choose(self, question: str, choices: Sequence[str]) -> str | None:
        """Waits as long as the user takes. None if they dismiss it, or if the editor cannot ask."""
        items = [types.MessageActionItem(each) for each in choices]
        params = types.ShowMessageRequestParams(types.MessageType.Warning, without_links(question), items)
        with suppress(JsonRpcException):
            if chosen := await self.connection.window_show_message_request_async(params):
                return chosen.title
        return None

    def set_problem(self, subject: Hashable, message: str | None) -> None:
        """Shows a problem once, and again only after it changed or went away."""
        if message is None:
            self._problems.pop(subject, None)
        elif self._problems.get(subject) != message:
            self._problems[subject] = message
            self.show(f"refactorscore: {message}", types.MessageType.Warning)

    @asynccontextmanager
    async def progress(
        self, title: str, token: types.ProgressToken | None = None, cancellable: bool = False
    ) -> AsyncIterator[ReportProgress]:
        """If the user cancels, so is the task that entered."""
        if token is None and self.can.progress:
            with suppress(TimeoutError, JsonRpcException):
                fresh = str(uuid.uuid4())
                await self.ask(
                    types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(fresh)
                )
                token = fresh
        if token is None:
            yield ReportProgress(lambda _: None)
            return

        def send(value: object) -> None:
            self.connection.progress(types.ProgressParams(token, value))

        send(types.WorkDoneProgressBegin(title=title, cancellable=cancellable, percentage=0))
        self._cancellable[token] = asyncio.current_task() if cancellable else None
        try:
            yield ReportProgress(send)
        finally:
            self._cancellable.pop(token, None)
            send(types.WorkDoneProgressEnd())

    def cancel_progress(self, params: types.WorkDoneProgressCancelParams) -> None:
        if task := self._cancellable.get(params.token):
            task.cancel()
