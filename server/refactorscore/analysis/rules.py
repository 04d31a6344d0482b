"""Every rule that can be configured, suppressed or explained."""

from __future__ import annotations

from collections.abc import Mapping

from refactorscore.smells.registry import RULES
from refactorscore.smells.rule import Rule

REFACTOR_PRONE = Rule(
    id="refactor-prone",
    title="Refactor-prone code",
    what="""
        The run of statements that a maintainer would most likely pull out of a function. A model that
        learned from real extractions in open-source projects ranks the function's runs. The best one that
        a plain call could replace is reported if its strength reaches the limit. The strength is the
        chance that it is the right range, times the gain: how much lighter the heavier of the two functions
        would be. So a range that only moves all the trouble elsewhere is not reported.

        It has at least three statements, and never parts an open from its close or a lock from its unlock.
        A function graded A has no finding. Only high sensitivity reports a small gain, an unsure range,
        or a function that scores under 65: a B or a mild C.

        The `sensitivity` setting chooses the limit: `low`, `medium` (the default) or `high`.
        """,
    why="""
        A step with a name can be read, tested and reused by itself, and the function around it gets
        shorter. The message says what the step reads and produces, and estimates the grade without it.
        Whether it deserves a name is still yours to judge.
        """,
    in_tests=False,
)

DECAY = Rule(
    id="review",
    title="Decay",
    what="""
        A change added a function that grades badly, or made one clearly worse so that it does. The limits
        are under `[review]` in refactorscore.toml. Only `refactorscore review` reports it.
        """,
    why="Code is cheapest to tidy while its author still has it in mind.",
)
"""It is about a change and not a file, so it is not among the rules. A comment can still name it."""

ALL_RULES: Mapping[str, Rule] = {REFACTOR_PRONE.id: REFACTOR_PRONE, **RULES}
