"""How many findings get a fix, whether the first fix helps, and why the others get none.

python benchmarks/refactoring_coverage.py FOLDER...
"""

from __future__ import annotations

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from refactoring_project import open_project

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.report import FileReport
from refactorscore.model.bundle import load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.project.user import bundle_folder
from refactorscore.refactor.action import Action, RefusedError
from refactorscore.refactor.catalog import actions_for, refusals_for
from refactorscore.smells.finding import Finding
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.parse import parse

RULES = ("long-method", "complex-method", "deep-nesting", "complex-conditional", "duplicated-code")
_OUTCOMES = ("clears", "lessens", "leaves", "passes on", "creates another")
"""A fix passes a finding on if it adds only findings of rules that the function already broke."""

Tally = dict[tuple[str, str], Counter[str]]


class Unfixed(NamedTuple):
    place: str
    language: str
    reason: str


def outcome(action: Action, finding: Finding, before: FileReport, index: WorkspaceIndex) -> str:
    try:
        changed = action.edits()[0]
    except RefusedError:
        return "refused"
    after = analyse(parse(changed.after, before.parsed.language, before.parsed), before.settings, None, index)
    old, new = _values(before, finding), _values(after, finding, before)
    counts = [
        Counter(each.rule for each in report.findings if each.rule != "refactor-prone")
        for report in (before, after)
    ]
    counts[0][finding.rule] -= len(old) > len(new)
    if created := set(counts[1] - counts[0]):
        return "passes on" if created <= _rules_in_function(before, finding) else "creates another"
    if len(new) < len(old):
        return "clears"
    return "lessens" if sum(new) < sum(old) else "leaves"


def _rules_in_function(report: FileReport, finding: Finding) -> set[str]:
    name = _function_name(report, finding)
    return {each.rule for each in report.findings if _function_name(report, each) == name}


def _values(report: FileReport, finding: Finding, original: FileReport | None = None) -> list[float]:
    """Of this rule's findings in the finding's function."""
    name = _function_name(original or report, finding)
    return [
        each.value
        for each in report.findings
        if each.rule == finding.rule and _function_name(report, each) == name
    ]


def _function_name(report: FileReport, finding: Finding) -> str | None:
    function = report.parsed.function_at(finding.span.start)
    return function.qualified_name if function else None


def measure(
    folder: Path,
    rules: Sequence[str],
    scorer: Scorer | None,
    tally: Tally,
    refused: list[Unfixed],
) -> None:
    project, name = open_project(folder), folder.resolve().name
    for path, settings in project.files.items():
        parsed = project.workspace.parsed(path)
        if parsed is None:
            continue
        workspace = project.workspace.around(path, parsed)
        report = analyse(parsed, settings, scorer, workspace.index)
        for finding in report.findings:
            if finding.rule not in rules:
                continue
            actions = actions_for(parsed, finding.rule, finding.span, None, workspace, report.ranking)
            result = outcome(actions[0], finding, report, workspace.index) if actions else "refused"
            for group in ("all", f"rule {finding.rule}", f"project {name}"):
                tally[group, parsed.language][result] += 1
            if not actions:
                reasons = refusals_for(parsed, finding.rule, finding.span, workspace, report.ranking)
                reason = next((each.reason for each in reasons), "No refactoring fits the place")
                place = f"{path}:{parsed.snapshot.line_of(finding.span.start) + 1}: {finding.rule}"
                refused.append(Unfixed(place, parsed.language, reason))


def print_outcomes(tally: Tally) -> None:
    print(f"| Findings of | Language | Findings | With a fix | First fix {' | '.join(_OUTCOMES)} |")
    print("|---" * (4 + len(_OUTCOMES)) + "|")
    for (group, language), counts in sorted(tally.items()):
        fixed = counts.total() - counts["refused"]
        shares = (f"{counts[each] / max(fixed, 1):.0%}" for each in _OUTCOMES)
        cells = (group, language, str(counts.total()), f"{fixed} ({fixed / counts.total():.1%})", *shares)
        print(f"| {' | '.join(cells)} |")


def print_refusals(refused: Sequence[Unfixed]) -> None:
    """Reasons that differ only in the code that they quote count as one."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for each in refused:
        reasons[re.sub(r"`(?!#|goto|switch|catch|finally)[^`]*`(?!\w)", "…", each.reason)][each.language] += 1
    print("| Why there is no fix | C | C++ | Java |\n|---|---|---|---|")
    for reason, counts in sorted(reasons.items(), key=lambda each: -each[1].total()):
        print(f"| {reason} | {counts['c']} | {counts['cpp']} | {counts['java']} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--rules", nargs="+", choices=RULES, default=RULES)
    parser.add_argument("--no-model", action="store_true", help="rank without the model's scores")
    parser.add_argument("--list", action="store_true", help="print each finding that has no fix")
    arguments = parser.parse_args()
    scorer = None if arguments.no_model else Scorer(load_bundle(bundle_folder()))
    tally: Tally = defaultdict(Counter)
    refused: list[Unfixed] = []
    for folder in arguments.folders:
        measure(folder, arguments.rules, scorer, tally, refused)
    for each in refused if arguments.list else ():
        print(f"{each.place}: {each.reason}")
    print_outcomes(tally)
    print_refusals(refused)


if __name__ == "__main__":
    main()
