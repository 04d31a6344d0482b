"""Findings as diagnostics, pushed or pulled as the client prefers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.settings import Severity
from refactorscore.llm.opinions import placed
from refactorscore.lsp.connection import Json, Plain
from refactorscore.lsp.documents import Document
from refactorscore.lsp.rule_pages import rule_page
from refactorscore.lsp.session import Session
from refactorscore.smells.finding import Finding
from refactorscore.text.quotes import with_plain_quotes
from refactorscore.text.snapshot import Span

SOURCE = "refactorscore"
_SEVERITIES = {
    Severity.HINT: types.DiagnosticSeverity.Hint.value,
    Severity.INFORMATION: types.DiagnosticSeverity.Information.value,
    Severity.WARNING: types.DiagnosticSeverity.Warning.value,
}


def publish(session: Session, document: Document, closed: bool = False) -> None:
    if not session.client.can.pulls_diagnostics:
        params: Json = {"uri": document.uri, "diagnostics": []}
        if not closed:
            params |= {"diagnostics": _diagnostics(session, document), "version": document.revision.version}
        session.client.connection.protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


async def pull(session: Session, params: types.DocumentDiagnosticParams) -> Plain:
    document = await session.analysed(params.text_document.uri, partly=session.client.can.pulls_diagnostics)
    return Plain({"kind": "full", "items": _diagnostics(session, document) if document else []})


def diagnostic_of(session: Session, uri: str, report: FileReport, finding: Finding) -> types.Diagnostic:
    (plain,) = _plain_findings(session, uri, report, [finding])
    return session.client.connection.protocol.structured(plain, types.Diagnostic)


def _diagnostics(session: Session, document: Document) -> list[Json]:
    """As plain data: lsprotocol's objects would take longer than the analysis of an edit."""
    report = document.current_report
    if not report or not session.settings.show_diagnostics:
        return []
    notes = [
        (mistake.span, {"message": with_plain_quotes(mistake.message), "source": SOURCE})
        for mistake in report.mistakes
    ]
    notes += [
        (unit.name_span, {"message": opinion.message, "code": opinion.smell, "source": f"{SOURCE} LLM"})
        for opinion, unit in placed(document.opinions, report.parsed)
    ]
    range_of, level = (
        partial(session.client.plain_range, report.parsed.snapshot),
        _SEVERITIES[Severity.INFORMATION],
    )
    held = _plain_findings(session, document.uri, report, document.held)
    return [
        *_plain_findings(session, document.uri, report, report.findings),
        *({**each, "data": {"held": True}} for each in held),
        *({"range": range_of(span), "severity": level, **note} for span, note in notes),
    ]


def _plain_findings(
    session: Session, uri: str, report: FileReport, findings: Sequence[Finding]
) -> list[Json]:
    snapshot = report.parsed.snapshot
    range_of = partial(session.client.plain_range, snapshot)
    shared = {
        kind: _about_rule(session, report, *kind)
        for kind in {(each.rule, each.is_minor) for each in findings}
    }
    items = []
    for rule, span, message, _, related, is_minor in findings:
        where = range_of(span)
        notes = [(range_of(place), with_plain_quotes(note)) for place, note in related]
        if (first := where["start"]["line"]) != where["end"]["line"]:
            notes.insert(0, (where, f"The whole span: lines {first + 1}–{snapshot.last_line_of(span) + 1}"))
            line = snapshot.data[span.start : snapshot.line_starts[first + 1]].rstrip()
            where = range_of(Span(span.start, span.start + len(line)))
        items.append({"range": where, "message": with_plain_quotes(message), **shared[rule, is_minor]})
        if notes:
            items[-1]["relatedInformation"] = [
                {"location": {"uri": uri, "range": place}, "message": note} for place, note in notes
            ]
    return items


def _about_rule(session: Session, report: FileReport, rule: str, is_minor: bool) -> Json:
    severity = _SEVERITIES[report.settings.severity(rule, session.settings.severity, is_minor=is_minor)]
    link = {"codeDescription": {"href": page}} if (page := rule_page(rule)) else {}
    return {"severity": severity, "code": rule, "source": SOURCE, **link}
