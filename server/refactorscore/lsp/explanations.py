"""A grade in a programmer's words: how bad it is, why, and what to do next."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.analysis.grading.advice import best_step
from refactorscore.analysis.grading.file_grades import FileGrades
from refactorscore.analysis.grading.formula import Cause, Points
from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import ALL_RULES, REFACTOR_PRONE
from refactorscore.lsp.summaries import findings_in, label
from refactorscore.smells.body import Body, own_lines
from refactorscore.smells.rules import long_method
from refactorscore.syntax.units import Class, Function
from refactorscore.text.plurals import counted

_VERDICTS = {
    "A": "easy to read and change",
    "B": "fine, but growing",
    "C": "takes effort to follow",
    "D": "hard to change safely",
    "F": "in need of taking apart",
}


def explanation(report: FileReport, unit: Function | Class, markdown: bool) -> list[str]:
    """A few lines. Only names come from the user's text."""
    grade, name = report.grade_of(unit), _quoted(unit.name, markdown)
    title = label(grade, report.has_nothing_to_grade(unit))
    heading = f"**{title}** for {name}" if markdown else f"{title} for {name}"
    if not grade or not report.grades:
        return [f"{heading}: {report.why_not_graded(unit)}.", *_smells(report, unit)]
    of_file = f" The file is {report.grade}." if report.grade else ""
    scale = f"{grade.letter} is {grade.band}; lower is better.{of_file}"
    if report.grades.by_density:
        why = "This project grades by how much of the code resembles code that gets refactored."
        return [heading, scale, why, *_smells(report, unit)]
    causes = _causes(report, report.grades, unit)
    lines = [f"{heading}: {_VERDICTS[grade.letter]}.", scale]
    lines += (
        f"+{points} {causes[cause]}"
        for cause, points in _whole_points(report.grades.points_of(unit), int(grade.score))
    )
    if unit.has_error:
        lines.append("Part of it does not parse.")
    if step := _next_step(report, report.grades, unit, markdown):
        lines.append(f"**Next:** {step}" if markdown else f"Next: {step}")
    return [*lines, *_smells(report, unit)]


def _quoted(name: str, markdown: bool) -> str:
    name = re.sub(r"[`\s]+", " ", name) or "(anonymous)"
    return f"`{name}`" if markdown else name


def _whole_points(points: Points, total: int) -> list[tuple[Cause, int]]:
    """Largest first, and rounded so that they add up to the score that is shown."""
    whole = {cause: int(share) for cause, share in points.items()}
    nearest_to_more = sorted(points, key=lambda cause: whole[cause] - points[cause])
    for cause in nearest_to_more[: total - sum(whole.values())]:
        whole[cause] += 1
    return sorted(((cause, share) for cause, share in whole.items() if share), key=lambda each: -each[1])


def _causes(report: FileReport, grades: FileGrades, unit: Function | Class) -> dict[Cause, str]:
    if isinstance(unit, Class):
        functions = grades.functions_of(unit)
        lines = sum(line.tokens > 0 for each in functions for line in own_lines(Body(report.parsed, each)))
        return {
            Cause.FUNCTIONS: f"the mean score of its {counted(len(functions), 'method')}, by their length",
            Cause.SIZE: f"size: {counted(lines, 'line')} of code in methods",
            Cause.BLOB: "Blob: more logic than one class should hold",
        }
    signals, lines = grades.signals_of(unit), int(long_method.features(Body(report.parsed, unit))["lines"])
    return {
        Cause.LENGTH: f"length: {counted(lines, 'line')} of code",
        Cause.COMPLEXITY: f"branching: cognitive complexity {signals.complexity}",
        Cause.NESTING: f"nesting: {counted(max(unit.max_depth, 1), 'level')} deep",
        Cause.DUPLICATION: f"duplication: {counted(len(grades.repeated_steps(unit)), 'statement')} "
        "repeated in this file",
        Cause.MODEL: "the model: it reads like code that developers went on to split",
        Cause.PARAMETERS: counted(signals.parameters, "parameter"),
    }


def _next_step(report: FileReport, grades: FileGrades, unit: Function | Class, markdown: bool) -> str | None:
    if isinstance(unit, Function):
        marked = [each.span for each in findings_in(report, unit.span) if each.rule == REFACTOR_PRONE.id]
        if step := best_step(report.parsed, grades, unit, marked):
            return f"{step.text}. That leaves about {step.grade}."
        grade = grades.of(unit)
        return "Give each of its steps a function of its own." if grade and grade.rank > 1 else None
    graded = [
        (grade, each) for each in grades.functions_of(unit) if (grade := grades.of(each)) and grade.rank
    ]
    points = grades.points_of(unit)
    if graded and points[Cause.FUNCTIONS] >= points[Cause.SIZE] + points[Cause.BLOB]:
        grade, worst = max(graded, key=lambda each: each[0].exact)
        return f"Start with {_quoted(worst.name, markdown)}, which is {grade}."
    return "Move one of its jobs into a class of its own." if points[Cause.BLOB] else None


def _smells(report: FileReport, unit: Function | Class) -> Iterator[str]:
    own = findings_in(report, unit.span if isinstance(unit, Function) else unit.name_span)
    if titles := dict.fromkeys(ALL_RULES[each.rule].title for each in own if each.rule != REFACTOR_PRONE.id):
        yield f"Smells: {', '.join(titles)}."
