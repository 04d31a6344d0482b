"""Grades every file of the workspace, as saved."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Any

from lsprotocol import types

from refactorscore.api.checks import check, open_checker
from refactorscore.lsp.client import Client
from refactorscore.lsp.connection import Json, RequestFailedError
from refactorscore.lsp.session import Session
from refactorscore.lsp.summaries import function_entry, grade_fields, worst_first
from refactorscore.lsp.workers import Worker
from refactorscore.project.results import FileResult, Range
from refactorscore.project.workspace.sources import Source
from refactorscore.project.workspace.tasks import Progress
from refactorscore.text.files import UnreadableSourceError
from refactorscore.text.snapshot import Snapshot, Span

_LISTED_FUNCTIONS = 100


async def grade_workspace(session: Session, params: types.ExecuteCommandParams) -> dict[str, Any]:
    """It is `check` with the editor's settings, so the two share their cached results."""
    folders, chosen = [each for each in session.projects.folders if each.is_dir()], session.settings
    if not folders:
        raise RequestFailedError("Open a folder to grade it.")
    lists_all = list(params.arguments or ()) == [{"all": True}]
    has_model = await session.scorer() is not None

    def grade(progress: Progress) -> dict[str, Any]:
        with open_checker(model=chosen.model, use_model=has_model, progress=progress) as checker:
            result = check(folders, checker, sensitivity=chosen.sensitivity, vendored=False).result
        totals = result.totals()
        return {
            **grade_fields(totals.grade),
            "files": totals.files,
            "skipped": len(result.skipped),
            "functions": _worst_functions(session.client, result.of_origin("own"), lists_all),
        }

    # The thread ends with the command, and frees its copy of the model.
    grader = Worker("grader")
    return await grader.run_with_progress(
        session.client, "Grading the workspace", params.work_done_token, grade
    )


def _worst_functions(client: Client, files: Iterable[FileResult], lists_all: bool) -> list[dict[str, Any]]:
    entries = []
    for file in files:
        lines = sorted(finding.range.start_line for finding in file.analysis.findings)
        for each in file.analysis.functions:
            if not lists_all and (file.source.settings.test or (each.grade and each.grade.rank == 0)):
                continue
            findings = bisect_right(lines, each.end_line) - bisect_left(lines, each.start_line)
            entry = function_entry(
                each, each.grade, each.cognitive_complexity, findings, each.end_line - each.start_line + 1
            )
            entries.append(
                {**entry, "uri": file.source.path.as_uri(), "range": (file.source, each.name_range)}
            )
    # Turning a column into the editor's unit takes the file's text, so only the listed ones are converted.
    listed = worst_first(entries)[:_LISTED_FUNCTIONS]
    return [{**entry, "range": _editor_range(client, *entry["range"])} for entry in listed]


def _editor_range(client: Client, source: Source, place: Range) -> Json:
    try:
        snapshot = source.snapshot()
    except UnreadableSourceError:
        snapshot = Snapshot.of("")
    start = snapshot.offset(place.start_line - 1, place.start_column - 1)
    return client.plain_range(
        snapshot, Span(start, snapshot.offset(place.end_line - 1, place.end_column - 1))
    )
