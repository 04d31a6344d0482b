"""Code actions: the fixes for the findings at a place, refactorings of a selection, then suppression."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from lsprotocol import types

from refactorscore.analysis.report import FileReport
from refactorscore.api.nearby import fixes_of_function, refused_fixes
from refactorscore.api.refactorings import Offer, findings_at, list_refactorings, merged
from refactorscore.llm.settings import compiler_command, is_set_up
from refactorscore.lsp import cleanup, llm
from refactorscore.lsp.connection import Json
from refactorscore.lsp.diagnostics import diagnostic_of
from refactorscore.lsp.documents import Document
from refactorscore.lsp.ignoring import ignore_actions
from refactorscore.lsp.refactoring import REFACTOR, EditContext, OfferedPlan
from refactorscore.lsp.session import NotAnalysedError, Session
from refactorscore.lsp.similar import similar_action
from refactorscore.refactor.action import Action, Refusal, RefusedError
from refactorscore.refactor.catalog import BY_LSP_KIND
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.quotes import with_plain_quotes
from refactorscore.text.snapshot import Span

ASK_NAME, CHOOSE = "refactorscore.askName", "refactorscore.choose"
"""Commands of the editor's plug-in."""
SHOW_REASON = "refactorscore.showReason"

_QUICK_FIX = types.CodeActionKind.QuickFix.value
_log = logging.getLogger(__name__)


