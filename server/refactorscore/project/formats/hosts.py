"""`--format github` and `--format gitlab`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from refactorscore.analysis.settings import Severity
from refactorscore.project.formats.common import Annotation, HostReport, as_json, host_folder, identity_of
from refactorscore.project.formats.text import printable
from refactorscore.project.paths import relative_path
from refactorscore.project.results import Range
from refactorscore.project.review.results import NotAnalysed

_GITLAB_SEVERITIES = {Severity.HINT: "info", Severity.INFORMATION: "minor", Severity.WARNING: "major"}
_NOT_ANALYSED = "not-analysed"
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE_ESCAPES = str.maketrans(_IN_MESSAGE)
_PROPERTY_ESCAPES = str.maketrans({**_IN_MESSAGE, ":": "%3A", ",": "%2C"})


def render_github(report: HostReport) -> str:
    """Every line is a command of ours, so none can start with a file's name.

    GitHub shows only the first ten commands of each level, and its log shows none of their properties.
    """
    lines = [_github_finding(each) for each in report.ranked]
    lines += (_command("warning", gap_message(each)) for each in report.not_analysed)
    lines += (_command("error", each) for each in report.failures)
    return "".join(f"{line}\n" for line in (*lines, printable(report.headline)))


def gap_message(gap: NotAnalysed) -> str:
    if gap.range is None:
        return f"Skipped {gap.path}: {gap.reason}"
    return f"Not analysed {gap.path}:{gap.range.start_line}: {gap.reason}"


def _github_finding(annotation: Annotation) -> str:
    finding, where = annotation.finding, annotation.finding.range
    # GitHub takes columns only within one line, and its end column is the last one marked.
    columns = {"col": where.start_column, "endColumn": max(where.start_column, where.end_column - 1)}
    return _command(
        "warning" if annotation.severity is Severity.WARNING else "notice",
        f"{annotation.path}:{where.start_line}: {finding.message}",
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


def render_gitlab(report: HostReport) -> str:
    issues = [
        _issue(
            each.finding.rule,
            each.finding.message,
            each.identity,
            each.severity,
            each.path,
            each.finding.range,
        )
        for each in report.annotations
    ]
    top = host_folder()
    seen: Counter[str] = Counter()
    for gap in report.not_analysed:
        path = relative_path(Path(gap.file), top)
        seen[path] += 1
        identity = identity_of(path, _NOT_ANALYSED, str(seen[path]))
        issues.append(
            _issue(_NOT_ANALYSED, f"Not analysed: {gap.reason}", identity, Severity.HINT, path, gap.range)
        )
    return as_json(issues)


def _issue(
    rule: str, message: str, identity: str, severity: Severity, path: str, where: Range | None
) -> dict[str, object]:
    lines = {"begin": where.start_line, "end": where.end_line} if where else {"begin": 1, "end": 1}
    return {
        "type": "issue",
        "check_name": rule,
        "description": message,
        "categories": ["Complexity"],
        "fingerprint": identity,
        "severity": _GITLAB_SEVERITIES[severity],
        "location": {"path": path, "lines": lines},
    }
