"""Grades every file of the workspace, as saved."""

from __future__ import annotations

from typing import Any

from lsprotocol import types

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.grading.grade import GRADES, Grade, combine
from refactorscore.errors import UsageError
from refactorscore.lsp.connection import RequestFailedError
from refactorscore.lsp.session import Session
from refactorscore.lsp.summaries import function_entries, grade_fields, worst_first
from refactorscore.project.discovery import walk
from refactorscore.project.roots import find_root
from refactorscore.project.sources import Source, parse_content
from refactorscore.text.files import UnreadableSourceError

_LISTED_FUNCTIONS = 100


async def grade_workspace(session: Session, params: types.ExecuteCommandParams) -> dict[str, Any]:
    """One file at a time, so that open documents get their turn on the analyst in between."""
    folders, lists_all = session.projects.folders, list(params.arguments or ()) == [{"all": True}]
    if not folders:
        raise RequestFailedError("Open a folder to grade it.")
    async with session.client.progress(
        "Grading the workspace", params.work_done_token, cancellable=True
    ) as progress:
        try:
            found = await session.parser.run(
                lambda: [
                    each for folder in folders for each in walk(folder, find_root(folder, folder), folder)
                ]
            )
        except UsageError as error:
            raise RequestFailedError(str(error)) from error
        sources = {each.path: each for each in found if isinstance(each, Source)}
        skipped = sum(not isinstance(each, Source) for each in found)
        grades: list[Grade | None] = []
        functions: list[dict[str, Any]] = []
        scorer = await session.scorer()
        for done, source in enumerate(sources.values()):
            progress(done, len(sources))
            if source.settings.vendored:
                continue
            try:
                parsed = await session.parser.run(
                    lambda file: parse_content(file.path.suffix, file.read()), source
                )
            except UnreadableSourceError:
                skipped += 1
                continue
            project = session.projects.at(source.path.parent)
            settings = session.with_user_choices(source.settings)
            report = await session.analyst.run(analyse, parsed, settings, scorer, project.indexer.whole_index)
            if report.origin == "own":
                grades.append(report.grade)
                entries = [
                    {**entry, "uri": source.path.as_uri()}
                    for entry in function_entries(session.client, report)
                    if lists_all or not (settings.test or entry["grade"] == GRADES[0])
                ]
                functions = worst_first(functions + entries)[:_LISTED_FUNCTIONS]
    return {**grade_fields(combine(grades)), "files": len(grades), "skipped": skipped, "functions": functions}
