"""Decides whether a change to one function is decay."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from refactorscore.analysis.grading.grade import GRADES
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.analysis.settings import FileSettings, ReviewLimits, Severity
from refactorscore.project.results import FunctionResult
from refactorscore.smells.rules.duplicated_across_files import RULE as _DUPLICATES


def can_fail_by_other_files(settings: FileSettings) -> bool:
    """Whether the project made a warning of a rule that may look beyond the file."""
    return any(
        settings.severity(rule) is Severity.WARNING
        and (ALL_RULES[rule].check_class or rule == _DUPLICATES.id)
        for rule in settings.rules
    )


def is_borderline(function: FunctionResult, limits: ReviewLimits) -> bool:
    """One grade short of bad. A long but plain function passes there, and a tangle or a copy does not."""
    return function.grade is not None and function.grade.rank == GRADES.index(limits.bad_grade) - 1


def decay_of(function: FunctionResult, formers: Sequence[FunctionResult], limits: ReviewLimits) -> str | None:
    """Why it fails, if it does. `formers` are its former self and the functions that its code came from.

    Growth is measured without the model, whose count moves with a mere rename.
    """
    if function.grade is None or function.grade.rank < GRADES.index(limits.bad_grade) - 1:
        return None
    complexity = function.cognitive_complexity or 0
    is_bad, is_tangled = not is_borderline(function, limits), complexity > limits.max_complexity
    if not formers:
        if is_bad:
            return f"It is new, and grades {function.grade.letter}."
        return (
            f"It is new, and tangled (limit of complexity: {limits.max_complexity})." if is_tangled else None
        )
    if any(each.trace.shape == function.trace.shape or each.grade is None for each in formers):
        return None
    growth = function.burden - max(each.burden for each in formers)
    if growth > limits.max_growth and (is_bad or is_tangled):
        return f"It grew by as much as {growth:.0f} plain lines (limit {limits.max_growth})."
    levels = _new_levels(function, formers)
    # Editing the conditions of three old branches must not pass for adding three.
    least_cost = levels * (levels + 1) // 2
    added = complexity - max(each.cognitive_complexity or 0 for each in formers)
    if levels > limits.max_new_levels and added >= least_cost:
        return f"It has {levels} new levels of nesting around one statement (limit {limits.max_new_levels})."
    return None


def _new_levels(function: FunctionResult, formers: Sequence[FunctionResult]) -> int:
    """The most blocks that were added around any one statement."""
    old = Counter(statement for each in formers for statement in each.trace.statements)
    added = Counter(function.trace.statements) - old
    around: list[bool] = []
    most = 0
    for statement, depth in zip(function.trace.statements, function.trace.depths, strict=True):
        del around[depth:]
        most = max(most, sum(around))
        around += [False] * (depth - len(around))
        around.append(statement in added)
    return most
