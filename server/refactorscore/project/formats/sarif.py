"""`--format sarif`: SARIF 2.1.0."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from refactorscore import __version__
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.analysis.settings import Severity
from refactorscore.project.formats.common import Annotation, annotate, as_json, host_folder
from refactorscore.project.gates.conditions import CheckResult
from refactorscore.project.paths import absolute
from refactorscore.project.results import ProjectResult, Range
from refactorscore.smells.rule import Rule

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "SRCROOT"
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render_sarif(outcome: CheckResult) -> str:
    top, grade = host_folder(), outcome.result.totals().grade
    driver = {
        "name": "refactorscore",
        "version": __version__,
        "rules": [_rule(rule) for rule in ALL_RULES.values()],
    }
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_BASE: {"uri": top.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [*_notifications(outcome.result, top)],
            }
        ],
        "results": [_result(each, top) for each in annotate(outcome.result)],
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
    finding, path = annotation.finding, annotation.source.path
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(ALL_RULES).index(finding.rule),
        "level": "warning" if annotation.severity is Severity.WARNING else "note",
        "message": _message(finding.message),
        "locations": [_location(path, top, finding.range)],
        "relatedLocations": [
            {"id": number, "message": _message(note.message), **_location(path, top, note.range)}
            for number, note in enumerate(finding.related)
        ],
        "partialFingerprints": {"refactorscore/v1": annotation.identity},
    }


def _notifications(result: ProjectResult, top: Path) -> Iterator[dict[str, Any]]:
    notes: list[tuple[str, Path, Range | None]] = [
        (f"Skipped: {each.reason}", absolute(Path(each.name)), None) for each in result.skipped
    ]
    for file in result.of_origin("own"):
        notes += (
            ("Not analysed: this code does not parse", file.source.path, each)
            for each in file.analysis.unparsed
        )
        notes += ((each.message, file.source.path, each.range) for each in file.analysis.mistakes)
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
