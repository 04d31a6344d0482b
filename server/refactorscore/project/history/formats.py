"""The output of `history`. JSON keys may be added, but never renamed or removed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from refactorscore.project.formats.json_format import grade_keys
from refactorscore.project.formats.text import printable
from refactorscore.project.history.trend import GradedPoint
from refactorscore.text.plurals import counted

_FORMAT_VERSION = 1
_LONGEST_BAR = 30


def point_entry(graded: GradedPoint) -> dict[str, Any]:
    return {
        "label": graded.point.label,
        "commit": graded.point.commit.id,
        "date": graded.point.commit.date.isoformat(),
        **grade_keys(graded.grade, graded.paper_grade),
        "file_count": graded.files,
        "lines": graded.lines,
        "files_by_grade": graded.files_by_grade,
        "skipped": [{"path": file.name, "reason": file.reason} for file in graded.skipped],
    }


def render_json(points: Sequence[GradedPoint]) -> str:
    return json.dumps({"version": _FORMAT_VERSION, "points": [point_entry(each) for each in points]}) + "\n"


def render_text(points: Sequence[GradedPoint]) -> str:
    labels = [printable(each.point.label) for each in points]
    width = max(map(len, labels))
    highest = max(each.grade.score if each.grade else 0 for each in points) or 1
    lines = [f"{'':{width}}  {'Date':10}  {'Commit':10}  {'Files':>7}  {'Lines':>10}  Grade"]
    for label, each in zip(labels, points, strict=True):
        commit = each.point.commit
        bar = "#" * round(_LONGEST_BAR * each.grade.score / highest) if each.grade else ""
        size = f"{each.files:7,}  {each.lines:10,}"
        lines.append(
            f"{label:{width}}  {commit.date}  {commit.id[:10]}  {size}  {each.grade or 'no code'!s:7}  {bar}"
        )
    if skipped := sorted({file for each in points for file in each.skipped}):
        lines += ["", f"Skipped {counted(len(skipped), 'file')} at one point or more"]
        lines += (printable(f"  {file.name}: {file.reason}") for file in skipped)
    return "".join(f"{line.rstrip()}\n" for line in lines)
