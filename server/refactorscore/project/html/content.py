"""What the page shows, as JSON. Only the page's own script reads it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refactorscore import __version__
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.project.history.formats import point_entry
from refactorscore.project.hotspots.formats import hotspot_entry
from refactorscore.project.hotspots.survey import Survey
from refactorscore.project.html.trend import Trend
from refactorscore.project.paths import relative_path, shown_path
from refactorscore.project.results import FileResult, Totals
from refactorscore.text.files import UnreadableSourceError

_MOST_HOTSPOTS = 1000
_SHADES = 4


def overview(
    survey: Survey, trend: Trend, files: Sequence[FileResult], chunks: Sequence[int]
) -> dict[str, Any]:
    """`chunks` says where the details of each file are."""
    result, totals = survey.result, survey.result.totals()
    # Names start at the project, so that a page to hand on tells nothing of the machine that made it.
    base = survey.path if survey.path.is_dir() else survey.path.parent
    paths = {file.source.name: relative_path(file.source.path, base) for file in files}
    rules = Counter(finding.rule for file in files for finding in file.analysis.findings)
    functions = Counter(each.grade.letter for file in files for each in file.analysis.functions if each.grade)
    return {
        "project": shown_path(survey.path.name),
        "tool": __version__,
        "head": survey.head and {"id": survey.head.id, "date": survey.head.date.isoformat()},
        "historyNote": survey.history_note,
        "cutoffs": totals.grade.cutoffs if totals.grade else None,
        "own": _totals(totals),
        "vendored": _totals(result.totals("vendored")),
        "generated": _totals(result.totals("generated")),
        "functions": functions,
        "rules": [
            {"id": rule, "title": ALL_RULES[rule].title, "what": ALL_RULES[rule].what, "count": count}
            for rule, count in rules.most_common()
        ],
        "files": [
            _file(file, paths[file.source.name], chunk) for file, chunk in zip(files, chunks, strict=True)
        ],
        "folders": {
            relative_path(Path(name), base): _graded(each.grade) for name, each in result.folders().items()
        },
        "hotspots": [
            hotspot_entry(hotspot) | {"path": paths[hotspot.file.source.name]}
            for hotspot in survey.listed[:_MOST_HOTSPOTS]
        ],
        "trend": [point_entry(point) for point in trend.points if point.grade],
        "trendNote": trend.note,
        "skipped": [
            {"path": relative_path(Path(each.name), base), "reason": each.reason} for each in result.skipped
        ],
    }


def _graded(grade: Grade | None) -> dict[str, Any]:
    return {"grade": grade and grade.letter, "score": grade and grade.score}


def _totals(totals: Totals) -> dict[str, Any]:
    return {**_graded(totals.grade), "files": totals.files, "lines": totals.lines}


def _file(file: FileResult, path: str, chunk: int) -> dict[str, Any]:
    return {
        "path": path,
        "chunk": chunk,
        "lines": file.analysis.line_count,
        **_graded(file.analysis.grade),
        "hasNothingToGrade": file.analysis.has_nothing_to_grade,
        "rules": Counter(finding.rule for finding in file.analysis.findings),
    }


def details(file: FileResult, with_source: bool) -> dict[str, Any]:
    analysis, scores = file.analysis, file.analysis.line_scores
    shares = zip(scores.flagged, scores.subtokens, strict=True) if scores else ()
    return {
        **(_source(file) if with_source else {"note": "The source text was left out of this report."}),
        # One digit a line. Rounding up gives any flagged line a shade.
        "shades": "".join(str(-(-_SHADES * flagged // max(subtokens, 1))) for flagged, subtokens in shares),
        "functions": [
            {"name": each.qualified_name, "line": each.start_line, **_graded(each.grade)}
            for each in analysis.functions
        ],
        "findings": [
            {
                "rule": each.rule,
                "line": each.range.start_line,
                "end": each.range.end_line,
                "message": each.message,
            }
            for each in analysis.findings
        ],
        "unparsed": [[each.start_line, each.end_line] for each in analysis.unparsed],
    }


def _source(file: FileResult) -> dict[str, str]:
    try:
        snapshot = file.source.snapshot()
    except UnreadableSourceError as error:
        return {"note": f"The source text is missing: {error}."}
    if snapshot.line_count != file.analysis.line_count:
        return {"note": "The file changed while the report was being made."}
    return {"text": b"\n".join(snapshot.data.splitlines()).decode()}
