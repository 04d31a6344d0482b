"""What to offer where the cursor itself has no fix: the function's fixes, or the reason why there is none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from refactorscore.analysis.report import FileReport
from refactorscore.api.refactorings import Offer, merged
from refactorscore.fixes import select_fixes
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Refusal
from refactorscore.semantic.workspace import Workspace
from refactorscore.smells.finding import Finding

_MOST_FINDINGS = 4


def fixes_of_function(report: FileReport, offset: int, workspace: Workspace) -> list[Offer]:
    """For the findings about the whole function at `offset`, and then for the nearest ones inside it."""
    function = report.parsed.function_at(offset)
    if function is None:
        return []
    findings = [each for each in report.findings if function.span.contains(each.span)]
    findings.sort(key=lambda each: (each.span != function.name_span, abs(each.span.start - offset)))
    grade = report.grade_of(function)
    regions = [function.span] if grade and grade.rank and not findings else []
    fixes = select_fixes(report, findings[:_MOST_FINDINGS], workspace, regions)
    return merged(Offer(action, [finding] if finding else []) for action, finding in fixes)


def refused_fixes(report: FileReport, unfixed: Iterable[Finding], workspace: Workspace) -> list[Offer]:
    """Why these findings have no fix, each reason once. A rule that no refactoring fixes needs none."""
    offers: dict[Refusal, Offer] = {}
    for finding in unfixed:
        if refusal := next(_refusals(report, finding, workspace), None):
            offers.setdefault(refusal, Offer(refusal)).fixes.append(finding)
    return list(offers.values())


def _refusals(report: FileReport, finding: Finding, workspace: Workspace) -> Iterator[Refusal]:
    parsed = report.parsed
    yield from catalog.refusals_for(parsed, finding.rule, finding.span, workspace, report.ranking)
    kinds = [
        kind
        for kind in catalog.REFACTORINGS.values()
        if finding.rule in kind.fixes and parsed.language in kind.languages
    ]
    for kind in kinds:
        yield Refusal(kind, "No place was found where it is both safe and worth doing")
