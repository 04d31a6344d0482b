"""Grades as the editors' status bars and lists show them."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter
from pathlib import Path
from typing import Any

from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.report import FileReport
from refactorscore.lsp.client import Client
from refactorscore.project.results import FunctionResult, Range
from refactorscore.project.workspace.roots import encoding_for
from refactorscore.smells.finding import Finding
from refactorscore.syntax.units import Function
from refactorscore.text.files import UnreadableSourceError, decode_source, read_bytes
from refactorscore.text.plurals import counted
from refactorscore.text.snapshot import Snapshot, Span


def label(grade: Grade | None, has_nothing_to_grade: bool = False) -> str:
    if grade:
        return f"Grade {grade}"
    return "Nothing to grade" if has_nothing_to_grade else "Not analysed"


def findings_in(report: FileReport, span: Span) -> tuple[Finding, ...]:
    first, end = (bisect_left(report.findings, offset, key=attrgetter("span.start")) for offset in span)
    return report.findings[first:end]


def grade_fields(grade: Grade | None, has_nothing_to_grade: bool = False) -> dict[str, Any]:
    return {
        "grade": grade and grade.letter,
        "score": grade and grade.score,
        "label": label(grade, has_nothing_to_grade),
    }


def function_entries(client: Client, report: FileReport) -> list[dict[str, Any]]:
    """For the editors' lists."""
    entries = []
    for function in report.parsed.functions:
        first, last = report.lines_of(function.span)
        findings = len(findings_in(report, function.span))
        cognitive = report.grades.measures[function].complexity if report.grades else None
        entry = function_entry(function, report.grade_of(function), cognitive, findings, last - first + 1)
        entries.append({**entry, "range": client.plain_range(report.parsed.snapshot, function.name_span)})
    return worst_first(entries)


def function_entry(
    function: Function | FunctionResult, grade: Grade | None, cognitive: int | None, findings: int, lines: int
) -> dict[str, Any]:
    measures = {"complexity": function.complexity, "cognitiveComplexity": cognitive, "findings": findings}
    facts = [counted(lines, "line"), f"complexity {function.complexity if cognitive is None else cognitive}"]
    if findings:
        facts.append(counted(findings, "finding"))
    described = {"lines": lines, "detail": " · ".join(facts)}
    return {"name": function.qualified_name, **grade_fields(grade), **measures, **described}


def saved_place(client: Client, path: Path, place: Range) -> dict[str, Any]:
    """The `uri` and `range` of a list's entry. A column in the editor's unit takes the file's text."""
    try:
        snapshot = decode_source(read_bytes(path), encoding_for(path)).snapshot
    except UnreadableSourceError:
        snapshot = Snapshot.of("")
    start = snapshot.offset(place.start_line - 1, place.start_column - 1)
    end = snapshot.offset(place.end_line - 1, place.end_column - 1)
    return {"uri": path.as_uri(), "range": client.plain_range(snapshot, Span(start, end))}


def worst_first(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(
        entries, key=lambda entry: (-(entry["score"] or 0), -entry["findings"], -entry["complexity"])
    )
