"""Grades every file of the workspace, as saved."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lsprotocol import types

from refactorscore.api.checks import check, open_checker
from refactorscore.lsp.client import Client
from refactorscore.lsp.connection import Json, RequestFailedError
from refactorscore.lsp.session import Session
from refactorscore.lsp.summaries import function_entry, grade_fields, saved_place, worst_first
from refactorscore.lsp.workers import Worker
from refactorscore.project.checker import Checker
from refactorscore.project.hotspots.ranking import Hotspot
from refactorscore.project.hotspots.survey import survey_of
from refactorscore.project.results import Detail, FileResult, ProjectResult
from refactorscore.project.workspace.tasks import Progress
from refactorscore.text.plurals import counted

_LISTED_FUNCTIONS = 100


async def grade_workspace(session: Session, params: types.ExecuteCommandParams) -> Json:
    """It is `check` with the editor's settings, so the two share their cached results."""
    lists_all = list(params.arguments or ()) == [{"all": True}]
    return await _graded(session, params.work_done_token, lists_all, ranks_hotspots=False)


async def hotspots(session: Session, params: types.ExecuteCommandParams) -> Json:
    """The workspace's grade too, since a panel shows both."""
    return await _graded(session, params.work_done_token, lists_all=False, ranks_hotspots=True)


async def _graded(
    session: Session, token: types.ProgressToken | None, lists_all: bool, ranks_hotspots: bool
) -> Json:
    folders, chosen = [each for each in session.projects.folders if each.is_dir()], session.settings
    if not folders:
        raise RequestFailedError("Open a folder to grade it.")
    has_model = await session.scorer() is not None
    detail = Detail.LINE_SCORES if ranks_hotspots else Detail.GRADES

    def grade(progress: Progress) -> Json:
        with open_checker(
            model=chosen.model, use_model=has_model, detail=detail, progress=progress
        ) as checker:
            result = check(folders, checker, sensitivity=chosen.sensitivity, vendored=False).result
            ranked = _hotspots(session, result, checker) if ranks_hotspots else {}
        totals = result.totals()
        return {
            **grade_fields(totals.grade),
            "files": totals.files,
            "skipped": len(result.skipped),
            "functions": _worst_functions(session.client, result.of_origin("own"), lists_all),
            **ranked,
        }

    # The thread ends with the command, and frees its copy of the model.
    return await Worker("grader").run_with_progress(session.client, "Grading the workspace", token, grade)


def _hotspots(session: Session, result: ProjectResult, checker: Checker) -> Json:
    """Each folder is ranked by itself, since it may have a repository of its own."""
    by_folder: dict[Path | None, list[FileResult]] = defaultdict(list)
    for file in result.files:
        by_folder[session.projects.workspace_folder(file.source.path)].append(file)
    surveys = [
        survey_of(folder, ProjectResult(files, ()), checker) for folder, files in by_folder.items() if folder
    ]
    ranked = sorted((each for survey in surveys for each in survey.listed), key=lambda each: -each.priority)
    notes = (
        (f"The folder {each.path.name} is ranked" if len(surveys) > 1 else "Ranked")
        + f" with {'little' if each.head else 'no'} history: {each.history_note}"
        for each in surveys
        if each.history_note
    )
    return {
        "hotspots": [_hotspot_entry(session.client, each) for each in ranked[:_LISTED_FUNCTIONS]],
        "note": next(notes, None),
    }


def _hotspot_entry(client: Client, hotspot: Hotspot) -> Json:
    function = hotspot.function
    facts = [counted(len(hotspot.commits), "commit")] if hotspot.commits else []
    facts += [counted(function.end_line - function.start_line + 1, "line"), *hotspot.smells]
    return {
        "name": function.qualified_name,
        **grade_fields(function.grade),
        "detail": " · ".join(facts),
        **saved_place(client, hotspot.file.source.path, function.name_range),
    }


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
            entries.append({**entry, "range": (file.source.path, each.name_range)})
    # Placing an entry takes its file's text, so only the listed ones are placed.
    listed = worst_first(entries)[:_LISTED_FUNCTIONS]
    return [{**entry, **saved_place(client, *entry["range"])} for entry in listed]
