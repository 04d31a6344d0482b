"""Lists the fixes in a file's longest functions once, soon after it is opened, and throws them away.

The first listing reads system headers and other files of the project, which takes several times as long as
the listing itself. What it read is cached, so the user's own request is quick.
"""

from __future__ import annotations

import asyncio
from weakref import WeakSet

from refactorscore.api.nearby import fixes_of_function
from refactorscore.lsp.documents import Document
from refactorscore.lsp.refactoring import EditContext
from refactorscore.lsp.session import NotAnalysedError, Session
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function

_FEWEST_LINES = 150
_MOST_FUNCTIONS = 4
_SECONDS_OF_REST = 0.5
"""A user who is typing, or only passing through the file, should not pay for it."""

_rehearsed: WeakSet[Document] = WeakSet()


def rehearse_soon(session: Session, document: Document) -> None:
    report = document.current_report
    if document not in _rehearsed and report and report.findings and _long_functions(report.parsed):
        session.client.spawn(_rehearse(session, document))


def _long_functions(parsed: ParsedFile) -> list[Function]:
    def lines(function: Function) -> int:
        return parsed.snapshot.last_line_of(function.span) - parsed.snapshot.line_of(function.span.start)

    return sorted(
        (each for each in parsed.functions if lines(each) >= _FEWEST_LINES), key=lines, reverse=True
    )


async def _rehearse(session: Session, document: Document) -> None:
    revision = document.revision
    await asyncio.sleep(_SECONDS_OF_REST)
    report = document.current_report
    is_ready = session.projects.of(document).indexer.index.complete and not revision.replaced.is_set()
    if not is_ready or report is None or document in _rehearsed:
        return
    _rehearsed.add(document)
    try:
        context = await EditContext.capture(session, document)
    except NotAnalysedError:
        return
    for function in _long_functions(report.parsed)[:_MOST_FUNCTIONS]:
        if not revision.replaced.is_set():
            await session.planner.run(fixes_of_function, report, function.name_span.start, context)
