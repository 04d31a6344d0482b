"""Hover. It reads the last report and never waits."""

from __future__ import annotations

from lsprotocol import types

from refactorscore.lsp.explanations import explanation
from refactorscore.lsp.rule_pages import rule_page
from refactorscore.lsp.session import Session
from refactorscore.text.snapshot import Snapshot


def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    document = session.documents.get(params.text_document.uri)
    if not document or not document.outcome or not session.settings.show_hover:
        return None
    report, current = document.outcome.report, document.revision.snapshot
    if report is None:
        return None
    parsed = report.parsed
    offset = _offset_in(parsed.snapshot, current, session.client.offset(current, params.position))
    if offset is None:
        return None
    here = [each for each in (*report.findings, *document.held) if each.span.touches(offset)]
    for finding in here:
        # The user is about to see the rule's link, and its page may have gone with the cache folder.
        rule_page(finding.rule)
    units = [unit for unit in (parsed.function_at(offset), parsed.class_at(offset)) if unit]
    unit = next(
        (unit for unit in units if unit.name_span.touches(offset)), units[0] if units and here else None
    )
    if unit is None:
        return None
    lines = explanation(report, unit, session.client.can.markdown)
    if session.client.can.markdown:
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "  \n".join(lines)))
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, "\n".join(lines)))


def _offset_in(analysed: Snapshot, current: Snapshot, offset: int) -> int | None:
    """Where the same place was in the analysed text, if the edits since lie all on one side of it."""
    if analysed.data.startswith(current.data[: offset + 1]):
        return offset
    if analysed.data.endswith(current.data[offset:]):
        return offset + len(analysed.data) - len(current.data)
    return None
