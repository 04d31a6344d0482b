"""Every refactoring, and where each is offered."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence

from refactorscore.model.ranges.ranked import Ranking, rank_without_model
from refactorscore.refactor.action import Action, RefactoringKind, Refusal, RefusedError
from refactorscore.refactor.decompose_conditional import DECOMPOSE_CONDITIONAL
from refactorscore.refactor.extract_class.offer import EXTRACT_CLASS
from refactorscore.refactor.extract_constant.offer import EXTRACT_CONSTANT
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.extract_variable.offer import EXTRACT_VARIABLE
from refactorscore.refactor.flatten.guard_clause import GUARD_CLAUSE
from refactorscore.refactor.flatten.merge_ifs import MERGE_NESTED_IFS
from refactorscore.refactor.flatten.remove_else import REMOVE_ELSE
from refactorscore.refactor.inline_variable import INLINE_VARIABLE
from refactorscore.refactor.parameter_object.offer import INTRODUCE_PARAMETER_OBJECT
from refactorscore.refactor.rename_local.offer import RENAME_PARAMETER, RENAME_VARIABLE
from refactorscore.refactor.rename_method.offer import RENAME_METHOD
from refactorscore.refactor.share_duplicates.offer import SHARE_DUPLICATES
from refactorscore.refactor.split_branches import SPLIT_BRANCHES
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parse import ParsedFile
from refactorscore.text.snapshot import Span

_log = logging.getLogger(__name__)

_IN_ORDER_OF_OFFER = (
    DECOMPOSE_CONDITIONAL,
    EXTRACT_FUNCTION,
    SHARE_DUPLICATES,
    SPLIT_BRANCHES,
    GUARD_CLAUSE,
    MERGE_NESTED_IFS,
    REMOVE_ELSE,
    EXTRACT_VARIABLE,
    EXTRACT_CONSTANT,
    EXTRACT_CLASS,
    INTRODUCE_PARAMETER_OBJECT,
    RENAME_VARIABLE,
    RENAME_PARAMETER,
    RENAME_METHOD,
    INLINE_VARIABLE,
)
REFACTORINGS: Mapping[str, RefactoringKind] = {each.id: each for each in _IN_ORDER_OF_OFFER}
BY_LSP_KIND: Mapping[str, RefactoringKind] = {each.lsp_kind: each for each in _IN_ORDER_OF_OFFER}


def plan(parsed: ParsedFile, kind: RefactoringKind, span: Span, workspace: Workspace) -> Action | Refusal:
    """One refactoring of one range. Given an action's kind and span, it finds that action again."""
    return _offer(parsed, kind, span, workspace) or Refusal(
        kind, f"{kind.label} does not apply to this range"
    )


def fits(parsed: ParsedFile, kind: RefactoringKind, span: Span, workspace: Workspace) -> bool:
    """Whether the range is of the sort that this refactoring works on, be it safe there or not."""
    return _offer(parsed, kind, span, workspace) is not None


def actions_at(parsed: ParsedFile, selection: Span, workspace: Workspace) -> list[Action | Refusal]:
    offers = [
        offer for kind in REFACTORINGS.values() if (offer := _offer(parsed, kind, selection, workspace))
    ]
    replaced = {offer.kind.replaces for offer in offers}
    return [offer for offer in offers if offer.kind not in replaced]


def actions_for(
    parsed: ParsedFile,
    finding_rule: str,
    finding_span: Span,
    extract_scores: Sequence[float] | None,
    workspace: Workspace,
    ranking: Ranking = rank_without_model,
) -> list[Action]:
    """The fixes for a finding, best first. `ranking` is that of the file's report, if there is one.

    `extract_scores` is accepted for callers of the first release. The ranking has taken its place.
    """
    actions: list[Action] = []
    for kind in REFACTORINGS.values():
        if finding_rule not in kind.fixes or parsed.language not in kind.languages:
            continue
        if kind.search:
            try:
                actions += kind.search(parsed, finding_rule, finding_span, ranking, workspace)
            except Exception:
                _log.exception("%s failed in its search, so it is not offered here", kind.label)
        elif isinstance(offer := _offer(parsed, kind, finding_span, workspace), Action):
            actions.append(offer)
    return actions


def refusals_for(
    parsed: ParsedFile, rule: str, span: Span, workspace: Workspace, ranking: Ranking = rank_without_model
) -> Iterator[Refusal]:
    """Why a finding has no fix, for each refactoring that fixes its rule and can tell."""
    for kind in REFACTORINGS.values():
        if rule not in kind.fixes or parsed.language not in kind.languages:
            continue
        if kind.explain:
            try:
                yield Refusal(kind, kind.explain(parsed, rule, span, ranking, workspace))
            except Exception:
                _log.exception("%s failed to explain its search", kind.label)
        elif isinstance(offer := _offer(parsed, kind, span, workspace), Refusal):
            yield offer


def _offer(
    parsed: ParsedFile, kind: RefactoringKind, span: Span, workspace: Workspace
) -> Action | Refusal | None:
    if parsed.language not in kind.languages:
        return None
    try:
        return kind.offer(parsed, span.trimmed(parsed.snapshot.data), workspace)
    except RefusedError as error:
        return Refusal(kind, str(error))
    except Exception as error:
        _log.exception("%s failed, so it is not offered here", kind.label)
        return Refusal(kind, f"An internal error ({type(error).__name__}) stopped it; see the log")
