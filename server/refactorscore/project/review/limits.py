"""Decides whether a change to one function is decay."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from refactorscore.analysis.grading.grade import GRADES
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.analysis.settings import FileSettings, ReviewLimits, Severity
from refactorscore.project.results import FunctionResult
from refactorscore.smells.rules.duplicated_across_files import RULE as _DUPLICATES

_SPARE_COMPLEXITY, _SPARE_DEPTH = 5, 1
"""How far a function that is one grade short of bad may go beyond the limits."""
_GROWTH_SHARE, _MOST_GROWTH_TIMES = 0.1, 3
"""A huge function may grow by this share of itself, up to so many times the usual limit."""


def can_fail_by_other_files(settings: FileSettings) -> bool:
    """Whether the project made a warning of a rule that may look beyond the file."""
    return any(
        settings.severity(rule) is Severity.WARNING
        and (ALL_RULES[rule].check_class or rule == _DUPLICATES.id)
        for rule in settings.rules
    )


def is_near_bad(function: FunctionResult, limits: ReviewLimits) -> bool:
    """At the bad grade or worse, or one short of it. Nothing better can fail."""
    return function.grade is not None and function.grade.rank >= GRADES.index(limits.bad_grade) - 1


def decay_of(function: FunctionResult, formers: Sequence[FunctionResult], limits: ReviewLimits) -> str | None:
    """Why it fails, if it does. `formers` are its former self and the functions that its code came from.

    Growth is measured without the model, whose count moves with a mere rename.
    """
    if not is_near_bad(function, limits):
        return None
    trouble = _trouble(function, limits)
    if not formers:
        return trouble and f"It is new, and {trouble}."
    if any(each.trace.shape == function.trace.shape or each.grade is None for each in formers):
        return None
    old_burden = max(each.burden for each in formers)
    growth = function.burden - old_burden
    # One more case of a huge dispatcher weighs much, since it lies deep and resembles its neighbours.
    limit = min(max(limits.max_growth, _GROWTH_SHARE * old_burden), _MOST_GROWTH_TIMES * limits.max_growth)
    if trouble and growth > limit:
        return f"It grew by as much as {growth:.0f} plain lines (limit {limit:.0f}), and {trouble}."
    levels = _new_levels(function, formers, limits)
    # Editing the conditions of three old branches must not pass for adding three.
    least_cost = levels * (levels + 1) // 2
    added = _complexity(function) - max(map(_complexity, formers))
    if levels > limits.max_new_levels and added >= least_cost:
        return f"It has {levels} new levels of nesting around one statement (limit {limits.max_new_levels})."
    return None


def _trouble(function: FunctionResult, limits: ReviewLimits) -> str | None:
    """What makes it hard to work on. A better grade takes more to fail, so long but plain code passes."""
    assert function.grade is not None
    past_bad = function.grade.rank - GRADES.index(limits.bad_grade)
    if past_bad > 0 or function.grade.letter == GRADES[-1]:
        return f"grades {function.grade.letter}"
    most_complexity, most_depth = limits.max_complexity, limits.max_nesting
    if past_bad < 0:
        most_complexity, most_depth = most_complexity + _SPARE_COMPLEXITY, most_depth + _SPARE_DEPTH
    if _complexity(function) > most_complexity:
        return f"has a complexity of {_complexity(function)} (limit {most_complexity})"
    if function.max_depth > most_depth:
        return f"nests {function.max_depth} deep (limit {most_depth})"
    return None


def _new_levels(function: FunctionResult, formers: Sequence[FunctionResult], limits: ReviewLimits) -> int:
    """The most blocks that were added around one statement, where that does harm.

    Burying old code always does. A new loop with a test or two inside is normal, so new code counts only
    in a function that was poor already, and only as a pyramid or where it makes the function much deeper.
    """
    old = Counter(pair for each in formers for pair in _with_depths(each))
    now = _with_depths(function)
    added = Counter(function.trace.statements) - Counter(statement for statement, _ in old.elements())
    left_depth = dict(sorted(old - Counter(now), reverse=True))
    was_poor = any(is_near_bad(each, limits) for each in formers)
    old_depth = max(each.max_depth for each in formers)
    harmless_depth = max(old_depth, min(limits.max_nesting, old_depth + limits.max_new_levels))
    around: list[bool] = []
    most = pyramid = 0
    for statement, depth in now:
        # A pyramid is a run of new blocks, each of which opens with the next.
        pyramid = pyramid + 1 if around and depth == len(around) and around[-1] else 0
        del around[depth:]
        if statement not in added:
            most = max(most, min(sum(around), depth - left_depth.get(statement, depth)))
        elif was_poor:
            most = max(most, sum(around) if depth > harmless_depth else pyramid)
        around += [False] * (depth - len(around))
        around.append(statement in added)
    return most


def _with_depths(function: FunctionResult) -> list[tuple[int, int]]:
    return list(zip(function.trace.statements, function.trace.depths, strict=True))


def _complexity(function: FunctionResult) -> int:
    return function.cognitive_complexity or 0
