"""Grades, findings and hotspots as the short, ranked lists that a program or a model wants to read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from refactorscore.api.describing import rating
from refactorscore.api.results import (
    ChangedUnit,
    ChangeReview,
    Finding,
    GradedFunction,
    Hotspot,
    NewFinding,
    Overview,
)
from refactorscore.project.hotspots.survey import Survey
from refactorscore.project.results import FileResult, ProjectResult
from refactorscore.project.review.results import Review


def overview(result: ProjectResult, digest: str | None) -> Overview:
    # A file that is named outright is wanted, whoever wrote it.
    files = result.listed_as_worst() or (result.files if digest else [])
    functions: list[GradedFunction] = []
    elsewhere: list[Finding] = []
    for file in files:
        findings: dict[int | None, list[Finding]] = defaultdict(list)
        for each in file.analysis.findings:
            findings[each.function].append(
                Finding(file.source.name, each.range.start_line, each.rule, each.message)
            )
        elsewhere += findings[None]
        functions += (
            GradedFunction(
                file.source.name,
                each.qualified_name,
                f"{each.start_line}-{each.end_line}",
                rating(each.grade),
                findings[position],
            )
            for position, each in enumerate(file.analysis.functions)
        )
    functions.sort(key=lambda each: -each.rating.score if each.rating else 0)
    not_analysed = [f"{each.name}: {each.reason}" for each in result.skipped]
    not_analysed += (line for file in files for line in _unparsed(file))
    return Overview(rating(result.totals().grade), functions, elsewhere, not_analysed, digest)


def _unparsed(file: FileResult) -> Iterator[str]:
    if file.analysis.origin != "own":
        yield f"{file.source.name}: it counts as {file.analysis.origin} code, which has no findings"
    for each in file.analysis.unparsed:
        yield f"{file.source.name}:{each.start_line}-{each.end_line}: does not parse"


def ranked_hotspots(survey: Survey) -> list[Hotspot]:
    return [
        Hotspot(
            each.file.source.name,
            each.function.qualified_name,
            f"{each.function.start_line}-{each.function.end_line}",
            rating(each.function.grade),
            round(each.priority),
            list(each.smells),
            len(each.commits),
        )
        for each in survey.listed
    ]


def change_review(review: Review) -> ChangeReview:
    changes = [
        ChangedUnit(
            each.latest.path,
            each.latest.range.start_line,
            each.latest.name,
            each.direction,
            rating(each.before.grade) if each.before else None,
            rating(each.after.grade) if each.after else None,
            each.detail,
            each.decay,
        )
        for each in review.changes
    ]
    findings = [
        NewFinding(
            each.path, each.finding.range.start_line, each.finding.rule, each.finding.message, each.fails
        )
        for each in review.findings
    ]
    not_analysed = [
        f"{each.path}{f':{each.range.start_line}' if each.range else ''}: {each.reason}"
        for each in review.not_analysed
    ]
    return ChangeReview(review.passed, review.summary, changes, findings, not_analysed)
