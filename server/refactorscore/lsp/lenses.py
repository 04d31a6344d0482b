"""A lens above each function that is graded below A."""

from __future__ import annotations

from lsprotocol import types

from refactorscore.lsp.session import Session
from refactorscore.lsp.summaries import findings_in, label
from refactorscore.model.grades import GRADES
from refactorscore.text.plurals import counted

SHOW_GRADE = "refactorscore.showGrade"


async def lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = await session.analysed(params.text_document.uri, partly=session.client.can.refreshes_lenses)
    report = document.current_report if document else None
    if not document or not report or report.origin != "own" or not session.settings.show_lenses:
        return []
    found = []
    for function in report.parsed.functions:
        grade = report.grade_of(function)
        if grade and grade.letter != GRADES[0]:
            findings = len(findings_in(report, function.span))
            title = f"{label(grade)} · {counted(findings, 'finding')}" if findings else label(grade)
            # At the start of the definition, so that it does not part a return type from the name.
            start = function.span.start
            where = session.client.range(report.parsed.snapshot, function.span._replace(end=start))
            found.append(
                types.CodeLens(
                    where, types.Command(title, SHOW_GRADE, arguments=[document.uri, where.start.line])
                )
            )
    return found
