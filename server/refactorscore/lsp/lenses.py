"""A lens above each function that is graded below A, or was at HEAD."""

from __future__ import annotations

from lsprotocol import types

from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.report import FileReport
from refactorscore.lsp.documents import Document
from refactorscore.lsp.session import Session
from refactorscore.lsp.summaries import findings_in, label
from refactorscore.project.committed_grades import grades_at_head
from refactorscore.syntax.units import Function
from refactorscore.text.plurals import counted

SHOW_GRADE = "refactorscore.showGrade"


async def lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = await session.analysed(params.text_document.uri, partly=session.client.can.refreshes_lenses)
    report = document.current_report if document else None
    if not document or not report or report.origin != "own" or not session.settings.show_lenses:
        return []
    at_head = await _at_head(session, document, report)
    found = []
    for function in report.parsed.functions:
        grade, earlier = report.grade_of(function), at_head.get(function)
        if grade and (grade.rank or (earlier and earlier.rank)):
            held = sum(function.span.touches(each.span.start) for each in document.held)
            title = " · ".join(_parts(grade, earlier, len(findings_in(report, function.span)) + held))
            # At the start of the definition, so that it does not part a return type from the name.
            start = function.span.start
            where = session.client.range(report.parsed.snapshot, function.span._replace(end=start))
            found.append(
                types.CodeLens(
                    where, types.Command(title, SHOW_GRADE, arguments=[document.uri, where.start.line])
                )
            )
    return found


async def _at_head(session: Session, document: Document, report: FileReport) -> dict[Function, Grade]:
    scorer = await session.scorer()
    if document.path is None or scorer is None or report.is_partial:
        return {}
    return await session.analyst.run(grades_at_head, report, document.path, scorer)


def _parts(grade: Grade, earlier: Grade | None, findings: int) -> list[str]:
    parts = [label(grade)]
    if earlier and str(earlier) != str(grade):
        parts.append(f"{'better' if grade.score < earlier.score else 'worse'} than {earlier} at HEAD")
    if findings:
        parts.append(counted(findings, "finding"))
    return parts
