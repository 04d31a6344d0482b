"""Findings as diagnostics, pushed or pulled as the client prefers."""

from __future__ import annotations

import logging
from functools import cache

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.analysis.settings import Severity
from refactorscore.llm.opinions import placed
from refactorscore.lsp.documents import Document
from refactorscore.lsp.session import Session
from refactorscore.project.user import cache_folder
from refactorscore.smells.finding import Finding, Related
from refactorscore.text.files import write_atomically
from refactorscore.text.snapshot import Snapshot, Span

SOURCE = "refactorscore"
_SEVERITIES = {
    Severity.HINT: types.DiagnosticSeverity.Hint,
    Severity.INFORMATION: types.DiagnosticSeverity.Information,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
}
_log = logging.getLogger(__name__)


def publish(session: Session, document: Document, closed: bool = False) -> None:
    if not session.client.can.pulls_diagnostics:
        items, version = (
            ([], None) if closed else (_diagnostics(session, document), document.revision.version)
        )
        params = types.PublishDiagnosticsParams(document.uri, items, version)
        session.client.connection.text_document_publish_diagnostics(params)


async def pull(
    session: Session, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    document = await session.analysed(
        params.text_document.uri, partly=session.client.can.refreshes_diagnostics
    )
    return types.RelatedFullDocumentDiagnosticReport(
        items=_diagnostics(session, document) if document else []
    )


def _diagnostics(session: Session, document: Document) -> list[types.Diagnostic]:
    report = document.current_report
    if not report or not session.settings.show_diagnostics:
        return []
    snapshot, level = report.parsed.snapshot, types.DiagnosticSeverity.Information
    notes = [(mistake.span, mistake.message, None, SOURCE) for mistake in report.mistakes]
    opinions = [
        (unit.name_span, opinion.message, opinion.smell, f"{SOURCE} LLM")
        for opinion, unit in placed(document.opinions, report.parsed)
    ]
    return [diagnostic_of(session, document.uri, report, finding) for finding in report.findings] + [
        types.Diagnostic(session.client.range(snapshot, span), message, level, code, source=source)
        for span, message, code, source in (*notes, *opinions)
    ]


def diagnostic_of(session: Session, uri: str, report: FileReport, finding: Finding) -> types.Diagnostic:
    snapshot = report.parsed.snapshot
    underlined = _first_line(snapshot, finding.span)
    related = list(finding.related)
    if underlined != finding.span:
        first, last = report.lines_of(finding.span)
        related.insert(0, Related(finding.span, f"The whole span: lines {first + 1}–{last + 1}"))
    page = _rule_page(finding.rule)
    return types.Diagnostic(
        range=session.client.range(snapshot, underlined),
        message=finding.message,
        severity=_SEVERITIES[report.settings.severity(finding.rule, session.settings.severity)],
        code=finding.rule,
        code_description=types.CodeDescription(page) if page else None,
        source=SOURCE,
        related_information=[
            types.DiagnosticRelatedInformation(
                types.Location(uri, session.client.range(snapshot, span)), message
            )
            for span, message in ((each.span, each.message) for each in related)
        ]
        or None,
    )


def _first_line(snapshot: Snapshot, span: Span) -> Span:
    line_end = snapshot.line_span(snapshot.line_of(span.start)).end
    if span.end <= line_end:
        return span
    return Span(span.start, span.start + len(snapshot.data[span.start : line_end].rstrip()))


@cache
def _rule_page(rule: str) -> str | None:
    """A local file, so that the rule's link works offline."""
    path = (cache_folder() / "rules" / f"{rule}.md").absolute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, ALL_RULES[rule].documentation.encode())
    except OSError as error:
        _log.warning("%s has no link to its explanation: %s", rule, error)
        return None
    return path.as_uri()
