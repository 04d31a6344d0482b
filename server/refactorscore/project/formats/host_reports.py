"""Reduces a check or a review to what a code host can show."""

from __future__ import annotations

from pathlib import Path

from refactorscore.analysis.rules import DECAY, REFACTOR_PRONE
from refactorscore.analysis.settings import Severity
from refactorscore.project.fingerprints import Fingerprint
from refactorscore.project.formats.common import Annotation, HostReport, annotate
from refactorscore.project.formats.review_text import grades_of, is_concern, worth_telling
from refactorscore.project.formats.text import headline
from refactorscore.project.gates.conditions import CheckResult
from refactorscore.project.paths import absolute
from refactorscore.project.results import FileResult, FindingResult
from refactorscore.project.review.results import NotAnalysed, Review, UnitChange

_WORST_FIRST = (Severity.WARNING, Severity.INFORMATION, Severity.HINT)


def report_of_check(outcome: CheckResult) -> HostReport:
    result, own = outcome.result, outcome.result.of_origin("own")
    files = {file.source.path: file for file in result.files}
    annotations = annotate(
        (path, each, file.source.settings.severity(each.rule, is_minor=each.is_minor))
        for path, file in files.items()
        for each in file.analysis.findings
    )
    gaps = [NotAnalysed(each.name, str(absolute(Path(each.name))), each.reason) for each in result.skipped]
    gaps += (
        NotAnalysed(file.source.name, str(file.source.path), "this code does not parse", each)
        for file in own
        for each in file.analysis.unparsed
    )
    return HostReport(
        annotations,
        sorted(annotations, key=lambda each: _rank(files[each.file], each)),
        gaps,
        [f"Gate failed: {gate.message}" for gate in outcome.gates if not gate.passed],
        headline(outcome),
        result.totals().grade,
        [(file.source.path, each) for file in own for each in file.analysis.mistakes],
    )


def _rank(file: FileResult, annotation: Annotation) -> tuple[float, ...]:
    """By severity, then by how bad the code is. Without a model, branching stands in for the grade."""
    place, analysis = annotation.finding.function, file.analysis
    function = None if place is None else analysis.functions[place]
    grade = function.grade if function else analysis.grade
    return (
        _WORST_FIRST.index(annotation.severity),
        annotation.finding.rule == REFACTOR_PRONE.id,
        -(grade.exact if grade else 0),
        -(function.complexity if function else 0),
    )


def report_of_review(review: Review) -> HostReport:
    """Only what fails the review is a warning."""
    found = [
        (Path(each.latest.file), _as_finding(each), Severity.WARNING if each.decay else Severity.INFORMATION)
        for each in review.changes
        if each.decay or is_concern(each)
    ]
    for each in worth_telling(review):
        is_advice = each.severity is Severity.WARNING and not each.fails
        found.append((Path(each.file), each.finding, Severity.INFORMATION if is_advice else each.severity))
    annotations = annotate(sorted(found, key=lambda each: _WORST_FIRST.index(each[2])))
    failures = [] if review.passed else [review.summary]
    return HostReport(annotations, annotations, review.not_analysed, failures, review.summary)


def _as_finding(change: UnitChange) -> FindingResult:
    version = change.latest
    sentences = (
        f"`{version.name}`: {grades_of(change)}{'; ' * bool(change.detail)}{change.detail}.",
        change.decay,
        change.fix and f"Try `{change.fix}`.",
    )
    fingerprint = Fingerprint(version.name, DECAY.id, "", "", version.grade.score)
    return FindingResult(DECAY.id, version.range, " ".join(filter(None, sentences)), (), (fingerprint,), None)
