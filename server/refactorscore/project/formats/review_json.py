"""`review --format json`. Keys may be added, but never renamed or removed."""

from __future__ import annotations

from typing import Any

from refactorscore.analysis.grading.grade import Grade
from refactorscore.project.formats.json_format import range_keys
from refactorscore.project.review.results import Review, Version

FORMAT_VERSION = 1


def review_document(review: Review) -> dict[str, Any]:
    return {
        "version": FORMAT_VERSION,
        "ref": review.ref,
        "verdict": review.verdict,
        "passed": review.passed,
        "summary": review.summary,
        "functions_checked": review.functions_checked,
        "files": [
            {"path": each.path, "before": _grade(each.before), "after": _grade(each.after)}
            for each in review.files
        ],
        "changes": [
            {
                "kind": each.kind,
                "direction": each.direction,
                "before": _version(each.before),
                "after": _version(each.after),
                "test": each.is_test,
                "detail": each.detail,
                "fails": each.decay is not None,
                "reason": each.decay,
                "fix": each.fix,
            }
            for each in review.changes
        ],
        "findings": [
            {
                "path": each.path,
                "rule": each.finding.rule,
                **range_keys(each.finding.range),
                "message": each.finding.message,
                "severity": each.severity.value,
                "fails": each.fails,
                "fix": each.fix,
            }
            for each in review.findings
        ],
        "not_analysed": [
            {"path": each.path, "reason": each.reason, **(range_keys(each.range) if each.range else {})}
            for each in review.not_analysed
        ],
    }


def _grade(grade: Grade | None) -> dict[str, Any] | None:
    return {"grade": grade.letter, "score": grade.score} if grade else None


def _version(version: Version | None) -> dict[str, Any] | None:
    if version is None:
        return None
    place = {"name": version.name, "path": version.path, "line": version.range.start_line}
    return place | {"grade": version.grade.letter, "score": version.grade.score}
