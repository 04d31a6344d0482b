"""A grade and what was measured beside it, in words."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import ALL_RULES, REFACTOR_PRONE
from refactorscore.lsp.client import Client
from refactorscore.model.grades import Grade
from refactorscore.smells.finding import Finding
from refactorscore.syntax.units import Class, Function
from refactorscore.text.plurals import counted
from refactorscore.text.snapshot import Span

NOT_ANALYSED = "Not analysed"


def label(grade: Grade | None) -> str:
    return f"Grade {grade}" if grade else NOT_ANALYSED


def findings_in(report: FileReport, span: Span) -> tuple[Finding, ...]:
    first, end = (bisect_left(report.findings, offset, key=attrgetter("span.start")) for offset in span)
    return report.findings[first:end]


def grade_fields(grade: Grade | None) -> dict[str, Any]:
    return {"grade": grade and grade.letter, "score": grade and grade.score, "label": label(grade)}


def function_entries(client: Client, report: FileReport) -> list[dict[str, Any]]:
    """For the editors' lists."""
    entries = []
    for function in report.parsed.functions:
        first, last = report.lines_of(function.span)
        entries.append(
            {
                "name": function.qualified_name,
                **grade_fields(report.grade_of(function)),
                "complexity": function.complexity,
                "findings": len(findings_in(report, function.span)),
                "lines": last - first + 1,
                "range": client.plain_range(report.parsed.snapshot, function.name_span),
            }
        )
    return worst_first(entries)


def worst_first(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(
        entries, key=lambda entry: (-(entry["score"] or 0), -entry["findings"], -entry["complexity"])
    )


def summary(report: FileReport, unit: Function | Class, prone: Span | None, markdown: bool) -> list[str]:
    """A few lines. Only the name comes from the user's text."""
    name = re.sub(r"[`\s]+", " ", unit.name) or "(anonymous)"
    grade = report.grade_of(unit)
    heading = f"**{label(grade)}** for `{name}`" if markdown else f"{label(grade)} for {name}"
    if grade:
        lines = [
            f"{heading} · file: {label(report.grade)}",
            f"{grade.letter} is {grade.band}, lower is better. "
            f"The model flags {grade.flagged:,} of {counted(grade.subtokens, 'code subtoken')}.",
        ]
    else:
        lines = [f"{heading}: {report.why_not_graded}."]
    if prone:
        lines.append(f"This span: {', '.join(_length_and_repetition(report, prone))}.")
    lines.append(
        f"{'Function' if isinstance(unit, Function) else 'Class'}: {', '.join(_measures(report, unit))}."
    )
    own = findings_in(report, unit.span if isinstance(unit, Function) else unit.name_span)
    if smells := dict.fromkeys(ALL_RULES[each.rule].title for each in own if each.rule != REFACTOR_PRONE.id):
        lines.append(f"Smells: {', '.join(smells)}.")
    return lines


def _measures(report: FileReport, unit: Function | Class) -> Iterator[str]:
    yield from _length_and_repetition(report, unit.span)
    if isinstance(unit, Function):
        yield f"nesting depth {unit.max_depth}"
        yield f"complexity {unit.complexity}"
    else:
        yield counted(len(unit.methods), "method")
        yield counted(len(unit.fields), "field")
    if unit.has_error:
        yield "partly not analysed because it does not parse"


def _length_and_repetition(report: FileReport, span: Span) -> Iterator[str]:
    first, last = report.lines_of(span)
    length = counted(last - first + 1, "line")
    repeated = int(report.scores.repeated[first : last + 1].sum()) if report.scores else 0
    yield f"{length} ({repeated} repeated in this file)" if repeated else length
