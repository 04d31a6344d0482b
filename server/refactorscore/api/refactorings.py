"""Lists the refactorings at a place, and applies one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from refactorscore.analysis.report import FileReport
from refactorscore.fixes import Plan as Plan
from refactorscore.fixes import Proposal as Proposal
from refactorscore.fixes import propose as propose
from refactorscore.fixes import select_fixes
from refactorscore.project.workspace.disk import write_together
from refactorscore.project.workspace.trial import write_verified
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, Refusal, RefusedError
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.share_duplicates.offer import SHARE_DUPLICATES
from refactorscore.semantic.workspace import Workspace
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span


@dataclass(frozen=True)
class Offer:
    """A refactoring that fits a place, or the reason why it is not safe there."""

    action: Action | Refusal
    fixes: list[Finding] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        """With the default name. Raises RefusedError for a refusal."""
        if isinstance(self.action, Refusal):
            raise RefusedError(self.action.reason)
        return Plan(self.action.kind, self.action.span, self.action.default_name)


def list_refactorings(
    parsed: ParsedFile, selection: Span, workspace: Workspace, report: FileReport | None = None
) -> list[Offer]:
    """Each once, best first. Without a report of this very parse, no fix for a finding is among them."""
    findings = findings_at(report, selection) if report else []
    if report and selection.start == selection.end:
        line = parsed.snapshot.line_span(parsed.snapshot.line_of(selection.start))
        findings += [each for each in report.findings if each not in findings and _has_copy_on(each, line)]
    fixes = select_fixes(report, findings, workspace) if report else ()
    selected = ((action, None) for action in catalog.actions_at(parsed, selection, workspace))
    # What the user selected comes before what we suggest.
    found: Iterable[tuple[Action | Refusal, Finding | None]] = (
        chain(fixes, selected) if selection.start == selection.end else chain(selected, fixes)
    )
    return merged(Offer(action, [finding] if finding else []) for action, finding in found)


def merged(offers: Iterable[Offer]) -> list[Offer]:
    """Each once, with all the findings that it fixes."""
    distinct: dict[object, Offer] = {}
    for offer in offers:
        action = offer.action
        key = (action.kind, action.span) if isinstance(action, Action) else action
        distinct.setdefault(key, Offer(action)).fixes.extend(offer.fixes)
    return list(distinct.values())


def fixes_on(report: FileReport, line: Span, workspace: Workspace) -> Iterator[tuple[Action, Finding | None]]:
    """The fixes for the findings on the line, then for those of its function, then any extraction there."""
    function = function_on(report.parsed, line)
    findings = [each for each in report.findings if each.span.overlaps(line) or _has_copy_on(each, line)]
    regions = []
    if function:
        findings += [
            each for each in report.findings if each.span == function.name_span and each not in findings
        ]
        regions = [Span(max(line.start, function.span.start), line.end), function.span]
    return select_fixes(report, findings, workspace, regions)


def best_refactoring(report: FileReport, line: Span, workspace: Workspace) -> Proposal:
    """The first of `fixes_on` that works. Raises RefusedError with the reason why there is none."""
    function = function_on(report.parsed, line)
    for action, _ in fixes_on(report, line, workspace):
        with suppress(RefusedError):
            return Proposal.of(action, action.default_name)
    if function is None:
        raise RefusedError("The line is in no function, and has no finding that a refactoring fixes")
    inside = Span(function.body.start_byte + 1, function.body.end_byte - 1)
    selection = snap_to_statements(report.parsed, line if inside.contains(line) else inside)
    offer = catalog.plan(report.parsed, EXTRACT_FUNCTION, selection, workspace)
    if isinstance(offer, Refusal):
        raise RefusedError(offer.reason)
    raise RefusedError(f"No part of `{function.name}` is worth a function of its own")


def apply(proposal: Proposal, verify: str | None = None, folder: Path | None = None) -> None:
    """Saves all of its files, or raises UsageError and leaves them all as they were.

    `verify` is a shell command that then runs in `folder`, or else the current one. If it fails, the files
    are restored and UndoneError is raised. They are restored after an interrupt too.
    """
    if verify is None:
        write_together(proposal.files)
    else:
        write_verified(proposal.files, verify, folder)


def findings_at(report: FileReport, selection: Span) -> list[Finding]:
    """Those whose span holds the selection's start, then the others that are underlined on its first line."""
    line_of = report.parsed.snapshot.line_of
    here = [
        finding
        for finding in report.findings
        if line_of(finding.span.start) == line_of(selection.start) or finding.span.touches(selection.start)
    ]
    return sorted(here, key=lambda finding: not finding.span.touches(selection.start))


def _has_copy_on(finding: Finding, line: Span) -> bool:
    """Duplicated Code underlines only the first copy, but its fix serves them all."""
    return finding.rule in SHARE_DUPLICATES.fixes and any(
        line.touches(each.span.start) for each in finding.related
    )


def function_on(parsed: ParsedFile, line: Span) -> Function | None:
    """The last function that has text on the line, which is the innermost one."""
    on_line = (each for each in reversed(parsed.functions) if each.span.overlaps(line))
    return next(on_line, parsed.function_at(line.start))
