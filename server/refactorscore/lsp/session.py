"""Decides when a document is parsed and analysed. The newest version always wins."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.duplicates import windows_to_compare
from refactorscore.analysis.report import FileReport
from refactorscore.analysis.settings import FileSettings
from refactorscore.api.focus import ChangeFilter, findings_beyond_baseline
from refactorscore.errors import UsageError
from refactorscore.lsp.client import Client
from refactorscore.lsp.documents import Document, Documents, Outcome, Revision
from refactorscore.lsp.held import held_findings
from refactorscore.lsp.llm_backend import KeptBackend
from refactorscore.lsp.projects import Projects
from refactorscore.lsp.settings import EditorSettings
from refactorscore.lsp.workers import Worker
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checking import scorer_for
from refactorscore.project.user import bundle_folder
from refactorscore.smells.file import SharedRun
from refactorscore.smells.finding import Finding
from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.edits import symbols_after_edit
from refactorscore.symbols.extract import file_symbols
from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import parse
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.files import UnreadableSourceError, check_text
from refactorscore.text.snapshot import Snapshot

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer

_SHORTEST_DEBOUNCE, _LONGEST_DEBOUNCE = 0.01, 0.15
_SECONDS_TO_FINISH_TYPING = 0.8
_SECONDS_BETWEEN_PARTIAL_RESULTS = 0.5
_log = logging.getLogger(__name__)


class NotAnalysedError(Exception):
    """The message is the reason."""


class _StaleError(Exception):
    pass


class Session:
    def __init__(self, client: Client, folders: list[Path], on_outcome: Callable[[Document], None]) -> None:
        self.client = client
        self.settings = EditorSettings()
        self.documents = Documents()
        self.projects = Projects(client, self.documents, folders, on_change=self.schedule)
        self.parser, self.analyst = Worker("parser"), Worker("analyst")
        self.planner = Worker("planner")
        self.llm = KeptBackend(client)
        self.announce = on_outcome
        self._model: tuple[str, asyncio.Task[Scorer | None]] | None = None

    def schedule(self, document: Document, edited: bool = False) -> None:
        interrupts = document.analysis is not None and document.analysis.cancel()
        # Only typing that outruns the analysis would waste work, so only it waits for a pause.
        pause = min(max(document.seconds_per_edit * interrupts, _SHORTEST_DEBOUNCE), _LONGEST_DEBOUNCE)
        document.analysis = self.client.spawn(self._analyse(document, pause if edited else None))

    def close(self, document: Document) -> None:
        if document.analysis:
            document.analysis.cancel()
        # A cancelled task points back at the document, and the collector runs too seldom to rely on.
        document.analysis = None
        document.revision.replaced.set()
        self.projects.closed(document)

    async def analysed(self, uri: str, partly: bool = False) -> Document | None:
        """Waits until the newest version has its outcome. None if the document is not open by then.

        With `partly`, an outcome will do in which a slow model has not read every window.
        """
        self.projects.catch_up()
        while (document := self.documents.get(uri)) and document.analysis and not document.analysis.done():
            if partly and (report := document.current_report) and report.is_partial:
                break
            await asyncio.wait(
                [document.analysis, document.next_outcome], return_when=asyncio.FIRST_COMPLETED
            )
        return document

    async def parsed(self, document: Document) -> ParsedFile:
        """The version that is current now. It does not wait for the model. Raises NotAnalysedError."""
        parsed = await asyncio.shield(self._start_parse(document))
        if isinstance(parsed, str):
            raise NotAnalysedError(parsed)
        return parsed

    async def scorer(self) -> Scorer | None:
        """Loads the chosen model on first use. Only the analyst may use the result."""
        if self._model is None or self._model[0] != self.settings.model:
            self._model = self.settings.model, self.client.spawn(self._load(self.settings.model))
        return await asyncio.shield(self._model[1])

    async def _load(self, chosen: str) -> Scorer | None:
        try:
            scorer = await self.analyst.run(_load_scorer, chosen)
        except (UsageError, ImportError) as error:
            self.client.set_problem("model", f"{error} There are no grades until then; all else works.")
            return None
        self.client.set_problem("model", None)
        return scorer

    def _start_parse(self, document: Document) -> asyncio.Task[ParsedFile | str]:
        revision = document.revision
        if revision.parse is None:
            revision.parse = self.client.spawn(self._parse(document, revision))
        return revision.parse

    async def _parse(self, document: Document, revision: Revision) -> ParsedFile | str:
        def work() -> tuple[ParsedFile, FileSymbols]:
            if document.revision is not revision:
                raise NotAnalysedError("replaced by a newer version")
            check_text(revision.snapshot)
            last = document.last_parse
            parsed = parse(
                revision.snapshot, _language(document, revision.snapshot), last[0] if last else None
            )
            memo = document.declarations
            return parsed, symbols_after_edit(parsed, *last, memo) if last else file_symbols(parsed, memo)

        try:
            parsed, symbols = document.last_parse = await self.parser.run(work)
        except (NotAnalysedError, UnreadableSourceError) as error:
            return str(error)
        if self.documents.get(document.uri) is document:
            self.projects.of(document).indexer.update_buffer(document.index_key, symbols)
        return parsed

    async def _analyse(self, document: Document, pause_after_edit: float | None) -> None:
        revision = document.revision
        if pause_after_edit:
            if pause_after_edit == _SHORTEST_DEBOUNCE and document.last_parse:
                # Most edits parse within the pause, and the editor asks for code actions after each anyway.
                self._start_parse(document)
            await asyncio.sleep(pause_after_edit)
        started = time.monotonic()
        outcome = await self._outcome(document, revision)
        if pause_after_edit:
            document.seconds_per_edit = time.monotonic() - started
            # A stray brace can also take findings from code that still parses. They are soon back.
            if _loses_findings_to_syntax(document.outcome, outcome):
                await asyncio.sleep(_SECONDS_TO_FINISH_TYPING)
        while True:
            # Held until the new one is sent, since freeing a long file's parse takes milliseconds.
            earlier = document.outcome
            document.set_outcome(outcome)
            self.announce(document)
            del earlier
            if not (outcome.report and outcome.report.is_partial):
                break
            outcome = await self._outcome(document, revision)
        self.projects.analysed(document)

    async def _outcome(self, document: Document, revision: Revision) -> Outcome:
        settings = self.projects.of(document).settings_for(document.path)
        settings = replace(settings, sensitivity=self.settings.sensitivity or settings.sensitivity)
        if settings.excluded:
            return Outcome(revision, None, "excluded by the project's settings")
        stale = threading.Event()

        def check_stale() -> None:
            if stale.is_set():
                raise _StaleError

        try:
            parsed, scorer = await asyncio.gather(self.parsed(document), self.scorer())
            index = self.projects.of(document).indexer.whole_index
            report = await self.analyst.run(
                analyse,
                parsed,
                settings,
                scorer,
                index,
                document.memo,
                check_stale,
                _SECONDS_BETWEEN_PARTIAL_RESULTS,
                await self._shared_runs(document, parsed, settings),
            )
            report = await self._filtered(document, report)
            earlier = document.outcome and document.outcome.report
            held = held_findings(earlier, document.held, document.changes, report) if earlier else ()
            return Outcome(revision, report, held=held)
        except NotAnalysedError as error:
            return Outcome(revision, None, str(error))
        except Exception as error:
            _log.exception("could not analyse %s", document.uri)
            return Outcome(revision, None, f"internal error ({type(error).__name__}); see the log")
        finally:
            stale.set()

    async def _shared_runs(
        self, document: Document, parsed: ParsedFile, settings: FileSettings
    ) -> tuple[SharedRun, ...]:
        project = self.projects.of(document)
        if (
            project.root is None
            or document.path is None
            or not document.path.is_relative_to(project.root.folder)
        ):
            return ()
        windows = await self.analyst.run(windows_to_compare, parsed, settings)
        path = document.path.relative_to(project.root.folder).as_posix()
        return project.indexer.shared_runs(document.index_key, path, windows)

    async def _filtered(self, document: Document, report: FileReport) -> FileReport:
        """A filter that cannot work is reported, and hides nothing."""
        path, chosen = document.path, self.settings
        if path is None or not report.findings:
            return report
        folder, scorer = self.projects.workspace_folder(path), await self.scorer()
        filters: dict[str, Callable[[FileReport], tuple[Finding, ...]]] = {}
        if chosen.changed_since:
            if document.change_filter is None or document.change_filter.ref != chosen.changed_since:
                document.change_filter = ChangeFilter(path, chosen.changed_since)
            index = self.projects.of(document).indexer.whole_index
            filters["changedSince"] = partial(document.change_filter.new_findings, scorer=scorer, index=index)
        if chosen.baseline and folder:
            file, digest = folder / chosen.baseline, scorer.bundle.digest if scorer else None
            filters["baseline"] = lambda shown: findings_beyond_baseline(shown, path, file, digest, folder)
        for name, keep in filters.items():
            try:
                report = replace(report, findings=await self.analyst.run(keep, report))
                self.client.set_problem((name, folder), None)
            except UsageError as error:
                self.client.set_problem((name, folder), f"The setting {name} hides nothing: {error}")
        return report


def _load_scorer(chosen: str) -> Scorer:
    return scorer_for(load_bundle(bundle_folder(chosen)))


def _language(document: Document, snapshot: Snapshot) -> Language:
    """Editors guess about `.h`; the content decides there, as it does on the command line."""
    name = document.path.name if document.path else ""
    stated = next((each for each in Language if each == document.language_id), None)
    if stated and not (stated is not Language.JAVA and name.lower().endswith(".h")):
        return stated
    if detected := detect_language(name, snapshot.data):
        return detected
    raise UnreadableSourceError("not C, C++ or Java")


def _loses_findings_to_syntax(before: Outcome | None, after: Outcome) -> bool:
    if not (before and before.report and after.report):
        return False
    fewer = len(after.report.findings + after.held) < len(before.report.findings + before.held)
    return fewer and len(after.report.parsed.unparsed) > len(before.report.parsed.unparsed)
