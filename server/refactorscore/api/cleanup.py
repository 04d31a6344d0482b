"""Takes a whole function apart.

clean_up = clean_up_saved(SavedFile(Path("src/main.c")), line=120)
apply(clean_up.renamed({"handle_quote": "read_string"}).proposal)
"""

from __future__ import annotations

from typing import Any

from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.report import FileReport
from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import function_on
from refactorscore.cleanup.draft import Draft
from refactorscore.cleanup.result import CleanUp as CleanUp
from refactorscore.cleanup.result import Graded as Graded
from refactorscore.cleanup.result import Obstacle as Obstacle
from refactorscore.cleanup.result import grader_for as grader_for
from refactorscore.cleanup.search import plan_clean_up as plan_clean_up
from refactorscore.cleanup.steps import Step as Step
from refactorscore.cleanup.steps import carry_out
from refactorscore.project.workspace.tasks import Progress, no_progress
from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.refactor.catalog import REFACTORINGS
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function, FunctionKind


def clean_up_saved(file: SavedFile, line: int, progress: Progress = no_progress) -> CleanUp:
    """Plans for the function on a line, counted from 1. Raises RefusedError if there is none to grade."""
    function = function_on(file.parsed, file.line(line))
    if function is None:
        raise RefusedError("The line is in no function")
    return plan_clean_up(file.report, function, file.workspace, grader_for(file.scorer), progress)


def edits_of(parsed: ParsedFile, steps: tuple[Step, ...], workspace: Workspace) -> tuple[FileEdits, ...]:
    """Makes the edits of a clean-up again from its steps, with no search. Raises RefusedError."""
    return carry_out(Draft(workspace, parsed), steps).edits()


def is_worth_cleaning(report: FileReport, function: Function) -> bool:
    """Whether to offer it unasked. This is quick, so a plan may still come out empty."""
    grade = report.grade_of(function)
    has_room = function.kind not in (FunctionKind.LAMBDA, FunctionKind.MACRO) and not function.has_error
    return bool(grade and grade.rank and has_room and report.origin == "own")


def plain_clean_up(clean_up: CleanUp) -> dict[str, Any]:
    """All but the edits, as JSON."""
    return {
        "title": clean_up.title,
        "before": _plain_function(clean_up.before),
        "after": _plain_grade(clean_up.after),
        "functions": [_plain_function(each) for each in clean_up.results],
        "steps": [
            {"kind": each.kind.id, "title": each.title, "name": each.name or None} for each in clean_up.steps
        ],
        "obstacles": [{**each._asdict(), "message": str(each)} for each in clean_up.obstacles],
    }


def plain_step(step: Step) -> dict[str, Any]:
    """As much JSON as `step_from` needs."""
    return {"kind": step.kind.id, "round": step.round, "tokens": list(step.tokens), "name": step.name}


def step_from(data: Any) -> Step:
    """Raises KeyError, TypeError or ValueError for anything that `plain_step` did not give."""
    place, first, last = map(int, data["tokens"])
    return Step(
        REFACTORINGS[data["kind"]], int(data["round"]), (place, first, last), "", "", str(data["name"])
    )


def _plain_grade(grade: Grade) -> dict[str, Any]:
    return {"grade": grade.letter, "score": grade.score}


def _plain_function(function: Graded) -> dict[str, Any]:
    return {**function._asdict(), **_plain_grade(function.grade)}
