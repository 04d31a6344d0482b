"""The analysis that the editor and the command line share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from refactorscore.analysis.grading.file_grades import FileGrades
from refactorscore.analysis.repeated_advice import advised_once
from refactorscore.analysis.report import FileReport, Origin
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.analysis.settings import FileSettings, GradeKind
from refactorscore.analysis.suppression import find_suppressions, unsuppressed
from refactorscore.model.ranges.ranked import rank_without_model
from refactorscore.smells.detect import find_smells
from refactorscore.smells.file import SharedRun, SmellMemo
from refactorscore.smells.finding import Finding
from refactorscore.symbols.index import TypeIndex
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.origin import is_generated

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer


def analyse(
    parsed: ParsedFile,
    settings: FileSettings,
    scorer: Scorer | None,
    index: TypeIndex | None = None,
    memo: SmellMemo | None = None,
    check_stale: Callable[[], None] = lambda: None,
    model_seconds: float = math.inf,
    shared: Sequence[SharedRun] = (),
) -> FileReport:
    """`memo` only saves time. `check_stale` is called between steps, and stops the work by raising.

    If the model needs more than `model_seconds`, the report is partial, and another call takes it further.
    `shared` is the code that other files of the project hold too.
    """
    grades = steps = None
    if scorer:
        # Imported late, so that a cached run or one without the model never loads NumPy.
        from refactorscore.analysis.prone import FileSteps

        grades = FileGrades(parsed, scorer, by_density=settings.grade is GradeKind.PAPER)
        grades.ask_model(check_stale, model_seconds)
        steps = FileSteps(parsed, grades, scorer)
    origin, ranking = origin_of(parsed, settings), steps.rank if steps else rank_without_model
    if origin != "own":
        return FileReport(parsed, settings, origin, grades, (), (), ranking)
    check_stale()
    findings = find_smells(
        parsed, settings.rules, index=index, is_test=settings.test, memo=memo, shared=shared
    )
    if steps and REFACTOR_PRONE.id in settings.rules and not settings.test:
        findings += steps.findings(getattr(steps.ranker.limits, settings.sensitivity), check_stale)
    suppressions = find_suppressions(parsed)
    findings = unsuppressed(findings, suppressions)
    mistakes = tuple(mistake for each in suppressions for mistake in each.mistakes())
    shown = tuple(advised_once(parsed, _one_per_rule_and_line(parsed, findings)))
    return FileReport(parsed, settings, origin, grades, shown, mistakes, ranking)


def origin_of(parsed: ParsedFile, settings: FileSettings) -> Origin:
    if settings.vendored:
        return "vendored"
    generated = is_generated("", parsed.lexed.source) if settings.generated is None else settings.generated
    return "generated" if generated else "own"


def _one_per_rule_and_line(parsed: ParsedFile, findings: Iterable[Finding]) -> tuple[Finding, ...]:
    worst: dict[tuple[str, int], Finding] = {}
    for finding in findings:
        key = finding.rule, parsed.snapshot.line_of(finding.span.start)
        if finding.value > worst.setdefault(key, finding).value:
            worst[key] = finding
    return tuple(sorted(worst.values(), key=attrgetter("span", "rule")))
