"""Every refactoring, and where each is offered."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence

from refactorscore.refactor.action import Action, Kind, Refusal, RefusedError, Workspace
from refactorscore.refactor.extract_class.offer import extract_class
from refactorscore.refactor.extract_constant.offer import extract_constant
from refactorscore.refactor.extract_function.offer import decompose_conditional, extract_function
from refactorscore.refactor.extract_function.ranking import RULES_WITH_RANGES, best_extractions
from refactorscore.refactor.extract_variable.offer import extract_variable
from refactorscore.refactor.rename_local.offer import rename_parameter, rename_variable
from refactorscore.refactor.rename_method.offer import rename_method
from refactorscore.syntax.parse import ParsedFile
from refactorscore.text.snapshot import Span

_log = logging.getLogger(__name__)

Offer = Callable[[ParsedFile, Span, Workspace], Action | None]
"""Gives None where the refactoring does not fit, and raises RefusedError where it is not safe."""

_OFFERS: Mapping[Kind, Offer] = {
    Kind.DECOMPOSE_CONDITIONAL: decompose_conditional,
    Kind.EXTRACT_FUNCTION: extract_function,
    Kind.EXTRACT_VARIABLE: extract_variable,
    Kind.EXTRACT_CONSTANT: extract_constant,
    Kind.EXTRACT_CLASS: extract_class,
    Kind.RENAME_VARIABLE: rename_variable,
    Kind.RENAME_PARAMETER: rename_parameter,
    Kind.RENAME_METHOD: rename_method,
}
_FIXES: Mapping[str, tuple[Kind, ...]] = {
    "complex-conditional": (Kind.DECOMPOSE_CONDITIONAL,),
    "long-identifier": (Kind.RENAME_VARIABLE, Kind.RENAME_PARAMETER, Kind.RENAME_METHOD),
    "long-statement": (Kind.EXTRACT_VARIABLE,),
    "magic-number": (Kind.EXTRACT_CONSTANT,),
    **dict.fromkeys(
        ("blob", "insufficient-modularization", "multifaceted-abstraction"), (Kind.EXTRACT_CLASS,)
    ),
}
"""What is offered on the span of a rule's finding."""


def plan(parsed: ParsedFile, kind: Kind, span: Span, workspace: Workspace) -> Action | Refusal:
    """One refactoring of one range. Given an action's kind and span, it finds that action again."""
    return _offer(parsed, kind, span, workspace) or Refusal(
        kind, f"{kind.label} does not apply to this range"
    )


def actions_at(parsed: ParsedFile, selection: Span, workspace: Workspace) -> list[Action | Refusal]:
    offers = {kind: offer for kind in _OFFERS if (offer := _offer(parsed, kind, selection, workspace))}
    if Kind.DECOMPOSE_CONDITIONAL in offers:
        offers.pop(Kind.EXTRACT_FUNCTION, None)  # On a whole condition, the two are the same.
    return list(offers.values())


def actions_for(
    parsed: ParsedFile,
    finding_rule: str,
    finding_span: Span,
    extract_scores: Sequence[float] | None,
    workspace: Workspace,
) -> list[Action]:
    """The fixes for a finding, best first. `extract_scores` has the model's score for each line."""
    if finding_rule in RULES_WITH_RANGES:
        try:
            return best_extractions(parsed, finding_rule, finding_span, extract_scores, workspace)
        except Exception:
            _log.exception("The search for extractions failed, so none is offered here")
            return []
    offers = (_offer(parsed, kind, finding_span, workspace) for kind in _FIXES.get(finding_rule, ()))
    return [offer for offer in offers if isinstance(offer, Action)]


def _offer(parsed: ParsedFile, kind: Kind, span: Span, workspace: Workspace) -> Action | Refusal | None:
    try:
        return _OFFERS[kind](parsed, span.trimmed(parsed.snapshot.data), workspace)
    except RefusedError as error:
        return Refusal(kind, str(error))
    except Exception as error:
        _log.exception("%s failed, so it is not offered here", kind.label)
        return Refusal(kind, f"An internal error ({type(error).__name__}) stopped it; see the log")
