"""`--format sarif`: SARIF 2.1.0."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from refactorscore import __version__
from refactorscore.analysis.rules import ALL_RULES, DECAY
from refactorscore.analysis.settings import Severity
from refactorscore.project.formats.common import Annotation, HostReport, as_json, host_folder
from refactorscore.project.results import Range
from refactorscore.smells.rule import Rule

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULES = {**ALL_RULES, DECAY.id: DECAY}
_BASE = "SRCROOT"
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render_sarif(report: HostReport) -> str:
    top, grade = host_folder(), report.grade
    driver = {
        "name": "refactorscore",
        "version": __version__,
        "rules": [_rule(rule) for rule in _RULES.values()],
    }
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_BASE: {"uri": top.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [*_notifications(report, top)],
            }
        ],
        "results": [_result(each, top) for each in report.annotations],
        "properties": {"grade": grade and grade.letter, "score": grade and grade.score},
    }
    return as_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": " ".join(rule.what.strip().partition("\n\n")[0].split())},
        "help": {"text": rule.documentation, "markdown": rule.documentation},
        "defaultConfiguration": {"level": "note"},
        "properties": {"tags": ["maintainability"]},
    }


def _result(annotation: Annotation, top: Path) -> dict[str, Any]:
    finding, path = annotation.finding, annotation.file
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(_RULES).index(finding.rule),
        "level": "warning" if annotation.severity is Severity.WARNING else "note",
        "message": _message(finding.message),
        "locations": [_location(path, top, finding.range)],
        "relatedLocations": [
            {"id": number, "message": _message(note.message), **_location(path, top, note.range)}
            for number, note in enumerate(finding.related)
        ],
        "partialFingerprints": {
            "refactorscore/v1": annotation.identity,
            # GitHub tracks an alert by this key alone.
            "primaryLocationLineHash": f"{annotation.identity[:16]}:1",
        },
    }


def _notifications(report: HostReport, top: Path) -> Iterator[dict[str, Any]]:
    notes = [
        (f"{'Not analysed' if each.range else 'Skipped'}: {each.reason}", Path(each.file), each.range)
        for each in report.not_analysed
    ]
    notes += ((each.message, path, each.range) for path, each in report.mistakes)
    for text, path, where in notes:
        yield {"level": "warning", "message": _message(text), "locations": [_location(path, top, where)]}


def _message(text: str) -> dict[str, str]:
    """Brackets would make a link, and braces a placeholder."""
    return {"text": text.translate(_ESCAPES)}


def _location(path: Path, top: Path, where: Range | None) -> dict[str, Any]:
    artifact = {"uri": path.as_uri()}
    if path.is_relative_to(top):
        artifact = {"uri": quote(os.fsencode(path.relative_to(top).as_posix())), "uriBaseId": _BASE}
    location: dict[str, Any] = {"artifactLocation": artifact}
    if where:
        location["region"] = {
            "startLine": where.start_line,
            "startColumn": where.start_column,
            "endLine": where.end_line,
            "endColumn": where.end_column,
        }
    return {"physicalLocation": location}
