"""Code actions: the fixes for the findings at a place, refactorings of a selection, then suppression."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.suppression import suppression_edit
from refactorscore.api.refactorings import Offer, findings_at, list_refactorings
from refactorscore.llm.settings import compiler_command, is_set_up
from refactorscore.lsp import cleanup, llm
from refactorscore.lsp.diagnostics import diagnostic_of
from refactorscore.lsp.documents import Document
from refactorscore.lsp.refactoring import EditContext, OfferedPlan
from refactorscore.lsp.session import NotAnalysedError, Session
from refactorscore.lsp.similar import similar_action
from refactorscore.refactor.action import FileEdits, Refusal, RefusedError
from refactorscore.refactor.catalog import BY_LSP_KIND
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.snapshot import Span

ASK_NAME = "refactorscore.askName"
_REFACTOR = "refactorscore.refactor"
"""A command of the editor's plug-in."""

_log = logging.getLogger(__name__)


async def code_actions(session: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    document = session.documents.get(params.text_document.uri)
    if document is None:
        return []
    report = document.current_report
    try:
        context = await EditContext.capture(session, document)
    except NotAnalysedError:
        return []
    listing = _Listing(session, document, context, params.context)
    selection = session.client.span(context.current.snapshot, params.range)
    actions = await session.parser.run(listing.build, selection, report)
    if listing.wants(cleanup.KIND):
        is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
        whole = await cleanup.clean_up_actions(session, document, context, selection.start, is_automatic)
        actions = _with_clean_up(actions, whole, leads=_is_on_head(context.current, selection))
    return sorted(actions, key=lambda action: action.disabled is not None)


def _is_on_head(parsed: ParsedFile, selection: Span) -> bool:
    return selection.start == selection.end and any(
        parsed.snapshot.line_of(each.name_span.start) == parsed.snapshot.line_of(selection.start)
        for each in parsed.functions
    )


def _with_clean_up(
    actions: list[types.CodeAction], whole: list[types.CodeAction], leads: bool
) -> list[types.CodeAction]:
    """It comes first on the function's head. Inside, the refactorings of the place at hand come first."""
    kinds = (getattr(each.kind, "value", each.kind) for each in actions)
    place = 0 if leads else sum(kind in BY_LSP_KIND for kind in kinds)
    return [*actions[:place], *whole, *actions[place:]]


@dataclass(frozen=True)
class _Listing:
    session: Session
    document: Document
    context: EditContext
    request: types.CodeActionContext

    def build(self, selection: Span, report: FileReport | None) -> list[types.CodeAction]:
        uri, parsed = self.document.uri, self.context.current
        findings = findings_at(report, selection) if report else []
        actions = []
        if self.wants(types.CodeActionKind.Refactor.value):
            for offer in list_refactorings(parsed, selection, self.context, report):
                if self.wants(offer.action.kind.lsp_kind) and (action := self._refactoring(offer)):
                    if report and offer.fixes:
                        action.diagnostics = [
                            diagnostic_of(self.session, uri, report, each) for each in offer.fixes
                        ]
                    actions.append(action)
        if self.wants(llm.KIND) and self._is_worth_asking(findings):
            actions += llm.llm_actions(self.session, uri, parsed, selection.start)
        if report and self.wants(types.CodeActionKind.QuickFix.value):
            if similar := similar_action(self.document, report, findings):
                actions.append(similar)
            nearest_of_rule: dict[str, Finding] = {}
            for finding in findings:
                nearest_of_rule.setdefault(finding.rule, finding)
            actions += [self._suppression(report, finding) for finding in nearest_of_rule.values()]
        return actions

    def _is_worth_asking(self, findings: Sequence[Finding]) -> bool:
        """The LLM can be asked anywhere in a function, but that must not light the bulb on every line."""
        is_automatic = self.request.trigger_kind == types.CodeActionTriggerKind.Automatic
        return not is_automatic or (bool(findings) and is_set_up(self.session.settings.llm))

    def wants(self, kind: str) -> bool:
        """Also true for a kind that some wanted kind lies below."""
        wanted = [getattr(each, "value", each) for each in self.request.only or ()]
        return not wanted or any(
            f"{kind}.".startswith(f"{each}.") or each.startswith(f"{kind}.") for each in wanted
        )

    def _refactoring(self, listed: Offer) -> types.CodeAction | None:
        can, offer = self.session.client.can, listed.action
        if isinstance(offer, Refusal):
            if not can.disabled_actions or self.request.trigger_kind == types.CodeActionTriggerKind.Automatic:
                return None
            return types.CodeAction(
                offer.title, offer.kind.lsp_kind, disabled=types.CodeActionDisabled(offer.reason)
            )
        action = types.CodeAction(offer.full_title(), offer.kind.lsp_kind)
        plan = OfferedPlan.of(self.context, listed.plan).to_json()
        if can.asks_name and offer.kind.takes_name:
            question = {"plan": plan, "name": offer.default_name, "prompt": f"{offer.kind.label}: name"}
            action.command = types.Command(offer.title, ASK_NAME, arguments=[question])
        elif can.resolves_edits:
            action.data = plan
        elif compiler_command(self.session.settings.llm, self.context.current.language):
            # Only the action that the user chooses is compiled.
            action.command = types.Command(offer.title, _REFACTOR, arguments=[plan, offer.default_name])
        else:
            try:
                action.edit = self.context.workspace_edit(offer.edits())
            except RefusedError as error:
                return self._refactoring(Offer(Refusal(offer.kind, str(error))))
            except Exception:
                _log.exception("could not build %r", offer.title)
                return None
        return action

    def _suppression(self, report: FileReport, finding: Finding) -> types.CodeAction:
        edits = FileEdits(self.context.path, report.parsed, (suppression_edit(report.parsed, finding),))
        return types.CodeAction(
            f"Ignore {finding.rule} here",
            types.CodeActionKind.QuickFix,
            diagnostics=[diagnostic_of(self.session, self.document.uri, report, finding)],
            edit=self.context.workspace_edit([edits]),
        )
