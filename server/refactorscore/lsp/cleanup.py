"""Clean Up: its code action, and the commands that plan, show and apply it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types

from refactorscore.analysis.grading.file_grades import FileGrades
from refactorscore.analysis.report import FileReport
from refactorscore.api.cleanup import (
    CleanUp,
    edits_of,
    grader_for,
    is_worth_cleaning,
    plain_clean_up,
    plain_step,
    plan_clean_up,
    step_from,
)
from refactorscore.api.refactorings import function_on
from refactorscore.errors import UsageError
from refactorscore.llm.helper_names import with_llm_names
from refactorscore.llm.pipeline import Pipeline
from refactorscore.llm.settings import is_set_up
from refactorscore.lsp.cleanup_previews import obstacles_of, previews_of
from refactorscore.lsp.connection import Plain, RequestFailedError
from refactorscore.lsp.documents import Document, Revision
from refactorscore.lsp.previews import ask_about
from refactorscore.lsp.refactoring import EditContext, apply_edit, digest_of, edit_for_version
from refactorscore.lsp.session import NotAnalysedError, Session
from refactorscore.refactor.action import RefusedError
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function
from refactorscore.text.plurals import counted

KIND = "refactor.rewrite.cleanUp"
CLEAN_UP, WITH_LLM = "refactorscore.cleanUp", "refactorscore.llmCleanUp"
PLAN, APPLY = "refactorscore.planCleanUp", "refactorscore.applyCleanUp"
PLAN_WITH_LLM = "refactorscore.planLlmCleanUp"
_SECONDS_TO_WAIT_FOR_A_TITLE = 0.25
_MOST_LINES_TO_WAIT_FOR = 100
"""The plan for a longer function is seldom ready in time, so waiting would only delay the listing."""
_EDITED = "The file changed while the clean-up was planned. Ask for it again."


@dataclass(eq=False)
class _Search:
    """Planning for one version of one function. A listing may start it, and a command then takes it over."""

    revision: Revision
    function: Function
    index_revision: int
    task: asyncio.Task[CleanUp | str] = field(init=False)
    """Gives the reason if there can be no plan."""
    tell: Callable[[str], None] | None = None
    """Shows progress, while a command waits for the plan."""
    is_stopped: bool = False


_searches: WeakKeyDictionary[Session, _Search] = WeakKeyDictionary()
"""Only the last search is kept, because each holds a version of every open document."""


def _search(
    session: Session, document: Document, context: EditContext, report: FileReport, function: Function
) -> _Search:
    known = _searches.get(session)
    wanted = (document.revision, function, context.index.revision)
    if known and not known.is_stopped and (known.revision, known.function, known.index_revision) == wanted:
        return known
    if known and not known.tell:
        known.is_stopped = True
    search = _searches[session] = _Search(*wanted)
    search.task = session.client.spawn(_plan(session, search, context, report))
    return search


async def _plan(session: Session, search: _Search, context: EditContext, report: FileReport) -> CleanUp | str:
    loop, scorer = asyncio.get_running_loop(), await session.scorer()
    if scorer is None:
        return "Clean Up needs grades, and no model is loaded."

    def grade(parsed: ParsedFile, by_density: bool) -> FileGrades:
        return session.analyst.wait_for(grader_for(scorer), parsed, by_density)

    def tell(message: str) -> None:
        if search.tell:
            search.tell(message)

    def progress(function: str, done: int, total: int) -> None:
        if search.is_stopped or search.revision.replaced.is_set():
            raise _StoppedError
        loop.call_soon_threadsafe(tell, f"{done} of {total} functions; now {function}")

    try:
        return await session.planner.run(plan_clean_up, report, search.function, context, grade, progress)
    except _StoppedError:
        return _EDITED
    except RefusedError as reason:
        return f"{reason}."


class _StoppedError(Exception):
    pass


async def clean_up_actions(
    session: Session, document: Document, context: EditContext, offset: int, is_automatic: bool
) -> list[types.CodeAction]:
    """The title has the outcome only if that is known in time, since a listing has to be quick."""
    report = document.current_report
    if report is None or report.parsed is not context.current:
        return []
    snapshot = report.parsed.snapshot
    line = snapshot.line_of(offset)
    function = function_on(report.parsed, snapshot.line_span(line))
    if function is None or not is_worth_cleaning(report, function):
        return []
    if is_automatic and line != snapshot.line_of(function.name_span.start):
        return []
    search, grade = _search(session, document, context, report, function), report.grade_of(function)
    first, last = report.lines_of(function.span)
    if not is_automatic and last - first < _MOST_LINES_TO_WAIT_FOR:
        await asyncio.wait([search.task], timeout=_SECONDS_TO_WAIT_FOR_A_TITLE)
    title = f"Clean up `{function.name}` (now {grade and grade.letter})"
    if search.task.done() and not search.task.exception():
        outcome = search.task.result()
        if isinstance(outcome, str) or not outcome.steps:
            reason = outcome if isinstance(outcome, str) else obstacles_of(outcome)
            disabled = types.CodeAction(title, KIND, disabled=types.CodeActionDisabled(reason))
            return [disabled] if session.client.can.disabled_actions and not is_automatic else []
        title = outcome.title
    titles = {CLEAN_UP: title}
    if is_set_up(session.settings.llm):
        titles[WITH_LLM] = f"{title}, with names from the LLM"
    return [
        types.CodeAction(text, KIND, command=types.Command(text, command, arguments=[document.uri, line]))
        for command, text in titles.items()
    ]


async def _planned(
    session: Session, uri: str, line: int, token: types.ProgressToken | None, asks_llm: bool = False
) -> tuple[CleanUp, CleanUp, EditContext]:
    """The plan under its default names, and under the LLM's if that is asked."""
    async with session.client.progress("Clean up", token, cancellable=True) as progress:
        document = await session.analysed(uri)
        if not document or not (report := document.current_report):
            raise RequestFailedError("That file is not open, or not analysed.")
        snapshot = report.parsed.snapshot
        function = (
            function_on(report.parsed, snapshot.line_span(line)) if 0 <= line < snapshot.line_count else None
        )
        if function is None:
            raise RequestFailedError("That line is in no function.")
        try:
            context = await EditContext.capture(session, document)
        except NotAnalysedError as error:
            raise RequestFailedError(_EDITED) from error
        if context.current is not report.parsed:
            raise RequestFailedError(_EDITED)
        search = _search(session, document, context, report, function)
        search.tell = progress.say
        try:
            outcome = await asyncio.shield(search.task)
        finally:
            search.is_stopped |= not search.task.done()
            search.tell = None
        if isinstance(outcome, str):
            raise RequestFailedError(outcome)
        named = outcome
        if asks_llm:
            try:
                settings, backend = session.llm.current(session.settings.llm)
                named = await with_llm_names(
                    Pipeline(settings, backend, session.planner.run, progress.say), outcome
                )
            except UsageError as error:
                raise RequestFailedError(str(error)) from None
    return outcome, named, context


