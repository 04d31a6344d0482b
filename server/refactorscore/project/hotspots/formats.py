"""The output of `hotspots`. JSON keys may be added, but never renamed or removed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from refactorscore.project.formats.json_format import grade_keys
from refactorscore.project.formats.text import headline, printable
from refactorscore.project.gates.conditions import CheckResult
from refactorscore.project.hotspots.ranking import Hotspot
from refactorscore.project.hotspots.survey import Survey
from refactorscore.text.plurals import counted

_FORMAT_VERSION = 1


def hotspot_entry(hotspot: Hotspot) -> dict[str, Any]:
    function, commits = hotspot.function, hotspot.commits
    return {
        "priority": round(hotspot.priority, 1),
        "path": hotspot.file.source.name,
        "name": function.name,
        "qualified_name": function.qualified_name,
        "start_line": function.start_line,
        "end_line": function.end_line,
        **grade_keys(function.grade, function.paper_grade),
        "complexity": function.complexity,
        "cognitive_complexity": function.cognitive_complexity,
        "test": hotspot.file.source.settings.test,
        "smells": hotspot.smells,
        "weight": hotspot.file.source.settings.weight,
        "commits": len(commits),
        "fixes": sum(commit.is_fix for commit in commits),
        "refactorings": sum(commit.is_refactoring for commit in commits),
        "last_changed": commits[0].date.isoformat() if commits else None,
    }


def render_json(survey: Survey, most: int) -> str:
    document = {
        "version": _FORMAT_VERSION,
        "commit": survey.head.id if survey.head else None,
        "history_note": survey.history_note,
        "function_count": len(survey.hotspots),
        "hotspots": [hotspot_entry(hotspot) for hotspot in survey.hotspots[:most]],
        "skipped": [{"path": each.name, "reason": each.reason} for each in survey.result.skipped],
    }
    return json.dumps(document) + "\n"


def render_text(survey: Survey, most: int) -> str:
    lines = [headline(CheckResult(survey.result))]
    if survey.history_note:
        lines.append(f"Ranked with {'little' if survey.head else 'no'} history: {survey.history_note}")
    if shown := survey.listed[:most]:
        part = f"The first {len(shown):,} of " if len(shown) < len(survey.listed) else ""
        lines += ["", f"Priority  Grade    {part}{counted(len(survey.listed), 'function')}"]
    elif survey.hotspots:
        lines += ["", "No function outside the tests is graded below A. --all lists them anyway."]
    for hotspot in shown:
        function = hotspot.function
        place = f"{hotspot.file.source.name}:{function.name_range.start_line}"
        lines.append(f"{hotspot.priority:8.0f}  {function.grade!s:7}  {function.qualified_name}  {place}")
        lines.append(f"{'':19}{'; '.join(_reasons(hotspot_entry(hotspot)))}")
    if survey.result.skipped:
        lines += ["", "Skipped", *(f"  {each.name}: {each.reason}" for each in survey.result.skipped)]
    return "".join(f"{printable(line)}\n" for line in lines)


def _reasons(entry: dict[str, Any]) -> Iterator[str]:
    yield ", ".join([counted(entry["end_line"] - entry["start_line"] + 1, "line"), *entry["smells"]])
    if entry["commits"]:
        kinds = [f"{entry['fixes']} to fix"] * bool(entry["fixes"])
        kinds += [f"{entry['refactorings']} to refactor"] * bool(entry["refactorings"])
        detail = f" ({', '.join(kinds)})" if kinds else ""
        yield f"{counted(entry['commits'], 'commit')}{detail}, the last on {entry['last_changed']}"
    if entry["weight"] != 1:
        yield f"weight {entry['weight']:g}"
