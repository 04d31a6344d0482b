"""`--format github` and `--format gitlab`."""

from __future__ import annotations

from refactorscore.analysis.settings import Severity
from refactorscore.project.formats.common import Annotation, annotate, as_json
from refactorscore.project.formats.text import headline, printable
from refactorscore.project.gates.conditions import CheckResult

_GITLAB_SEVERITIES = {Severity.HINT: "info", Severity.INFORMATION: "minor", Severity.WARNING: "major"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE_ESCAPES = str.maketrans(_IN_MESSAGE)
_PROPERTY_ESCAPES = str.maketrans({**_IN_MESSAGE, ":": "%3A", ",": "%2C"})


def render_github(outcome: CheckResult) -> str:
    """Every line is a command of ours, so none can start with a file's name."""
    lines = [_github_finding(each) for each in annotate(outcome.result)]
    lines += (_command("warning", f"Skipped {each.name}: {each.reason}") for each in outcome.result.skipped)
    lines += (_command("error", f"Gate failed: {gate.message}") for gate in outcome.gates if not gate.passed)
    return "".join(f"{line}\n" for line in (*lines, headline(outcome)))


def _github_finding(annotation: Annotation) -> str:
    finding, where = annotation.finding, annotation.finding.range
    # GitHub takes columns only within one line, and its end column is the last one marked.
    columns = {"col": where.start_column, "endColumn": max(where.start_column, where.end_column - 1)}
    return _command(
        "warning" if annotation.severity is Severity.WARNING else "notice",
        finding.message,
        file=annotation.path,
        line=where.start_line,
        endLine=where.end_line,
        **(columns if where.start_line == where.end_line else {}),
        title=f"refactorscore ({finding.rule})",
    )


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{name}={str(value).translate(_PROPERTY_ESCAPES)}" for name, value in properties.items()
    )
    return printable(f"::{level}{' ' * bool(listed)}{listed}::{message.translate(_MESSAGE_ESCAPES)}")


def render_gitlab(outcome: CheckResult) -> str:
    issues = [
        {
            "type": "issue",
            "check_name": each.finding.rule,
            "description": each.finding.message,
            "categories": ["Complexity"],
            "fingerprint": each.identity,
            "severity": _GITLAB_SEVERITIES[each.severity],
            "location": {
                "path": each.path,
                "lines": {"begin": each.finding.range.start_line, "end": each.finding.range.end_line},
            },
        }
        for each in annotate(outcome.result)
    ]
    return as_json(issues)
