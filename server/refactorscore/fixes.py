"""Joins findings to the refactorings that fix them, for the facade and the LLM alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from refactorscore.analysis.grading.formula import FORMULA, FREE_PARAMETERS, Signals
from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, FileEdits, RefactoringKind, Refusal, RefusedError
from refactorscore.semantic.workspace import Workspace
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.snapshot import Span

_GROWTH_BY_PLUMBING = 1.15
"""Moved code grows by the statements that hand its results back."""


@dataclass(frozen=True)
class Plan:
    """Which refactoring, where and with which name. That is enough to make its edits again."""

    kind: RefactoringKind
    span: Span
    name: str


@dataclass(frozen=True)
class Proposal:
    """Edits that are ready to be applied, together or not at all."""

    title: str
    files: Sequence[FileEdits]
    plan: Plan | None
    """None for a series of refactorings, and for code that an LLM wrote."""
    has_verified_steps: bool = False
    steps: Sequence[Proposal] = ()
    """What a series is made of. Each one's edits refer to the text that those before it leave."""

    @classmethod
    def of(cls, action: Action, name: str) -> Proposal:
        """Raises RefusedError."""
        return cls(action.full_title(name), action.edits(name), Plan(action.kind, action.span, name))

    @property
    def is_verified(self) -> bool:
        return self.plan is not None or self.has_verified_steps


def propose(parsed: ParsedFile, plan: Plan, workspace: Workspace) -> Proposal:
    """Makes a plan's edits, and changes no file. Raises RefusedError."""
    action = catalog.plan(parsed, plan.kind, plan.span, workspace)
    if isinstance(action, Refusal):
        raise RefusedError(action.reason)
    return Proposal.of(action, plan.name)


def select_fixes(
    report: FileReport, findings: Iterable[Finding], workspace: Workspace, regions: Iterable[Span] = ()
) -> Iterator[tuple[Action, Finding | None]]:
    """Each finding's fixes, best first, and then the best extractions from each region.

    The search is slow, so it goes only as far as the caller reads.
    """
    places: list[tuple[str, Span, Finding | None]] = [(each.rule, each.span, each) for each in findings]
    places += [(REFACTOR_PRONE.id, span, None) for span in regions]
    for rule, span, finding in places:
        for action in catalog.actions_for(report.parsed, rule, span, None, workspace, report.ranking):
            if not _only_moves_the_trouble(report, action):
                yield action, finding


def _only_moves_the_trouble(report: FileReport, action: Action) -> bool:
    """Whether a new function would be no better than the old one, as its many parameters count too.

    It is an estimate, since grading each offer would make a listing slow.
    """
    function = report.parsed.function_at(action.span.start)
    if action.parameters <= FREE_PARAMETERS or not (function and report.grades and report.grade_of(function)):
        return False
    old, body = report.grades.signals_of(function), function.body_span
    share = _GROWTH_BY_PLUMBING * (action.span.end - action.span.start) / (body.end - body.start)
    length, complexity, nesting, _, repeated, expected = (share * each for each in old)
    new = Signals(length, complexity, nesting, action.parameters, repeated, expected)
    return FORMULA.burden(new) >= FORMULA.burden(old)
