"""`workspace/executeCommand`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.lsp import cleanup, llm
from refactorscore.lsp.actions import SHOW_REASON
from refactorscore.lsp.change_list import review_changes
from refactorscore.lsp.connection import Plain, RequestFailedError
from refactorscore.lsp.explanations import explanation
from refactorscore.lsp.ignoring import IGNORE, ignore
from refactorscore.lsp.lenses import SHOW_GRADE
from refactorscore.lsp.previews import preview_of
from refactorscore.lsp.refactoring import REFACTOR, OfferedPlan, apply_edit, build_edit, proposal_of
from refactorscore.lsp.session import Session
from refactorscore.lsp.similar import SHOW_SIMILAR, show_similar
from refactorscore.lsp.summaries import function_entries, grade_fields
from refactorscore.lsp.workspace_grade import grade_workspace, hotspots
from refactorscore.syntax.units import Function

Command = Callable[[Session, types.ExecuteCommandParams], Awaitable[Any]]


async def execute(session: Session, params: types.ExecuteCommandParams) -> Any:
    if params.command not in COMMANDS:
        raise JsonRpcInvalidParams(f"There is no command {params.command}")
    return await COMMANDS[params.command](session, params)


def arguments_of(params: types.ExecuteCommandParams, **kinds: type) -> list[Any]:
    given = list(params.arguments or ())
    if len(given) != len(kinds) or not all(map(isinstance, given, kinds.values())):
        raise JsonRpcInvalidParams(f"{params.command} takes [{', '.join(kinds)}]")
    return given


async def _file_report(session: Session, params: types.ExecuteCommandParams) -> Plain | None:
    document = await session.analysed(*arguments_of(params, uri=str))
    if not document or not document.outcome:
        return None
    report, reason = document.outcome.report, document.outcome.reason
    if report and not report.grade:
        reason = report.why_not_graded()
    elif report and report.origin != "own":
        reason = f"{report.origin} code shows no findings"
    fields = {
        "uri": document.uri,
        "version": document.outcome.revision.version,
        **(grade_fields(report.grade, report.has_nothing_to_grade()) if report else grade_fields(None)),
        "reason": reason,
        "functions": function_entries(session.client, report) if report else [],
    }
    return Plain(fields)


async def _function_on(
    session: Session, params: types.ExecuteCommandParams
) -> tuple[FileReport, Function] | None:
    uri, line = arguments_of(params, uri=str, line=int)
    document = await session.analysed(uri)
    if document and (report := document.current_report):
        starts = (each for each in report.parsed.functions if report.lines_of(each.span)[0] == line)
        offset = report.parsed.snapshot.offset(max(line, 0), 0)
        if function := next(starts, None) or report.parsed.function_at(offset):
            return report, function
    return None


async def _show_grade(session: Session, params: types.ExecuteCommandParams) -> None:
    if found := await _function_on(session, params):
        lines = explanation(*found, markdown=False)
        session.client.show(" ".join(line if line.endswith(".") else f"{line}." for line in lines))


async def _explain_grade(session: Session, params: types.ExecuteCommandParams) -> Plain:
    if not (found := await _function_on(session, params)):
        raise RequestFailedError("There is no analysed function here.")
    report, function = found
    return Plain(
        {
            "range": session.client.plain_range(report.parsed.snapshot, function.name_span),
            "markdown": "  \n".join(explanation(report, function, markdown=True)),
            "text": "\n".join(explanation(report, function, markdown=False)),
        }
    )


async def _show_reason(session: Session, params: types.ExecuteCommandParams) -> None:
    (reason,) = arguments_of(params, reason=str)
    session.client.show(f"{reason}.")


async def _ignore(session: Session, params: types.ExecuteCommandParams) -> None:
    await ignore(session, *arguments_of(params, uri=str, line=int, rule=str))


async def _list_rules(session: Session, params: types.ExecuteCommandParams) -> list[dict[str, str]]:
    return [{"id": each.id, "title": each.title} for each in ALL_RULES.values()]


async def _explain_rule(session: Session, params: types.ExecuteCommandParams) -> str:
    (rule,) = arguments_of(params, rule=str)
    if rule not in ALL_RULES:
        raise RequestFailedError(f"There is no rule {rule!r}.")
    return ALL_RULES[rule].documentation


async def _refactor(session: Session, params: types.ExecuteCommandParams) -> None:
    data, name = arguments_of(params, plan=dict, name=str)
    offered = OfferedPlan.from_json(data)
    await apply_edit(
        session.client, await build_edit(session, offered, name.strip()), offered.plan.kind.label
    )


async def _clean_up(session: Session, params: types.ExecuteCommandParams) -> None:
    uri, line = arguments_of(params, uri=str, line=int)
    await cleanup.clean_up(session, uri, line, params.work_done_token, params.command == cleanup.WITH_LLM)


async def _plan_clean_up(session: Session, params: types.ExecuteCommandParams) -> Plain:
    if len(params.arguments or ()) < 3:
        (uri, line), names = arguments_of(params, uri=str, line=int), {}
    else:
        uri, line, names = arguments_of(params, uri=str, line=int, names=dict)
    return await cleanup.plan(session, uri, line, names, params.work_done_token)


async def _plan_clean_up_with_llm(session: Session, params: types.ExecuteCommandParams) -> Plain:
    uri, line = arguments_of(params, uri=str, line=int)
    return await cleanup.plan(session, uri, line, None, params.work_done_token)


async def _apply_clean_up(session: Session, params: types.ExecuteCommandParams) -> None:
    await cleanup.apply(session, *arguments_of(params, plan=dict))


async def _preview(session: Session, params: types.ExecuteCommandParams) -> Plain:
    data, name = arguments_of(params, plan=dict, name=str)
    context, proposal = await proposal_of(session, OfferedPlan.from_json(data), name.strip())
    return Plain(await preview_of(session, context, proposal))


async def _show_similar(session: Session, params: types.ExecuteCommandParams) -> None:
    uri, line = arguments_of(params, uri=str, line=int)
    await show_similar(session, uri, line, params.work_done_token)


async def _ask_llm(session: Session, params: types.ExecuteCommandParams) -> None:
    uri, line, character = arguments_of(params, uri=str, line=int, character=int)
    ask = llm.review if params.command == llm.REVIEW else llm.refactor
    position = types.Position(*(min(max(each, 0), 2**31 - 1) for each in (line, character)))
    await ask(session, uri, position, params.work_done_token)


COMMANDS: Mapping[str, Command] = {
    "refactorscore.fileReport": _file_report,
    SHOW_GRADE: _show_grade,
    "refactorscore.explainGrade": _explain_grade,
    "refactorscore.explainRule": _explain_rule,
    "refactorscore.listRules": _list_rules,
    "refactorscore.gradeWorkspace": grade_workspace,
    "refactorscore.hotspots": hotspots,
    "refactorscore.reviewChanges": review_changes,
    cleanup.CLEAN_UP: _clean_up,
    cleanup.WITH_LLM: _clean_up,
    cleanup.PLAN: _plan_clean_up,
    cleanup.PLAN_WITH_LLM: _plan_clean_up_with_llm,
    cleanup.APPLY: _apply_clean_up,
    "refactorscore.preview": _preview,
    REFACTOR: _refactor,
    SHOW_REASON: _show_reason,
    IGNORE: _ignore,
    SHOW_SIMILAR: _show_similar,
    llm.REVIEW: _ask_llm,
    llm.REFACTOR: _ask_llm,
}
