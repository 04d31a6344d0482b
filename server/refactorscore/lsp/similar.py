"""The action and the command that show similar past refactorings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.git.process import work_tree
from refactorscore.lsp.connection import RequestFailedError
from refactorscore.lsp.diff_files import open_file, save_diff
from refactorscore.lsp.documents import Document
from refactorscore.lsp.session import Session
from refactorscore.lsp.workers import Worker
from refactorscore.project.paths import shown_path
from refactorscore.project.similar.formats import headline, render_text
from refactorscore.project.similar.search import DEFAULT_MATCHES, find_similar
from refactorscore.smells.finding import Finding

SHOW_SIMILAR = "refactorscore.showSimilar"

_TITLE = "Show similar past refactorings"
# The other rules are about a name or a class, and there is no stretch of code to compare.
_RULES = (REFACTOR_PRONE.id, "long-method", "complex-method", "deep-nesting", "duplicated-code")

_searcher = Worker("searcher")


def similar_action(
    document: Document, report: FileReport, findings: Sequence[Finding]
) -> types.CodeAction | None:
    """Runs no git: the search starts only when the user chooses the action."""
    finding = next((each for each in findings if each.rule in _RULES), None)
    if not finding or not document.path or not work_tree(document.path.parent):
        return None
    command = types.Command(_TITLE, SHOW_SIMILAR, arguments=[document.uri, report.lines_of(finding.span)[0]])
    return types.CodeAction(_TITLE, types.CodeActionKind.QuickFix, command=command)


async def show_similar(session: Session, uri: str, line: int, token: types.ProgressToken | None) -> None:
    document, client = await session.analysed(uri), session.client
    if not document or not document.path or not (report := document.current_report):
        raise RequestFailedError(
            "The search needs a file that is open, saved in a git repository and analysed."
        )
    search = partial(find_similar, document.path, report, line, DEFAULT_MATCHES)
    answer = await _searcher.run_with_progress(client, "Searching past refactorings", token, search)
    name = shown_path(document.path.name)
    if not answer.matches:
        client.show(f"{headline(name, answer)}.")
        return
    saved = await _searcher.run(save_diff, "similar", render_text(name, answer))
    if not (saved and await open_file(client, saved)):
        commits = "; ".join(f"{each.commit.id[:10]} {each.commit.subject[:80]}" for each in answer.matches)
        client.show(
            f"{headline(name, answer)}: {commits}."
            + (f" The diffs are in {shown_path(saved)}" if saved else "")
        )
