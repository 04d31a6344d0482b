"""The action and the command that hide a finding with a comment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.suppression import suppression_edit
from refactorscore.lsp.connection import RequestFailedError
from refactorscore.lsp.diagnostics import diagnostic_of
from refactorscore.lsp.refactoring import EditContext, apply_edit
from refactorscore.lsp.session import Session
from refactorscore.refactor.action import FileEdits
from refactorscore.smells.finding import Finding

IGNORE = "refactorscore.ignore"


def ignore_actions(
    session: Session, context: EditContext, report: FileReport, findings: Sequence[Finding]
) -> Iterator[types.CodeAction]:
    """One for the first finding of each rule."""
    first_of_rule: dict[str, Finding] = {}
    for finding in findings:
        first_of_rule.setdefault(finding.rule, finding)
    for rule, finding in first_of_rule.items():
        title, diagnostic = f"Ignore {rule} here", diagnostic_of(session, context.uri, report, finding)
        action = types.CodeAction(title, types.CodeActionKind.QuickFix, diagnostics=[diagnostic])
        if session.client.can.action_literals:
            action.edit = _edit(context, finding)
        elif session.client.can.applies_edits:
            action.command = types.Command(
                title, IGNORE, arguments=[context.uri, diagnostic.range.start.line, rule]
            )
        yield action


async def ignore(session: Session, uri: str, line: int, rule: str) -> None:
    document = await session.analysed(uri)
    if document and (report := document.current_report):
        for finding in report.findings:
            if finding.rule == rule and report.lines_of(finding.span)[0] == line:
                edit = _edit(await EditContext.capture(session, document), finding)
                return await apply_edit(session.client, edit, f"Ignore {rule}")
    raise RequestFailedError(f"Line {line + 1} has no {rule} finding.")


def _edit(context: EditContext, finding: Finding) -> types.WorkspaceEdit:
    parsed = context.current
    return context.workspace_edit([FileEdits(context.path, parsed, (suppression_edit(parsed, finding),))])
