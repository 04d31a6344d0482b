"""The analysis that the editor and the command line share."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from refactorscore.analysis.grading.file_grades import FileGrades
from refactorscore.analysis.report import FileReport, Origin
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.analysis.settings import FileSettings, GradeKind, Sensitivity
from refactorscore.analysis.suppression import find_suppressions, unsuppressed
from refactorscore.model.bundle import Thresholds
from refactorscore.smells.detect import find_smells
from refactorscore.smells.file import SharedRun, SmellMemo
from refactorscore.smells.finding import Finding
from refactorscore.symbols.index import TypeIndex
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.origin import is_generated

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer
    from refactorscore.model.scores import FileScores

_LINES_WORTH_A_FUNCTION = 4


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
    scores = grades = None
    if scorer:
        deadline = time.monotonic() + model_seconds
        scores = scorer.score(parsed.snapshot, parsed.lexed, check_stale, model_seconds)
        grades = FileGrades(parsed, scores, by_density=settings.grade is GradeKind.PAPER)
        grades.ask_model(scorer, check_stale, deadline - time.monotonic())
    origin = origin_of(parsed, settings)
    if origin != "own":
        return FileReport(parsed, settings, origin, scores, grades, (), ())
    check_stale()
    findings = find_smells(
        parsed, settings.rules, index=index, is_test=settings.test, memo=memo, shared=shared
    )
    if scorer and scores and REFACTOR_PRONE.id in settings.rules:
        limit = _strength_limit(scorer.bundle.manifest.thresholds, settings.sensitivity)
        findings = [*findings, *_prone_findings(parsed, scores, limit)]
    suppressions = find_suppressions(parsed)
    findings = unsuppressed(findings, suppressions)
    mistakes = tuple(mistake for each in suppressions for mistake in each.mistakes())
    shown = _one_per_rule_and_line(parsed, findings)
    return FileReport(parsed, settings, origin, scores, grades, shown, mistakes)


def origin_of(parsed: ParsedFile, settings: FileSettings) -> Origin:
    if settings.vendored:
        return "vendored"
    generated = is_generated("", parsed.lexed.source) if settings.generated is None else settings.generated
    return "generated" if generated else "own"


def _strength_limit(thresholds: Thresholds, sensitivity: Sensitivity) -> float:
    return {
        Sensitivity.LOW: thresholds.span_low,
        Sensitivity.MEDIUM: thresholds.span_medium,
        Sensitivity.HIGH: thresholds.span_high,
    }[sensitivity]


def _prone_findings(parsed: ParsedFile, scores: FileScores, limit: float) -> Iterator[Finding]:
    # Imported late, so that a cached run or one without the model never loads NumPy.
    from refactorscore.model.spans import prone_spans

    for prone in prone_spans(parsed, scores, limit):
        lines = parsed.snapshot.last_line_of(prone.span) - parsed.snapshot.line_of(prone.span.start) + 1
        subject = "This line resembles" if lines == 1 else f"These {lines} lines resemble"
        step = "extracting a function" if lines >= _LINES_WORTH_A_FUNCTION else "a simpler form"
        measured = f"strength {prone.strength:.1f}, limit {limit:.1f}"
        message = f"{subject} code that gets refactored ({measured}). Consider {step}."
        yield Finding(REFACTOR_PRONE.id, prone.span, message, round(prone.strength, 1))


def _one_per_rule_and_line(parsed: ParsedFile, findings: Iterable[Finding]) -> tuple[Finding, ...]:
    worst: dict[tuple[str, int], Finding] = {}
    for finding in findings:
        key = finding.rule, parsed.snapshot.line_of(finding.span.start)
        if finding.value > worst.setdefault(key, finding).value:
            worst[key] = finding
    return tuple(sorted(worst.values(), key=attrgetter("span", "rule")))
