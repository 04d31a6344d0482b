"""`--format json`. Keys may be added, but never renamed or removed."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from refactorscore.analysis.grading.grade import Grade
from refactorscore.project.formats.common import as_json
from refactorscore.project.gates.conditions import CheckResult
from refactorscore.project.results import FileResult, FindingResult, FunctionResult, Note, Range, Totals

FORMAT_VERSION = 1


def render_json(outcome: CheckResult) -> str:
    result = outcome.result
    document = {
        "version": FORMAT_VERSION,
        **_graded(result.totals()),
        "vendored": _group(result.totals("vendored")),
        "generated": _group(result.totals("generated")),
        "folders": [{"path": path, **_group(totals)} for path, totals in result.folders().items()],
        "files": [_file(file) for file in result.files],
        "skipped": [{"path": each.name, "reason": each.reason} for each in result.skipped],
        "gates": [asdict(gate) for gate in outcome.gates],
    }
    return as_json(document)


def grade_keys(grade: Grade | None, paper_grade: Grade | None) -> dict[str, Any]:
    return {
        "grade": grade and grade.letter,
        "score": grade and grade.score,
        "paper_score": paper_grade and paper_grade.score,
    }


def _graded(totals: Totals) -> dict[str, Any]:
    return {
        **grade_keys(totals.grade, totals.paper_grade),
        "median_window": totals.median_window,
        "lines": totals.lines,
    }


def _group(totals: Totals) -> dict[str, Any]:
    return {**_graded(totals), "file_count": totals.files}


def _file(file: FileResult) -> dict[str, Any]:
    analysis, scores = file.analysis, file.analysis.line_scores
    return {
        "path": file.source.name,
        "language": analysis.language,
        "origin": analysis.origin,
        "generator_notice": analysis.generator_notice,
        "test": file.source.settings.test,
        **_graded(Totals.of([file])),
        "functions": [_function(each) for each in analysis.functions],
        "findings": [_finding(file, each) for each in analysis.findings],
        "not_analysed": [range_keys(each) for each in analysis.unparsed],
        "warnings": [_note(each) for each in analysis.mistakes],
        **({"line_scores": {"refactor": scores.refactor, "extract": scores.extract}} if scores else {}),
    }


def _function(function: FunctionResult) -> dict[str, Any]:
    return {
        "name": function.name,
        "qualified_name": function.qualified_name,
        "start_line": function.start_line,
        "end_line": function.end_line,
        **grade_keys(function.grade, function.paper_grade),
        "complexity": function.complexity,
        "cognitive_complexity": function.cognitive_complexity,
    }


def _finding(file: FileResult, finding: FindingResult) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        **range_keys(finding.range),
        "message": finding.message,
        "severity": file.source.settings.severity(finding.rule, is_minor=finding.is_minor),
        "related": [_note(each) for each in finding.related],
    }


def _note(note: Note) -> dict[str, Any]:
    return {**range_keys(note.range), "message": note.message}


def range_keys(where: Range) -> dict[str, int]:
    return {name: getattr(where, name) for name in ("start_line", "start_column", "end_line", "end_column")}