async def code_actions(
    session: Session, params: types.CodeActionParams
) -> Sequence[types.CodeAction | types.Command]:
    uri, document = params.text_document.uri, session.documents.get(params.text_document.uri)
    if document is None:
        return []
    revision = document.revision
    if params.context.trigger_kind == types.CodeActionTriggerKind.Invoked:
        # The user may ask right after an edit, and would get no fixes without the findings.
        await session.analysed(uri, partly=True)
    report = document.current_report
    try:
        context = await EditContext.capture(session, document)
    except NotAnalysedError:
        return []
    if context.open_files[context.path].revision is not revision:
        return []
    listing = _Listing(session, document, context, params.context)
    selection = session.client.span(context.current.snapshot, params.range)
    actions = await session.parser.run(listing.build, selection, report)
    if listing.wants(cleanup.KIND):
        is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
        whole = await cleanup.clean_up_actions(session, document, context, selection.start, is_automatic)
        actions = _with_clean_up(actions, whole, leads=_is_on_head(context.current, selection))
    actions.sort(key=lambda action: action.disabled is not None)
    if session.client.can.action_literals:
        return actions
    return [each.command for each in actions if each.command]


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
        findings = findings_at(report, selection) if report else []
        offers = [each for each in self._offers(selection, report, findings) if self._kind_of(each)]
        actions = self._refactorings(offers, report)
        if self.wants(llm.KIND) and self._is_worth_asking(findings):
            actions += llm.llm_actions(self.session, self.document.uri, self.context.current, selection.start)
        if report and self.wants(_QUICK_FIX):
            if similar := similar_action(self.document, report, findings):
                actions.append(similar)
            actions += ignore_actions(self.session, self.context, report, findings)
        return actions

    @property
    def _is_automatic(self) -> bool:
        """The editor asks by itself at each move of the cursor, to decide whether to light its bulb."""
        return self.request.trigger_kind == types.CodeActionTriggerKind.Automatic

    @property
    def _compiles(self) -> bool:
        return bool(compiler_command(self.session.settings.llm, self.context.current.language))

    def _offers(self, selection: Span, report: FileReport | None, findings: list[Finding]) -> list[Offer]:
        if not (self.wants(types.CodeActionKind.Refactor.value) or self.wants(_QUICK_FIX)):
            return []
        offers = list_refactorings(self.context.current, selection, self.context, report)
        if report is None:
            return offers
        fixed = [finding for offer in offers for finding in offer.fixes]
        refused = refused_fixes(report, (each for each in findings if each not in fixed), self.context)
        if fixed or self._is_automatic or selection.start < selection.end:
            return merged([*offers, *refused])
        return merged([*fixes_of_function(report, selection.start, self.context), *offers, *refused])

    def _is_worth_asking(self, findings: Sequence[Finding]) -> bool:
        """The LLM can be asked anywhere in a function, but that must not light the bulb on every line."""
        return not self._is_automatic or (bool(findings) and is_set_up(self.session.settings.llm))

    def wants(self, kind: str) -> bool:
        """Also true for a kind that some wanted kind lies below."""
        wanted = [getattr(each, "value", each) for each in self.request.only or ()]
        return not wanted or any(
            f"{kind}.".startswith(f"{each}.") or each.startswith(f"{kind}.") for each in wanted
        )

    def _kind_of(self, offer: Offer) -> str | None:
        """A refactoring that fixes a finding is a quick fix to a client that asks only for those."""
        if self.wants(offer.action.kind.lsp_kind):
            return offer.action.kind.lsp_kind
        return _QUICK_FIX if offer.fixes and self.wants(_QUICK_FIX) else None

    def _refactorings(self, offers: list[Offer], report: FileReport | None) -> list[types.CodeAction]:
        actions: list[types.CodeAction] = []
        choices: list[Json] = []
        for offer in offers:
            if isinstance(offer.action, Refusal):
                action = self._refusal(offer, offer.action)
            else:
                action = self._refactoring(offer, offer.action, choices)
            if action and report and offer.fixes:
                uri = self.document.uri
                action.diagnostics = [diagnostic_of(self.session, uri, report, each) for each in offer.fixes]
                if isinstance(offer.action, Action) and not any(each.is_preferred for each in actions):
                    action.is_preferred = True
            actions += [action] if action else []
        return actions

    def _refusal(self, offer: Offer, refusal: Refusal) -> types.CodeAction | None:
        reason, kind = with_plain_quotes(refusal.reason), self._kind_of(offer)
        if offer.fixes:
            # Menus hide a disabled action while any other is offered, and "Ignore" always is.
            title = f"{refusal.title} is refused: {reason}"
            return types.CodeAction(title, kind, command=types.Command(title, SHOW_REASON, arguments=[title]))
        if self.session.client.can.disabled_actions and not self._is_automatic:
            return types.CodeAction(refusal.title, kind, disabled=types.CodeActionDisabled(reason))
        return None

    def _refactoring(self, offer: Offer, found: Action, choices: list[Json]) -> types.CodeAction | None:
        """Adds itself to `choices`, which all the actions of one listing share."""
        can, title = self.session.client.can, found.full_title()
        if can.previews and found.default_name.lower().endswith("renamed"):
            # The engine knows no better name, and the user is about to be asked for one.
            title = found.full_title("…")
        action = types.CodeAction(title, self._kind_of(offer))
        plan = OfferedPlan.of(self.context, offer.plan).to_json()
        prompt = f"{found.kind.label}: name"
        if can.previews:
            question = {"uri": self.document.uri, "choices": choices, "chosen": len(choices)}
            name = found.default_name if found.kind.takes_name else None
            choices.append({"title": with_plain_quotes(title), "plan": plan, "name": name, "prompt": prompt})
            action.command = types.Command(title, CHOOSE, arguments=[question])
        elif can.asks_name and found.kind.takes_name:
            question = {"plan": plan, "name": found.default_name, "prompt": prompt}
            action.command = types.Command(title, ASK_NAME, arguments=[question])
        elif can.resolves_edits:
            action.data = plan
        elif not can.action_literals or (can.applies_edits and self._compiles):
            # Only the action that the user chooses is compiled.
            action.command = types.Command(title, REFACTOR, arguments=[plan, found.default_name])
            return action if can.applies_edits else None
        else:
            try:
                action.edit = self.context.workspace_edit(found.edits())
            except RefusedError as error:
                refusal = Refusal(found.kind, str(error))
                return self._refusal(Offer(refusal), refusal)
            except Exception:
                _log.exception("could not build %r", title)
                return None
        return action
