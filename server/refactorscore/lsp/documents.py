"""Open documents. Only the event loop changes them; workers get their frozen parts."""

from __future__ import annotations

import asyncio
import os
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.api.focus import ChangeFilter
from refactorscore.llm.opinions import Opinion, placed
from refactorscore.lsp.client import Client
from refactorscore.lsp.held import Change
from refactorscore.project.paths import absolute
from refactorscore.smells.file import SmellMemo
from refactorscore.smells.finding import Finding
from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.extract import DeclarationMemo
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.trees import changed_span
from refactorscore.text.snapshot import Edit, Snapshot, Span

_FILE_URI = re.compile(r"file:(?://(?P<host>[^/]*))?(?P<path>/.+)", re.I | re.S)
_DRIVE = re.compile(r"^(file:/*)([a-z]):", re.I)


def path_of(uri: str) -> Path | None:
    """None for a buffer with no file behind it."""
    match = _FILE_URI.fullmatch(uri)
    if not match or "%00" in uri:
        return None
    path = os.fsdecode(unquote_to_bytes(match["path"].encode(errors="replace")))
    if match["host"] and match["host"] != "localhost":
        path = f"//{match['host']}{path}"
    elif os.name == "nt":
        path = re.sub(r"^/([a-zA-Z]:)", lambda drive: drive[1].upper(), path)
    return absolute(Path(path))


@dataclass(eq=False)
class Revision:
    """One version of a document's text."""

    version: int
    snapshot: Snapshot
    parse: asyncio.Task[ParsedFile | str] | None = None
    """Gives the reason if the text cannot be parsed."""
    replaced: asyncio.Event = field(default_factory=asyncio.Event)
    """By an edit, or by closing the document."""


@dataclass(frozen=True, eq=False)
class Outcome:
    revision: Revision
    report: FileReport | None
    reason: str | None = None
    """Why there is no report."""
    held: tuple[Finding, ...] = ()
    """Earlier findings in code that no longer parses."""


@dataclass(eq=False)
class Document:
    uri: str
    """As the client spelled it when it opened the document."""
    path: Path | None
    language_id: str
    revision: Revision
    outcome: Outcome | None = None
    """The last one, which may be of an older revision."""
    analysis: asyncio.Task[None] | None = None
    last_parse: tuple[ParsedFile, FileSymbols] | None = None
    declarations: DeclarationMemo = field(default_factory=dict)
    seconds_per_edit: float = 0
    memo: SmellMemo = field(default_factory=SmellMemo)
    opinions: tuple[Opinion, ...] = ()
    changes: list[Change] = field(default_factory=list)
    """Since the last outcome."""
    repository_version: int = 0
    """Counts the commits and checkouts that were noticed, since the lenses compare with HEAD."""
    change_filter: ChangeFilter | None = None
    opened_at: int = field(default_factory=time.time_ns)
    next_outcome: asyncio.Future[None] = field(default_factory=asyncio.Future)

    @property
    def index_key(self) -> str:
        return str(self.path) if self.path else self.uri

    @property
    def current_report(self) -> FileReport | None:
        return self.outcome.report if self.outcome and self.outcome.revision is self.revision else None

    @property
    def held(self) -> tuple[Finding, ...]:
        return self.outcome.held if self.outcome else ()

    def change(
        self, version: int, changes: Iterable[types.TextDocumentContentChangeEvent], client: Client
    ) -> None:
        snapshot = self.revision.snapshot
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                replaced = client.span(snapshot, change.range)
                edited = snapshot.edited(Edit(replaced, change.text))
                growth = len(edited.data) - len(snapshot.data)
            else:
                edited = Snapshot.of(change.text)
                growth = len(edited.data) - len(snapshot.data)
                differing = changed_span(snapshot.data, edited.data)
                replaced = Span(differing.start, differing.end - growth)
            self.changes.append(Change(replaced, replaced.end - replaced.start + growth))
            snapshot = edited
        self.revision.replaced.set()
        self.revision = Revision(version, snapshot)

    def set_outcome(self, outcome: Outcome) -> None:
        self.outcome, self.changes = outcome, []
        if outcome.report:
            self.opinions = tuple(opinion for opinion, _ in placed(self.opinions, outcome.report.parsed))
        self.next_outcome.set_result(None)
        self.next_outcome = asyncio.Future()


class Documents:
    """The open documents, found by URI however it is spelled."""

    def __init__(self) -> None:
        self._open: dict[str, Document] = {}

    def __iter__(self) -> Iterator[Document]:
        return iter(list(self._open.values()))

    def get(self, uri: str) -> Document | None:
        return self._open.get(_key(uri))

    def open(self, item: types.TextDocumentItem) -> Document:
        revision = Revision(item.version, Snapshot.of(item.text))
        language_id = getattr(item.language_id, "value", item.language_id)
        self._open[_key(item.uri)] = document = Document(item.uri, path_of(item.uri), language_id, revision)
        return document

    def close(self, uri: str) -> Document | None:
        return self._open.pop(_key(uri), None)


def _key(uri: str) -> str:
    return _DRIVE.sub(lambda match: match[0].lower(), unquote(uri, errors="surrogateescape"))