async def plan(
    session: Session, uri: str, line: int, names: Mapping[str, Any] | None, token: types.ProgressToken | None
) -> Plain:
    """For an editor that shows the steps itself. It changes nothing. With None, the LLM gives the names."""
    default, outcome, context = await _planned(session, uri, line, token, asks_llm=names is None)
    if names:
        try:
            outcome = await session.planner.run(
                outcome.renamed, {old: str(new).strip() for old, new in names.items()}
            )
        except RefusedError as reason:
            raise RequestFailedError(f"{reason}.") from reason
    files = [{"uri": context.uri_of(each.path), "text": each.after.data.decode()} for each in outcome.files]
    shown = plain_clean_up(outcome)
    preview, of_steps = await previews_of(session, context, outcome)
    for entry, step, own in zip(shown["steps"], default.steps, of_steps, strict=True):
        entry |= {"defaultName": step.name or None, "preview": own}
    return Plain({**shown, "files": files, "preview": preview, "plan": _plan_json(outcome, context)})


async def apply(session: Session, data: Any) -> None:
    """Every step passes the engine's checks again, and the editor gets one edit."""
    try:
        uri, digest, title = (str(data[key]) for key in ("uri", "digest", "title"))
        steps = tuple(map(step_from, data["steps"]))
    except (KeyError, TypeError, ValueError) as error:
        raise RequestFailedError("That is not a clean-up which this server planned.") from error
    edit = await edit_for_version(
        session, uri, digest, lambda context: edits_of(context.current, steps, context), session.planner
    )
    await apply_edit(session.client, edit, title)


async def clean_up(
    session: Session, uri: str, line: int, token: types.ProgressToken | None, asks_llm: bool
) -> None:
    """For any editor. One that can ask questions gets the steps and the diff first."""
    _, outcome, context = await _planned(session, uri, line, token, asks_llm)
    if not outcome.steps:
        session.client.show(f"No clean-up of {outcome.before.name}. {obstacles_of(outcome)}")
        return
    if session.client.can.asks_choices and not await _is_confirmed(session, context, outcome):
        return
    await apply(session, _plan_json(outcome, context))
    short = f" It stopped short. {obstacles_of(outcome)}" if outcome.obstacles else ""
    session.client.show(f"{outcome.title}: done, in {counted(len(outcome.steps), 'step')}.{short}")


async def _is_confirmed(session: Session, context: EditContext, outcome: CleanUp) -> bool:
    preview, steps = await previews_of(session, context, outcome)
    preview["notes"] += [f"{number}. {each['title']}" for number, each in enumerate(steps, 1)]
    return await ask_about(session, context.uri, [preview]) is not None


def _plan_json(outcome: CleanUp, context: EditContext) -> dict[str, Any]:
    return {
        "uri": context.uri_of(context.path),
        "digest": digest_of(context.current.snapshot),
        "title": outcome.title,
        "steps": [plain_step(each) for each in outcome.steps],
    }
